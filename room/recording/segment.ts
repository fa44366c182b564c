import { z } from "zod";
import { MAX_TICK_RATE } from "../abi/constants.ts";
import { cueSchema } from "../abi/cue.ts";
import { descriptionSchema } from "../abi/description.ts";
import { entrySchema, failureSchema, tickSchema } from "../abi/entry.ts";
import { seedSchema, timeSchema } from "../abi/seed.ts";
import { snapshotSchema } from "../abi/snapshot.ts";
import { messageOf, TickreelError } from "../errors.ts";
import { unpack } from "../exact-json.ts";
import { MAX_SEGMENTS } from "../limits.ts";
import { NAME_PATTERN, RESERVED_SESSION_IDS } from "../names.ts";
import { parseAs, refuseNewerFormat } from "../parse.ts";

export const SEGMENT_FORMAT = "tickreel-segment/2";

/** In place of a build's hash, for a game that runs somewhere else and reports its state. */
export const OBSERVED_BUILD = "observed";

/** A segment closes at least this often. */
export const SEGMENT_SECONDS = 5;

/** Well above what any writer puts in a segment, so that a small one cannot ask for hours of replay. */
const MAX_SEGMENT_SECONDS = 60;

export const nameSchema = z
  .string()
  .regex(NAME_PATTERN, `expected a name that matches ${NAME_PATTERN.source}`);
export const sessionIdSchema = nameSchema.refine(
  (id) => !RESERVED_SESSION_IDS.includes(id),
  `${RESERVED_SESSION_IDS.join(" and ")} are reserved`,
);
export const seqSchema = z.int().min(0).lt(MAX_SEGMENTS);

export const headerSchema = z.object({
  format: z.literal(["tickreel-segment/1", SEGMENT_FORMAT]),
  session: sessionIdSchema,
  seq: seqSchema,
  /** The segment holds the ticks after `startTick`, up to and including `endTick`. */
  startTick: tickSchema,
  endTick: tickSchema,
  tickRate: z.number().positive().max(MAX_TICK_RATE),
  /** When the session began, in milliseconds since 1970. */
  startedAt: timeSchema,
  build: nameSchema,
  engine: z.string().max(64),
  schema: z.string().max(64),
  keyframe: z.boolean(),
  final: z.boolean().optional(),
  /** The session's first tick, where that is not 0. Every segment says it, since the first may be lost. */
  firstTick: tickSchema.optional(),
  /** The session whose last state this one starts from. */
  continues: sessionIdSchema.optional(),
});

const segmentShape = z.object({
  header: headerSchema,
  /** The state at `startTick`. */
  keyframe: snapshotSchema.optional(),
  /** Where the keyframe is the world just after `setup`: the seed that makes it again. */
  seed: seedSchema.optional(),
  /** Beside each keyframe of an observed session, which has no build to ask. */
  description: descriptionSchema.optional(),
  cues: z.array(cueSchema),
  checksums: z.array(z.object({ tick: tickSchema, checksum: z.string() })),
  /** As it was written during play, the room's entries among the game's. */
  log: z.array(entrySchema),
  failures: z.array(failureSchema),
});

/** A segment's address, its ticks, and the facts of its session. */
export type SegmentHeader = z.infer<typeof headerSchema>;

/** A few seconds of a session. It is stored as exact JSON. */
export type Segment = z.infer<typeof segmentShape>;

function findContradiction({ header, keyframe, description, cues, checksums }: Segment): string | undefined {
  const { seq, startTick, endTick, tickRate } = header;
  if (endTick < startTick) return `it ends at tick ${endTick}, before it starts at ${startTick}`;
  if (endTick - startTick > Math.ceil(MAX_SEGMENT_SECONDS * tickRate)) {
    return `it holds ${endTick - startTick} ticks, which is over ${MAX_SEGMENT_SECONDS} s of play`;
  }
  if (seq === 0 && !keyframe) return "segment 0 must hold a keyframe";
  if (header.keyframe !== (keyframe !== undefined)) return "its header and its body disagree on a keyframe";
  if (keyframe && keyframe.tick !== startTick) {
    return `it starts at tick ${startTick}, but its keyframe is of tick ${keyframe.tick}`;
  }
  if (keyframe && header.build === OBSERVED_BUILD && !description) return "its keyframe has no description";
  const outOfPlace = (items: { tick: number }[], first: number): boolean =>
    items.some(({ tick }, index) => tick > endTick || tick < (items[index - 1]?.tick ?? first));
  if (outOfPlace(cues, startTick + 1)) return "its cues are out of order, or outside its ticks";
  if (outOfPlace(checksums, startTick)) return "its checksums are out of order, or outside its ticks";
  return undefined;
}

const segmentSchema = segmentShape.superRefine((segment, context) => {
  const message = findContradiction(segment);
  if (message) context.addIssue({ code: "custom", message });
});

const anyFormatSchema = z.object({ header: z.object({ format: z.string() }) });

/** The `format` in the header of a segment or a track, before anything else is known of it. */
export function headerFormat(json: unknown): string | undefined {
  return anyFormatSchema.safeParse(json).data?.header.format;
}

/** Checks and unpacks a segment that `JSON.parse` gave. */
export function parseSegment(json: unknown): Segment {
  refuseNewerFormat(headerFormat(json), SEGMENT_FORMAT);
  let unpacked: unknown;
  try {
    unpacked = unpack(json);
  } catch (cause) {
    throw new TickreelError("invalid-segment", `the segment is malformed: ${messageOf(cause)}`, { cause });
  }
  return parseAs(segmentSchema, unpacked, "invalid-segment", "the segment");
}
