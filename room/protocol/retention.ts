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

/** What counts against a game's caps. A chain of reloads is one session. */
export type Usage = z.infer<typeof usageSchema>;

/** `POST /sweep`, of every game or of `?game=`. */
export interface SweepAnswer {
  removed: string[];
  /** How many builds went, of any game, because nothing used them. */
  removedBuilds: number;
  games: {
    game: string;
    removed: number;
    remaining: Usage;
    retention: Retention;
    /** Why the sweep of this game stopped early. The queue carries it on. */
    unfinished: string | null;
  }[];
}
