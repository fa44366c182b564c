import { TickreelError } from "../../room/errors.ts";
import { readSpelledNumber } from "../../room/exact-json.ts";
import type { Control } from "../../room/protocol/socket.ts";
import { type RoomParts, requireFreeSeat, switchAutoplay } from "./parts.ts";

function requireBot({ writer }: RoomParts): void {
  if (writer.description.hasBot) return;
  const advice = "add bot(world, player, random) to its defineGame";
  throw new TickreelError("conflict", `${writer.address.game} has no bot; ${advice}`);
}

function setPaused({ life, writer }: RoomParts, paused: boolean): void {
  if (life.status.paused === paused) return;
  life.setPaused(paused);
  writer.note(paused ? "pause" : "resume");
  // Whoever pauses is about to look at the session.
  if (paused) writer.flush();
}

function tune(
  { cues, writer }: RoomParts,
  { name, value: sent }: Extract<Control, { action: "tune" }>,
): void {
  const { tunables } = writer.description;
  if (!Object.hasOwn(tunables, name)) {
    const known = Object.keys(tunables).join(", ") || "none";
    throw new TickreelError("invalid-request", `the game has no tunable "${name}"; it has ${known}`);
  }
  const type = typeof tunables[name];
  const value = type === "number" && typeof sent === "string" ? (readSpelledNumber(sent) ?? sent) : sent;
  if (typeof value !== type) {
    throw new TickreelError("invalid-request", `${name} is a ${type}, but got the ${typeof value} ${value}`);
  }
  cues.add({ type: "tune", name, value });
}

/**
 * Checks and applies one of the owner's controls. Nothing here changes `dt`, and all that changes the world is a cue.
 * The room itself then plays the tick of a `step`, starts the session of a `restart`, and ends that of a `stop`.
 */
export function handleControl(parts: RoomParts, control: Control): void {
  const { life, seats, writer } = parts;
  if (!life.live && control.action !== "restart" && control.action !== "arm") {
    throw new TickreelError("conflict", `session ${writer.id} has ended; restart the room first`);
  }
  switch (control.action) {
    case "pause":
    case "resume":
      setPaused(parts, control.action === "pause");
      break;
    case "step":
      setPaused(parts, true);
      writer.note("step", { to: writer.tick + 1 });
      break;
    case "speed":
      if (life.status.speed !== control.value) writer.note("speed", { value: control.value });
      life.setSpeed(control.value);
      break;
    case "restart":
      if (seats.humans.length > 0) break;
      throw new TickreelError(
        "conflict",
        `room ${writer.address.room} is empty; its next player starts a session`,
      );
    case "tune":
      tune(parts, control);
      break;
    case "autoplay":
    case "arm":
      if (control.on) requireBot(parts);
      switchAutoplay(parts, control.player, {
        [control.action === "arm" ? "armed" : "on"]: control.on,
        by: "owner",
      });
      break;
    case "add-bot":
      requireBot(parts);
      requireFreeSeat(parts);
      seats.addBot();
      break;
    case "remove-bot":
      seats.removeBot(control.player);
  }
}
