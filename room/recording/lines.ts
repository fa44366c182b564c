import { z } from "zod";
import { stringifyExact } from "../exact-json.ts";
import type { Build } from "../sandbox/build.ts";
import type { Source } from "../sandbox/source.ts";
import { gzipMember } from "./gzip.ts";
import { nameSchema, type Segment } from "./segment.ts";
import type { TrackCut } from "./track.ts";

/*
 * A recording is these lines one after another, each a gzip member of its own:
 * the manifest, the build and its source if there are any, the segments, then any track segments and track cuts.
 */

export const RECORDING_FORMAT = "tickreel-recording/2";

export const manifestSchema = z.object({
  format: z.literal(["tickreel-recording/1", RECORDING_FORMAT]),
  game: nameSchema,
  session: z.string(),
  room: z.string().optional(),
  /** Why the recording was saved, or what it was cut from. */
  reason: z.string().optional(),
});

/** A recording's first line. */
export type Manifest = z.infer<typeof manifestSchema>;

/** A line from JSON text, such as a track segment's, or a segment's as it arrived. */
export function textLine(json: string): Uint8Array<ArrayBuffer> {
  return gzipMember(new TextEncoder().encode(`${json}\n`));
}

/** The line that begins a recording. */
export function manifestLine(manifest: Omit<Manifest, "format">): Uint8Array<ArrayBuffer> {
  return textLine(JSON.stringify({ format: RECORDING_FORMAT, ...manifest }));
}

/** The line that holds the build, under its hash. */
export function buildLine({ info, bytes }: Build): Uint8Array<ArrayBuffer> {
  return textLine(`{"build":"${info.hash}","contents":${new TextDecoder().decode(bytes)}}`);
}

/** The line that holds the build's source files, under their hash. */
export function sourceLine({ hash, bytes }: Source): Uint8Array<ArrayBuffer> {
  return textLine(`{"source":"${hash}","contents":${new TextDecoder().decode(bytes)}}`);
}

/** The lines of a build, if there is one, and of its source, if it has that. */
export function buildLines(build: Build | undefined): Uint8Array<ArrayBuffer>[] {
  return build ? [buildLine(build), ...(build.source ? [sourceLine(build.source)] : [])] : [];
}

/** The line that holds one segment. */
export function segmentLine(segment: Segment): Uint8Array<ArrayBuffer> {
  return textLine(stringifyExact(segment));
}

/** The line that says where tracks were cut at a limit. */
export function trackCutsLine(trackCuts: TrackCut[]): Uint8Array<ArrayBuffer> {
  return textLine(JSON.stringify({ trackCuts }));
}

/** A whole recording, line by line. */
export async function* recordingLines(
  manifest: Omit<Manifest, "format">,
  build: Build | undefined,
  segments: Iterable<Segment> | AsyncIterable<Segment>,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  yield manifestLine(manifest);
  yield* buildLines(build);
  for await (const segment of segments) yield segmentLine(segment);
}
