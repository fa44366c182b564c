import { TickreelError } from "../../room/errors.ts";

/** How long one call into a build may take. A build ends its own endless loops sooner, but only those in JavaScript. */
export const CALL_DEADLINE_MS = 30_000;

/** The error for a call into a build that did not return in time. */
export function pastDeadline(deadlineMs: number): TickreelError {
  return new TickreelError(
    "game-stuck",
    `the game has not answered in ${deadlineMs / 1000} s; look for an endless loop in its wasm, a regular expression or a recursion, or for ticks that are many times slower than its tick rate`,
  );
}
