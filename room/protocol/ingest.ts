import { z } from "zod";
import { nameSchema } from "../recording/segment.ts";
import type { TrackCut } from "../recording/track.ts";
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

export type IngestAnswer =
  { stored: true; session: string; seq: number } | { stored: false; reason: TrackCut["reason"] };
