import { z } from "zod";

export const retentionSchema = z.strictObject({
  maxSessions: z.int().positive(),
  maxBytes: z.int().positive(),
  /** Null means no limit. */
  maxAgeDays: z.number().positive().nullable(),
});

/** One game's caps: `GET /games/:game/retention`, and the answer to a `PUT`. */
export type Retention = z.infer<typeof retentionSchema>;

/** The body of `PUT /games/:game/retention`. */
export const retentionChangeSchema = retentionSchema.partial();

export const usageSchema = z.object({ sessions: z.int(), bytes: z.int() });

/** What counts against a game's caps. */
export type Usage = z.infer<typeof usageSchema>;

export const sweepAnswerSchema = z.object({
  removed: z.array(z.string()),
  games: z.array(
    z.object({
      game: z.string(),
      removed: z.int(),
      remaining: usageSchema,
      retention: retentionSchema,
      /** Why the sweep of this game stopped early. The queue carries it on. */
      unfinished: z.string().nullable(),
    }),
  ),
});

/** `POST /sweep`, of every game or of `?game=`. */
export type SweepAnswer = z.infer<typeof sweepAnswerSchema>;
