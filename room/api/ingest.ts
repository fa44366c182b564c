import { z } from "zod";
import { nameSchema } from "../recording/segment.ts";
import { trackCutSchema } from "../recording/track.ts";
import { switchSchema } from "./query.ts";

export const ingestRequestSchema = z.object({
  game: nameSchema,
  room: z.string().min(1).max(128),
  /** A segment as exact JSON, or a track segment. */
  segment: z.looseObject({}),
});

/** The body of `POST /sessions/ingest`. */
export type IngestRequest = z.infer<typeof ingestRequestSchema>;

export const ingestQuerySchema = z.object({
  /** From a file, by the owner: the session is not live, and may take the id of a deleted one. */
  import: switchSchema.optional(),
});

export const ingestAnswerSchema = z.discriminatedUnion("stored", [
  z.object({ stored: z.literal(true), session: z.string(), seq: z.int() }),
  z.object({ stored: z.literal(false), reason: trackCutSchema.shape.reason }),
]);

export type IngestAnswer = z.infer<typeof ingestAnswerSchema>;
