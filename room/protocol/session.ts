import { z } from "zod";
import { tickSchema } from "../abi/entry.ts";
import { nameSchema } from "../recording/segment.ts";
import { trackCutSchema } from "../recording/track.ts";
import { buildManifestSchema } from "../sandbox/build.ts";
import { momentSchema, numeric, switchSchema } from "./query.ts";

export const DEFAULT_PAGE_SIZE = 100;
export const MAX_PAGE_SIZE = 500;

const flagSchema = z.object({
  tick: tickSchema,
  /** A failure, a view's error, a player's report, a saved rolling window, or a session that does not replay as it was played. */
  kind: z.enum(["fault", "invariant", "view-error", "report", "save", "divergence"]),
  message: z.string(),
  /** The id of the player who sent a report or a view's error. */
  player: z.string().optional(),
});

/** A moment that deserves a look. */
export type Flag = z.infer<typeof flagSchema>;

const trackItemSchema = trackCutSchema.pick({ kind: true, producer: true }).extend({
  /** Where the track stops because of a limit. */
  cut: trackCutSchema.pick({ tick: true, reason: true }).nullable(),
});

export const sessionItemSchema = z.object({
  id: z.string(),
  game: z.string(),
  room: z.string(),
  /** In milliseconds since 1970. */
  startedAt: z.number(),
  startTick: tickSchema,
  endTick: tickSchema,
  tickRate: z.number(),
  durationMs: z.number(),
  /** Their ids, in the order they joined. */
  players: z.array(z.string()),
  /** By player id. */
  names: z.record(z.string(), z.string()),
  inputs: z.int(),
  segments: z.int(),
  trackSegments: z.int(),
  /** Segments and tracks, as stored. */
  bytes: z.int(),
  live: z.boolean(),
  /** Every segment from the first to the final one has arrived. */
  complete: z.boolean(),
  /** A keyframe and the build have both arrived. */
  watchable: z.boolean(),
  kept: z.boolean(),
  flagged: z.boolean(),
  flags: z.array(flagSchema),
  gaps: z.array(z.object({ fromTick: tickSchema, toTick: tickSchema })),
  tracks: z.array(trackItemSchema),
  /** The build's hash, or "observed". */
  build: z.string(),
  git: buildManifestSchema.shape.git,
  continues: z.string().nullable(),
  /** What the game passed to `world.end()`, as plain JSON. Null unless it has ended so. */
  result: z.unknown().default(null),
});

/** `GET /sessions/:id`, and one item of the list. `PUT` and `DELETE /sessions/:id/keep` answer with it too. */
export type SessionItem = z.infer<typeof sessionItemSchema>;

export const sessionFiltersSchema = z.object({
  game: nameSchema.optional().describe("A game's slug"),
  room: z.string().optional(),
  player: z.string().optional().describe("A player's id, or part of a name in any case"),
  build: z.string().toLowerCase().optional().describe("A build's hash, or its first characters"),
  flagged: switchSchema.optional().describe("Whether the session has a flag, such as a fault or a report"),
  kept: switchSchema.optional(),
  event: z.string().optional().describe("A kind of entry that was logged"),
  since: momentSchema({ edge: "since" })
    .optional()
    .describe("Started at or after: an ISO date, milliseconds, or an age such as 7d"),
  until: momentSchema({ edge: "until" })
    .optional()
    .describe("Started at or before. A date includes all of its day"),
  limit: numeric(z.int().positive())
    .optional()
    .describe(`Sessions in a page: ${DEFAULT_PAGE_SIZE} by default, ${MAX_PAGE_SIZE} at most`),
  cursor: z
    .string()
    .regex(/^(\d{1,16}-\d{1,16})?$/, "expected the cursor of an earlier page")
    .optional(),
});

/** The query of `GET /sessions`. */
export type SessionFilters = z.output<typeof sessionFiltersSchema>;

export const sessionPageSchema = z.object({
  sessions: z.array(sessionItemSchema),
  /** Null on the last page. */
  cursor: z.string().nullable(),
});

export type SessionPage = z.infer<typeof sessionPageSchema>;
