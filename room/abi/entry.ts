import { z } from "zod";
import { SEVERITIES } from "./constants.ts";

/** How much a log entry matters. */
export type Severity = (typeof SEVERITIES)[number];

/** The last tick that a table's 32-bit `tick` column can hold. */
export const MAX_TICK = 2 ** 31 - 1;

export const tickSchema = z.int().min(0).max(MAX_TICK);

export const entrySchema = z.object({
  tick: tickSchema,
  kind: z.string(),
  severity: z.enum(SEVERITIES),
  /**
   * Who wrote it. A game may log any kind, so a reader that acts on a kind checks this too.
   * The engine writes `join`, `leave`, `tune`, `phase-begin`, `phase-end`, `end`, `fault` and `invariant`.
   * The room writes what a replay cannot know, such as `pause` and a player's `report`.
   */
  by: z.enum(["game", "engine", "room"]),
  /** The system or hook that was running, or "room". */
  source: z.string(),
  entity: z.int().nullable(),
  /** Plain JSON text, with "NaN" and bigints as strings. Always valid JSON, even when cut. */
  facts: z.string(),
  /** Every client is sent it. */
  broadcast: z.literal(true).optional(),
  /** Only these players' clients are sent it. Such an entry never has `broadcast`. */
  to: z.array(z.string()).optional(),
});

/** One line of a session's log. */
export type Entry = z.infer<typeof entrySchema>;

export const failureSchema = z.object({
  tick: tickSchema,
  kind: z.enum(["fault", "invariant"]),
  /** The system, the hook or the invariant. */
  system: z.string(),
  message: z.string(),
  /** The author's own file, relative to the game's folder. */
  file: z.string().nullable(),
  line: z.int().nullable(),
  /** Whether it ended the session. */
  fatal: z.boolean(),
});

/** A fault, or an invariant that broke. */
export type Failure = z.infer<typeof failureSchema>;
