import { TickreelError } from "../room/errors.ts";
import { readSpelledNumber } from "../room/exact-json.ts";
import type { Autoplay, Control } from "../room/protocol/socket.ts";
import { refuseIfFull } from "./admission.ts";
import type { RoomState } from "./room-state.ts";
import type { Seat } from "./seats.ts";
import { restartSession } from "./succession.ts";
import { playTicks } from "./tick.ts";

/** Changes a seat's autoplay, and logs who did. Setting what is already so changes nothing. */
export function switchAutoplay(
  room: RoomState,
  seat: Seat,
  change: Partial<Autoplay> & Pick<Autoplay, "by">,
): void {
  const { on = false, armed = false } = seat.autoplay ?? {};
  const next = { on, armed, ...change };
  if (next.on === on && next.armed === armed) return;
  seat.autoplay = next;
  room.note("autoplay", { player: seat.id, ...next });
}

function requireBot({ session, address }: RoomState): void {
  if (session.description.hasBot) return;
  throw new TickreelError(
    "conflict",
    `${address.game} has no bot; add bot(world, player, random) to its defineGame`,
  );
}

function setPaused(room: RoomState, paused: boolean): void {
  if (room.paused === paused) return;
  room.paused = paused;
  room.note(paused ? "pause" : "resume");
  // Whoever pauses is about to look at the session.
  if (paused) room.session.tape.close({});
}

function tune(room: RoomState, { name, value: sent }: Extract<Control, { action: "tune" }>): void {
  const { tunables } = room.session.description;
  if (!Object.hasOwn(tunables, name)) {
    const known = Object.keys(tunables).join(", ") || "none";
    throw new TickreelError("invalid-request", `the game has no tunable "${name}"; it has ${known}`);
  }
  const type = typeof tunables[name];
  const value = type === "number" && typeof sent === "string" ? (readSpelledNumber(sent) ?? sent) : sent;
  if (typeof value !== type) {
    throw new TickreelError("invalid-request", `${name} is a ${type}, but got the ${typeof value} ${value}`);
  }
  room.cues.add({ type: "tune", name, value });
}

async function step(room: RoomState): Promise<void> {
  setPaused(room, true);
  const { tick } = room.session;
  room.note("step", { to: tick + 1 });
  await playTicks(room, 1);
  // A sandbox that was lost during a long pause is only found out by using it.
  if (room.session.tick === tick) await playTicks(room, 1);
  if (room.session.tick === tick && !room.session.ended) {
    throw new TickreelError("unavailable", "the room's sandbox is not answering; try the step again");
  }
}

/** Does what the owner asked. Nothing here changes `dt`, and all that changes the world is a cue. */
export async function steer(room: RoomState, control: Control): Promise<void> {
  const { session, seats, home, address } = room;
  if (session.ended && control.action !== "restart" && control.action !== "arm") {
    throw new TickreelError("conflict", `session ${session.id} has ended; restart the room first`);
  }
  switch (control.action) {
    case "pause":
    case "resume":
      return setPaused(room, control.action === "pause");
    case "step":
      return step(room);
    case "speed":
      if (room.speed !== control.value) room.note("speed", { value: control.value });
      room.speed = control.value;
      return;
    case "restart":
      if (seats.humans.length === 0) {
        throw new TickreelError(
          "conflict",
          `room ${address.room} is empty; its next player starts a session`,
        );
      }
      return restartSession(room, (await home.host.currentBuild(address.game)).hash, "restart");
    case "tune":
      return tune(room, control);
    case "autoplay":
    case "arm":
      if (control.on) requireBot(room);
      return switchAutoplay(room, seats.human(control.player), {
        [control.action === "arm" ? "armed" : "on"]: control.on,
        by: "owner",
      });
    case "add-bot": {
      requireBot(room);
      refuseIfFull(room);
      const { id: player, name } = seats.addBot();
      return room.cues.add({ type: "join", player, name, bot: true });
    }
  }
}
