import { KB, MB } from "../room/limits.ts";
import type { RoomCaps } from "../room/protocol/lobby.ts";

/* The limits of rooms and their sockets, as docs/limits.md lists them. */

/** Until the owner sets others. One address at both of its caps still leaves a game rooms to spare. */
export const DEFAULT_ROOM_CAPS: RoomCaps = {
  maxRooms: 200,
  maxRoomsPerAddress: 40,
  maxSleeping: 10_000,
  maxSleepingPerAddress: 100,
};

/** A private room's code lasts this long after the room was last open. */
export const CODE_DAYS = 7;
export const MAX_CODES = 50_000;
export const MAX_CODES_PER_ADDRESS = 1000;
/** Rooms that one address has asked for, and that nobody has entered. */
export const MAX_UNOPENED_PER_ADDRESS = 200;
export const MAX_WRONG_CODES_PER_MINUTE = 30;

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

/** How long an early input waits for its tick, on the game's clock. */
export const MAX_EARLY_SECONDS = 1;

/** Entries of the log that a live room holds. */
export const MAX_LIVE_ENTRIES = 5000;
/** One player's perf samples that wait for a track segment. */
export const MAX_WAITING_SAMPLES = 5000;
/** The same for the track of what they saw, as JSON. */
export const MAX_WAITING_SEEN_BYTES = 64 * KB;

/** The longest session. A room then continues in a new session. */
export const MAX_SESSION_SECONDS = 3600;
/** How long a room stays after its session ends, to show how it ended and to be restarted. */
export const LINGER_SECONDS = 600;
/** A room stops its clock once no player has been connected for this long. */
export const ALONE_SECONDS = 60;
/** A room whose game does not sleep ends after this long with no word from a player, unless its seats wait longer. */
export const IDLE_ROOM_SECONDS = 86_400;
