import { Client, Predict } from "@colyseus/sdk";

/** A player of server.js, with Colyseus's own reconciler and interpolation, as its manual sets them up. */
export async function join(url, { tickRate, tunables: { push, drag } }) {
  const room = await new Client(url).joinOrCreate("sumo");
  const own = () => [...(room.state.wrestlers?.values() ?? [])].find(({ owner }) => owner === room.sessionId);
  room.onMessage("*", () => {});
  await new Promise((resolve) => room.onStateChange(() => own() && resolve()));
  const input = room.input({ mode: "reliable" });
  const predict = Predict.get(room, { mode: "lerp", tickInterval: 1000 / tickRate });
  predict.attach(room.state, { ring: "lerp" });
  const me = predict.reconciler(own(), {
    input,
    fields: ["x", "y", "vx", "vy", "steerX", "steerY"],
    step({ dt }, state, keys) {
      Object.assign(state, { steerX: keys.x, steerY: keys.y });
      state.vx += (keys.x * push - state.vx * drag) * dt;
      state.vy += (keys.y * push - state.vy * drag) * dt;
      state.x += state.vx * dt;
      state.y += state.vy * dt;
    },
  });
  const keys = { x: 0, y: 0, dash: false };
  const entityOf = (wrestler) => {
    const { x, y, vx, vy, steerX, steerY } = wrestler === own() ? me.state : wrestler;
    const { owner, out, dashAt } = wrestler;
    return { owner, out, dashAt, pos: { x, y }, vel: { x: vx, y: vy }, steer: { x: steerX, y: steerY } };
  };
  return {
    me: room.sessionId,
    draw() {
      for (let steps = predict.tick(performance.now()); steps > 0; steps--) {
        Object.assign(input.data, keys);
        input.send();
        keys.dash = false;
      }
      const { tick, wrestlers, rice } = room.state;
      return {
        tick,
        globals: { ring: predict.value(room.state, "ring") },
        all: (def) =>
          def === "rice"
            ? Array.from(rice.values(), (pos) => ({ pos }))
            : Array.from(wrestlers.values(), entityOf),
      };
    },
    send: ({ type, ...steer }) => Object.assign(keys, type === "dash" ? { dash: true } : steer),
    onState: (listener) => room.onStateChange(listener),
    leave: () => room.leave(),
  };
}
