import { z } from "zod";
import { type TunableValue, tunableValueSchema } from "../abi/description.ts";
import { type Failure, tickSchema } from "../abi/entry.ts";
import type { Frame } from "../abi/frame.ts";
import { seenSchema } from "../abi/history.ts";
import type { Player } from "../abi/snapshot.ts";
import { type ErrorCode, TickreelError } from "../errors.ts";
import { ROOM_PATTERN } from "../names.ts";
import { sampleSchema, seenPartSchema } from "../recording/track.ts";
import {
  MAX_ERROR_LENGTH,
  MAX_REPORT_LENGTH,
  MAX_SAMPLES_PER_MESSAGE,
  MAX_SEEN_PART_LENGTH,
  MAX_STACK_LENGTH,
} from "./socket-constants.ts";

export * from "./socket-constants.ts";

/*
 * A room's socket carries one JSON object per text message. The room writes exact JSON. Clients write plain JSON,
 * so that any text is only text, and write what JSON lacks as strings such as "NaN".
 */

export const roomNameSchema = z
  .string()
  .regex(ROOM_PATTERN, `expected a name that matches ${ROOM_PATTERN.source}`);

export const SPEEDS = [0.25, 0.5, 1, 2, 4] as const;

export const clientMessageSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("input"),
    input: z.unknown(),
    /** Comes back as a frame's `ack`. It must be above the seat's last one, which the `welcome` has. */
    seq: z.int().nonnegative().optional(),
    /** The tick that is to play it. It waits for that a second at most, and only until a later input is due. */
    tick: tickSchema.optional(),
    /** The picture that its sender was looking at, for a game with `rewind`. */
    seen: seenSchema.optional(),
  }),
  z.object({
    type: z.literal("report"),
    text: z.string().max(MAX_REPORT_LENGTH).default(""),
    /** The moment that is meant, where typing took a while. */
    tick: tickSchema.optional(),
    /** The session that is meant. The report is refused if the room has moved on to another. */
    session: z.string().optional(),
    /** Comes back in the `reported` or the `error` that answers it. */
    id: z.number().optional(),
  }),
  // An error that the client's drawing code threw. It is the client's own claim.
  z.object({
    type: z.literal("view-error"),
    session: z.string(),
    tick: tickSchema,
    message: z.string().max(MAX_ERROR_LENGTH),
    stack: z.string().max(MAX_STACK_LENGTH).default(""),
    /** It is about the client's prediction, and is logged as a warning of the kind `prediction`. */
    prediction: z.literal(true).optional(),
  }),
  z.object({
    type: z.literal("ping"),
    /** Comes back in the `pong`. */
    id: z.number().optional(),
    /** The client's clock, in ticks with a fraction. The `pong` says how `early` that is. */
    tick: z.number().optional(),
    /** How many messages this socket has received. A client far behind is spared frames until it catches up. */
    received: z.int().nonnegative().optional(),
  }),
  // A key or a touch, whether or not it makes an input. It switches autoplay off, as an input does.
  z.object({ type: z.literal("takeover") }),
  // After the session has ended: a new one, with the same seats and options.
  z.object({ type: z.literal("rematch") }),
  z.object({
    type: z.literal("perf"),
    /** The session whose ticks the samples name. */
    session: z.string(),
    samples: z.array(sampleSchema).max(MAX_SAMPLES_PER_MESSAGE),
  }),
  // A part of the track from which `tickreel/client`'s pictures can be rebuilt.
  seenPartSchema.extend({
    type: z.literal("seen"),
    session: z.string(),
    text: seenPartSchema.shape.text.max(MAX_SEEN_PART_LENGTH),
  }),
]);

export type ClientMessage = z.input<typeof clientMessageSchema>;

export const controlSchema = z.discriminatedUnion("action", [
  z.object({ action: z.literal(["pause", "resume", "step", "restart", "stop", "add-bot"]) }),
  // Without a `player`, the last bot that was added.
  z.object({ action: z.literal("remove-bot"), player: z.string().optional() }),
  z.object({ action: z.literal("speed"), value: z.literal(SPEEDS) }),
  z.object({ action: z.literal("tune"), name: z.string(), value: tunableValueSchema }),
  z.object({ action: z.literal("autoplay"), player: z.string(), on: z.boolean() }),
  // An armed seat has autoplay on from the next start.
  z.object({ action: z.literal("arm"), player: z.string(), on: z.boolean() }),
]);

/** One way to steer a room. */
export type Control = z.infer<typeof controlSchema>;
export type Speed = (typeof SPEEDS)[number];

export const autoplaySchema = z.object({
  on: z.boolean(),
  armed: z.boolean(),
  /** Who switched it last: the control route, the player by taking over, or the room at a start. */
  by: z.enum(["owner", "player", "room"]),
});

/** Whether the game's bot drives a human's seat. */
export type Autoplay = z.infer<typeof autoplaySchema>;

export const endingSchema = z.object({
  /** `world.end()`, a fault, the last human's seat was released, or the owner stopped the room. */
  reason: z.enum(["end", "fault", "empty", "stopped"]),
  /** What the game passed to `world.end()`, as plain JSON. */
  result: z.unknown().optional(),
});

/** How a session came to an end. */
export type Ending = z.infer<typeof endingSchema>;

/** A room at one moment. */
export interface RoomStatus {
  session: string;
  /** The hash of the build that is running. It changes at a reload or a restart. */
  build: string;
  tick: number;
  /** Seconds of play. */
  time: number;
  paused: boolean;
  /** The room plays no ticks until an input or its timer wakes it. */
  asleep?: boolean;
  speed: Speed;
  /** The session's latest. */
  failure: Failure | null;
  ended: Ending | null;
  players: (Player & { connected: boolean })[];
  /** By player. Seats whose autoplay was never switched are left out. */
  autoplay: Record<string, Autoplay>;
  /** How many are watching, if any are. */
  spectators?: number;
  /** The tunes that wait for the next tick of a paused room, if any do. */
  pendingTunes?: Record<string, TunableValue>;
}

const GAME_FAILED = "the game failed; its owner can see why";

/** The status as players may see it: that a fault ended the game, but not how, which may tell what the game hides. */
export function statusForPlayers(status: RoomStatus): RoomStatus {
  if (!status.failure?.fatal) return { ...status, failure: null };
  const { tick, kind, fatal } = status.failure;
  return {
    ...status,
    failure: { tick, kind, system: "game", message: GAME_FAILED, file: null, line: null, fatal },
  };
}

/** The errors that are about a player's own request. Any other may quote the game's code or its values. */
const REQUEST_ERRORS: ErrorCode[] = [
  "invalid-input",
  "invalid-request",
  "not-found",
  "conflict",
  "unauthorized",
  "forbidden",
  "too-large",
  "too-many",
];

/** Whether a player may read this error's own message. */
export function isRequestError(error: unknown): error is TickreelError {
  return error instanceof TickreelError && REQUEST_ERRORS.includes(error.code);
}

/** An error as players may see it. */
export function errorForPlayers(error: unknown): Extract<ServerMessage, { type: "error" }> {
  if (isRequestError(error)) return { type: "error", code: error.code, message: error.message };
  const code = error instanceof TickreelError ? error.code : "internal";
  const isOutage = code === "internal" || code === "unavailable";
  return { type: "error", code, message: isOutage ? "the platform failed; try again" : GAME_FAILED };
}

/** The first message of a socket that was given a seat. A `status` and a whole `state` follow. */
export interface Welcome {
  type: "welcome";
  session: string;
  player: string;
  tick: number;
  /** Takes this seat back, as `?resume=`. */
  resume: string;
  /** False if the seat is new, so that no earlier input of this player is in force. */
  resumed?: boolean;
  /** The highest `seq` that the room has had from this seat, if any. */
  seq?: number;
  build: string;
}

/** The answer to a ping. */
export interface Pong {
  type: "pong";
  id?: number;
  tick: number;
  /**
   * The ping's `tick` less the room's clock as it arrived, in ticks with a fraction. That clock reads N at the
   * moment when tick N is played. Negative means late. A room that stands still leaves it out.
   */
  early?: number;
}

export type ServerMessage =
  | Welcome
  | Frame
  /** Sent whenever anything but the clock changes, and before the first frame of a new session. */
  | ({ type: "status" } & RoomStatus)
  | Pong
  /** The report of this `id` is stored. */
  | { type: "reported"; id: number }
  /** A message or a seat was refused. The code `refused` is the game's own answer to an input. */
  | { type: "error"; code: ErrorCode | "refused"; message: string; id?: number };

/** An item of `POST /games/:game/reload`. */
export interface Reloaded {
  room: string;
  session: string;
  /** Why the room could not keep its world, if so. */
  restarted: string | null;
}
