import { KB, MB } from "../room/limits.ts";

/* The limits of rooms and their sockets, as docs/limits.md lists them. */

export const MAX_ROOMS_PER_GAME = 200;

/** A socket may send twice these at once, after two quiet seconds. */
export const MAX_MESSAGES_PER_SECOND = 300;
export const MAX_BYTES_PER_SECOND = 128 * KB;
/** Each report sends a batch, so a seat has few. */
export const MAX_REPORTS_PER_MINUTE = 10;
/** Sent to a client since it last showed that it reads. Past this it is sent nothing until it catches up. */
export const MAX_UNREAD_BYTES = 4 * MB;
/** The same for a client that does not count what it reads, and so may only be quiet. */
export const MAX_BYTES_TO_THE_SILENT = 16 * MB;
/** A socket that says nothing for this long is taken for dead. */
export const MAX_SILENT_SECONDS = 300;

/** One player's inputs that wait for a tick, as in a paused room. */
export const MAX_WAITING_INPUTS = 1000;
export const MAX_WAITING_BYTES = 256 * KB;

/** Entries of the log that a live room holds. */
export const MAX_LIVE_ENTRIES = 5000;
/** One player's perf samples that wait for a track segment. */
export const MAX_WAITING_SAMPLES = 5000;

/** The longest session. A room then continues in a new session. */
export const MAX_SESSION_SECONDS = 3600;
/** How long a room stays after its session ends, to show how it ended and to be restarted. */
export const LINGER_SECONDS = 600;
