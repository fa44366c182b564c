import { z } from "zod";
import { countInputs } from "../../room/abi/cue.ts";
import { hashBytes } from "../../room/hash.ts";
import type { Segment } from "../../room/recording/segment.ts";
import type { TrackSegment } from "../../room/recording/track.ts";
import { withSortedKeys } from "../../room/sorted-keys.ts";

/** The `track` of a piece that is a segment. */
export const NO_TRACK = "";

export const indexEntrySchema = z.object({
  /** "<kind>/<producer>", or `NO_TRACK`. */
  track: z.string(),
  seq: z.int(),
  startTick: z.int(),
  endTick: z.int(),
  keyframe: z.boolean(),
  final: z.boolean(),
  inputs: z.int().optional(),
  /** Of its content, whatever the order of its keys: a repeat may have been through a file and a parser. */
  hash: z.string(),
  offset: z.int(),
  bytes: z.int(),
});

/** A segment or a track segment, and where its gzip member lies in a batch or a stitched file. */
export type IndexEntry = z.infer<typeof indexEntrySchema>;

/** An index entry with the key of its object. One that is not stitched yet has the `arrival` of its batch. */
export type Piece = IndexEntry & { key: string; batch?: number };

/** What a piece holds, parsed. */
export type PieceContent =
  { segment: Segment; track?: undefined } | { track: TrackSegment; segment?: undefined };

/** What names a piece within its session. */
export function addressOf({ track, seq }: Pick<IndexEntry, "track" | "seq">): string {
  return `${track}/${seq}`;
}

/** One piece for each address, the last given: segments by `seq`, then each track by `seq`. */
export function inRecordingOrder(pieces: Piece[]): Piece[] {
  const unique = new Map(pieces.map((piece) => [addressOf(piece), piece]));
  return [...unique.values()].sort((a, b) => {
    if (a.track === b.track) return a.seq - b.seq;
    return a.track < b.track ? -1 : 1;
  });
}

/** What an index says of a piece, apart from where it lies. `json` is the piece as it is stored. */
export async function describePiece(
  { segment, track }: PieceContent,
  json: unknown,
): Promise<Omit<IndexEntry, "offset" | "bytes">> {
  const sorted = new TextEncoder().encode(JSON.stringify(json, withSortedKeys));
  const hash = await hashBytes(new Uint8Array(sorted));
  if (segment) {
    const { seq, startTick, endTick, keyframe, final = false } = segment.header;
    const inputs = countInputs(segment.cues);
    return { track: NO_TRACK, seq, startTick, endTick, keyframe, final, inputs, hash };
  }
  const { kind, producer, seq, startTick } = track.header;
  const span = { startTick, endTick: startTick };
  return { track: `${kind}/${producer}`, seq, ...span, keyframe: false, final: false, hash };
}

/** What pieces add to the sums in their session's row. */
export function sumsOf(
  pieces: Omit<IndexEntry, "offset">[],
): Record<"segments" | "trackSegments" | "ticks" | "inputs" | "bytes", number> {
  const sums = { segments: 0, trackSegments: 0, ticks: 0, inputs: 0, bytes: 0 };
  for (const { track, startTick, endTick, inputs = 0, bytes } of pieces) {
    sums[track === NO_TRACK ? "segments" : "trackSegments"] += 1;
    sums.ticks += endTick - startTick;
    sums.inputs += inputs;
    sums.bytes += bytes;
  }
  return sums;
}
