import { defineGame, field } from "tickreel";

/** Each player has a counter, whose right value a test can work out from the inputs that it sent. */
export function counters(overrides = {}) {
  return defineGame({
    name: "game",
    tickRate: 20,
    keyframeSeconds: 10,
    reconnectSeconds: 4,
    entities: { counter: { total: field.int(), presses: field.int(), text: field.string() } },
    globals: { distance: field.number(), luck: field.number() },
    tunables: { pace: 1 },
    inputs: { add: { n: field.int(1, { min: 0, max: 100 }) }, say: { text: field.string() } },
    onJoin: (world, player) => void world.spawn("counter", {}, { owner: player }),
    onLeave: (world, player) => world.despawn(world.all("counter").find(({ owner }) => owner === player)),
    onInput(world, player, input) {
      const counter = world.all("counter").find(({ owner }) => owner === player);
      if (input.type === "add") {
        counter.total += input.n;
        counter.presses += 1;
      } else if (input.text === "no") return "not now";
      else if (input.text === "throw") throw new Error("bad word");
      else if (input.text === "lock") world.lock();
      else if (input.text === "unlock") world.unlock();
      else if (input.text === "win") world.end({ winner: player });
      else counter.text = input.text;
    },
    systems: {
      drift(world) {
        world.globals.distance += world.tunables.pace;
        world.globals.luck = world.random();
        if (world.all("counter").some(({ text }) => text === "crash")) throw new Error("crashed");
      },
    },
    bot: () => [{ type: "add", n: 0 }],
    ...overrides,
  });
}

export const add = (n = 1) => ({ type: "add", n });
export const say = (text: string) => ({ type: "say", text });
