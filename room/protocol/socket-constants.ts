import { KB } from "../limits.ts";

/* The socket's limits and close codes. They stand apart from its schemas so that a client needs no zod. */

/** One message from a client, as UTF-8. */
export const MAX_MESSAGE_BYTES = 32 * KB;
export const MAX_NAME_LENGTH = 100;
export const MAX_REPORT_LENGTH = 1000;
export const MAX_SAMPLES_PER_MESSAGE = 250;
/** Characters in one part of the track of what a player saw. */
export const MAX_SEEN_PART_LENGTH = 8000;
/** Characters of a view's error, and of its stack. */
export const MAX_ERROR_LENGTH = 500;
export const MAX_STACK_LENGTH = 1400;
/** Different view errors from one player in one session. */
export const MAX_VIEW_ERRORS = 10;
/** How often a client should ping. */
export const PING_SECONDS = 2;

/** Why a socket was closed for good. After any other code, a client reconnects with `?resume=`. */
export const CLOSE_CODES = {
  /** The client gave up its seat. */
  left: 1000,
  /** No seat was given. The `error` before it says why. */
  refused: 4000,
  /** The seat that `?resume=` named is gone. A socket without it asks for a new one. */
  seatGone: 4001,
  /** Another socket took the seat. */
  replaced: 4002,
  /** The session is over, and the room has moved on. */
  ended: 4003,
  /** The client went on sending after it was told to slow down. */
  flooded: 4004,
} as const;
