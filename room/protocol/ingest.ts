import { z } from "zod";
import { MAX_BATCH_PIECES } from "../limits.ts";
import { nameSchema } from "../recording/segment.ts";
import type { TrackCut } from "../recording/track.ts";
import { switchSchema } from "./query.ts";

/** A segment as exact JSON, or a track segment. */
const pieceSchema = z.looseObject({});
const addressSchema = z.object({ game: nameSchema, room: z.string().min(1).max(128) });

/** The body of `POST /sessions/ingest` with one piece. It is answered with an `IngestAnswer`. */
export const ingestRequestSchema = addressSchema.extend({ segment: pieceSchema });

export const ingestBatchSchema = addressSchema.extend({
  segments: z.array(pieceSchema).min(1).max(MAX_BATCH_PIECES),
});

/** The body of `POST /sessions/ingest` with several pieces of one session. */
export type IngestBatch = z.infer<typeof ingestBatchSchema>;

/** The JSON of an `IngestBatch`, from pieces that are JSON already. */
export function batchJson({ game, room }: Omit<IngestBatch, "segments">, pieces: string[]): string {
  return `{"game":${JSON.stringify(game)},"room":${JSON.stringify(room)},"segments":[${pieces.join()}]}`;
}

export const ingestQuerySchema = z.object({
  /** From a file, by the owner: the session is not live, may take the id of a deleted one, and is mended if damaged. */
  import: switchSchema.optional(),
  /** False when the owner will ask for the sweep afterwards, to learn what it removes. */
  sweep: switchSchema.optional(),
});

/** What became of one piece. `mended` says that it took the place of a damaged copy. */
export type IngestAnswer =
  | { stored: true; session: string; seq: number; mended?: true }
  | { stored: false; reason: TrackCut["reason"] };

/** The answer to an `IngestBatch`, in the order of its pieces. */
export interface IngestBatchAnswer {
  answers: IngestAnswer[];
}
