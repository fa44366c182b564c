import { messageOf, TickreelError } from "../room/errors.ts";
import { backoffMs } from "./backoff.ts";
import type { RoomState } from "./room-state.ts";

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
