import { messageOf, TickreelError } from "../room/errors.ts";
import { backoffMs } from "./backoff.ts";
import type { RoomState } from "./room-state.ts";
import { continueSession } from "./succession.ts";

/** A sandbox that is lost this often in a row is being brought down by the game, such as for its memory. */
const MAX_LOSSES = 5;

/** Decides what the sandbox's failure means: the end of the session, or a restore after a pause. */
export function suffer(room: RoomState, error: unknown): void {
  const code = error instanceof TickreelError ? error.code : "internal";
  room.session.release();
  const { failures = 0, losses = 0 } = room.trouble ?? {};
  room.trouble = {
    failures: failures + 1,
    losses: losses + Number(code === "simulation-lost"),
    retryAt: room.now + (failures === 0 ? 0 : backoffMs(failures)),
  };
  if (code === "game-stuck" || code === "game-fault" || room.trouble.losses >= MAX_LOSSES) {
    // The tick is not in the recording, so this is the only trace of what led to it.
    room.session.fail(messageOf(error), { cues: room.cues.at(room.session.tick + 1) });
  } else if (code !== "simulation-lost") room.home.host.warn("the room's sandbox failed", error);
}

/** Plays the next ticks, the first with every cue that waits. Never rejects. */
export async function playTicks(room: RoomState, ticks: number): Promise<void> {
  if (room.session.ended || room.backingOff) return;
  try {
    const { spent } = room.session;
    if (spent) await continueSession(room, room.session.info.hash, spent);
    const { session, seats, cues } = room;
    const due = cues.at(session.tick + 1);
    const played = await session.play(ticks, due, seats.driven);
    cues.drop(due.length);
    session.add(played);
    room.trouble = undefined;
    for (const { player, reason } of played.refusals) {
      const seat = seats.get(player);
      if (!seat?.autoplay?.on) seat?.connection?.send({ type: "error", code: "refused", message: reason });
    }
    if (seats.humans.length === 0 && cues.length === 0)
      session.end({ reason: "empty" }, await session.checksum());
    await session.closeIfDue();
  } catch (error) {
    suffer(room, error);
  }
}
