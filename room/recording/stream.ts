import type { Failure } from "../abi/entry.ts";
import { TickreelError } from "../errors.ts";
import type { Segment, SegmentHeader } from "./segment.ts";
import type { TrackCut, TrackSegment } from "./track.ts";

/** Where one segment stands in its session. */
export type SegmentRef = Pick<SegmentHeader, "seq" | "startTick" | "endTick" | "keyframe" | "final">;

/** The fields that every segment header of a session shares. */
export type SessionHeader = Omit<SegmentHeader, keyof SegmentRef | "format">;

/** The part of a header that a session's index keeps. */
export function refOf({ seq, startTick, endTick, keyframe, final }: SegmentHeader): SegmentRef {
  return { seq, startTick, endTick, keyframe, final };
}

/** The part of a header that is the same throughout a session. */
export function sessionHeaderOf(header: SegmentHeader): SessionHeader {
  const { format, seq, startTick, endTick, keyframe, final, ...shared } = header;
  return shared;
}

/** A session's segments, wherever they are kept. Reading one does not read the rest. */
export interface Stream {
  game: string;
  header: SessionHeader;
  /** The segments that arrived, by `seq`. */
  index: SegmentRef[];
  /** Resolves to nothing when the stored bytes are damaged. Rejects when they could not be reached. */
  segment(seq: number): Promise<Segment | undefined>;
  tracks(): AsyncIterable<TrackSegment>;
  trackCuts: TrackCut[];
}

/** A range of ticks. Both ends are included. */
export interface TickRange {
  fromTick: number;
  toTick: number;
}

/** Segments that follow one another without a break, from a keyframe. */
export interface Stretch extends TickRange {
  segments: SegmentRef[];
}

/** Which ticks of a session can be replayed, and which are missing. */
export interface Coverage {
  stretches: Stretch[];
  /** The ticks that cannot be replayed: from a missing segment to just before the next keyframe. */
  gaps: TickRange[];
  /** Every segment from the first to the final one is here, and each starts where the one before ended. */
  complete: boolean;
}

/** Which ticks of a session can be replayed. */
export function coverageOf({
  index,
  header,
}: {
  index: SegmentRef[];
  header: { firstTick?: number };
}): Coverage {
  const stretches: Stretch[] = [];
  const gaps: TickRange[] = [];
  let nextTick = header.firstTick ?? 0;
  let lastTick = -1;
  for (const segment of index) {
    lastTick = Math.max(lastTick, segment.endTick);
    const stretch = stretches.at(-1);
    if (stretch?.toTick === segment.startTick) {
      stretch.segments.push(segment);
      stretch.toTick = segment.endTick;
    } else if (segment.keyframe && (!stretch || segment.startTick > stretch.toTick)) {
      // Segment 0 is the start, wherever that is.
      if (segment.seq > 0 && segment.startTick > nextTick) {
        gaps.push({ fromTick: nextTick, toTick: segment.startTick - 1 });
      }
      stretches.push({ fromTick: segment.startTick, toTick: segment.endTick, segments: [segment] });
    } else continue;
    nextTick = segment.endTick + 1;
  }
  if (lastTick >= nextTick) gaps.push({ fromTick: nextTick, toTick: lastTick });
  const last = index.at(-1);
  // A segment that overlaps another is in no stretch.
  const chained = stretches.length === 1 && stretches[0]?.segments.length === index.length;
  const complete = last?.final === true && last.seq === index.length - 1 && chained && gaps.length === 0;
  return { stretches, gaps, complete };
}

/** The stretch that holds a tick. Throws `not-watchable` or `out-of-range`, saying which ticks there are. */
export function stretchAt({ stretches, gaps }: Coverage, tick: number, session: string): Stretch {
  const stretch = stretches.find(({ fromTick, toTick }) => fromTick <= tick && tick <= toTick);
  if (stretch) return stretch;
  const [first] = stretches;
  if (!first) {
    throw new TickreelError("not-watchable", `session ${session} is not watchable yet: it has no keyframe`);
  }
  const gap = gaps.find(({ fromTick, toTick }) => fromTick <= tick && tick <= toTick);
  throw new TickreelError(
    "out-of-range",
    gap
      ? `tick ${tick} is in a gap of session ${session}: ticks ${gap.fromTick} to ${gap.toTick} are missing`
      : `tick ${tick} is outside session ${session}, which has ticks ${first.fromTick} to ${stretches.at(-1)?.toTick}`,
  );
}

/** A stream of segments that are all in memory. There must be at least one. */
export function streamOf(game: string, segments: readonly Segment[]): Stream {
  const [first] = segments;
  if (!first) throw new TickreelError("not-watchable", "the session has no segment");
  const bySeq = new Map(segments.map((segment) => [segment.header.seq, segment]));
  return {
    game,
    header: sessionHeaderOf(first.header),
    index: segments.map(({ header }) => refOf(header)),
    segment: async (seq) => bySeq.get(seq),
    async *tracks() {},
    trackCuts: [],
  };
}

/** The segments that can be read, in order, one at a time. With a range, only those that touch it. */
export async function* readSegments(stream: Stream, range: Partial<TickRange> = {}): AsyncGenerator<Segment> {
  const { fromTick = 0, toTick = Number.POSITIVE_INFINITY } = range;
  for (const { seq, startTick, endTick } of stream.index) {
    if (endTick < fromTick || startTick > toTick) continue;
    const segment = await stream.segment(seq);
    if (segment) yield segment;
  }
}

/** The first failure that was recorded in a range. */
export async function firstFailure(stream: Stream, range: Partial<TickRange>): Promise<Failure | undefined> {
  const { fromTick = 0, toTick = Number.POSITIVE_INFINITY } = range;
  for await (const { failures } of readSegments(stream, range)) {
    const failure = failures.find(({ tick }) => tick >= fromTick && tick <= toTick);
    if (failure) return failure;
  }
  return undefined;
}
