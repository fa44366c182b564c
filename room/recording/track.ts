import { z } from "zod";
import { tickSchema } from "../abi/entry.ts";
import { parseAs, refuseNewerFormat } from "../parse.ts";
import { headerFormat, nameSchema, seqSchema, sessionIdSchema } from "./segment.ts";

export const TRACK_FORMAT = "tickreel-track/1";

const kindSchema = z.string().regex(/^[a-z0-9][a-z0-9-]{0,15}$/);

/** A tick and its measurements, such as `frameMs`, `drawMs` and `rttMs`. Null is "not measured". */
export const sampleSchema = z.object({ tick: tickSchema }).catchall(z.number().nullable());

/**
 * A stretch of the text that says how a client drew its pictures: from character `at` of one take, which is an
 * unbroken run of them. Parts may repeat. See room/picture/track.ts.
 */
export const seenPartSchema = z.object({
  version: z.int32().positive(),
  take: z.int32().nonnegative(),
  at: z.int32().nonnegative(),
  text: z.string().regex(/^[#-[\]-~]*$/),
});

const trackSchema = z.object({
  header: z.object({
    format: z.literal(TRACK_FORMAT),
    session: sessionIdSchema,
    kind: kindSchema,
    producer: nameSchema,
    seq: seqSchema,
    startTick: tickSchema,
  }),
  samples: z.array(sampleSchema),
  /** A track of the kind "seen" has these, and no samples. */
  parts: z.array(seenPartSchema).optional(),
});

export const trackCutSchema = z.object({
  kind: kindSchema,
  producer: nameSchema,
  tick: tickSchema,
  reason: z.enum(["too-large", "budget"]),
});

/** One tick's measurements. */
export type Sample = z.infer<typeof sampleSchema>;

export type SeenPart = z.infer<typeof seenPartSchema>;

/** A few seconds of one producer's measurements. It is stored as plain JSON. */
export type TrackSegment = z.infer<typeof trackSchema>;

/** The earliest tick of a producer's that was refused for its size. */
export type TrackCut = z.infer<typeof trackCutSchema>;

/** Whether JSON claims to be a track segment, of any version. */
export function isTrack(json: unknown): boolean {
  return headerFormat(json)?.startsWith("tickreel-track/") ?? false;
}

/** Checks a track segment that `JSON.parse` gave. */
export function parseTrack(json: unknown): TrackSegment {
  refuseNewerFormat(headerFormat(json), TRACK_FORMAT);
  return parseAs(trackSchema, json, "invalid-segment", "the track segment");
}
