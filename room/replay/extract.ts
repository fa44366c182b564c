/* Cuts a range of ticks out of a session, as a session of its own. */

import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { randomName } from "../names.ts";
import { OBSERVED_BUILD, type Segment } from "../recording/segment.ts";
import { coverageOf, readSegments, type Stream, stretchAt, type TickRange } from "../recording/stream.ts";
import type { TrackSegment } from "../recording/track.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { Playback } from "./playback.ts";
import { startedAtOf } from "./start.ts";
import { driftWarnings } from "./wording.ts";

/** A range of a session, as a whole session of its own. Its ticks keep their numbers. */
export interface Extract {
  session: string;
  segments: AsyncIterable<Segment>;
  tracks: AsyncIterable<TrackSegment>;
  warnings: string[];
}

function requireRange(stream: Stream, { fromTick, toTick }: TickRange): void {
  if (fromTick > toTick) {
    throw new TickreelError(
      "invalid-request",
      `the range starts at tick ${fromTick}, after it ends at ${toTick}`,
    );
  }
  const coverage = coverageOf(stream);
  const first = stretchAt(coverage, fromTick, stream.header.session);
  stretchAt(coverage, toTick, stream.header.session);
  if (toTick > first.toTick) stretchAt(coverage, first.toTick + 1, stream.header.session);
}

/** Warns of what failed in the first tick, or is still broken there. It is part of the keyframe and does not happen again. */
async function pastFailureWarnings(stream: Stream, { tick, broken }: Snapshot): Promise<string[]> {
  if (tick === 0) return [];
  const past = broken.map((name) => `Invariant ${name} is already broken`);
  for await (const { failures } of readSegments(stream, { fromTick: tick, toTick: tick })) {
    const fault = failures.find((failure) => failure.kind === "fault" && failure.tick === tick);
    if (fault) past.push(`The fault in ${fault.system} has already happened`);
  }
  return past.map((what) => `${what} at tick ${tick}; start earlier for that to happen again on replay.`);
}

/** Extracts a range, which must have no gap. */
export async function extract(stream: Stream, sandbox: Sandbox, range: TickRange): Promise<Extract> {
  requireRange(stream, range);
  const { fromTick, toTick } = range;
  const playback = new Playback(stream, sandbox);
  let keyframe: Snapshot;
  let lastChecksum: string;
  try {
    await playback.seek(fromTick);
    keyframe = await playback.simulation.snapshot();
    await playback.seek(toTick);
    lastChecksum = await playback.simulation.checksum();
  } finally {
    await playback.close();
  }
  const session = randomName();
  const shared = {
    session,
    startedAt: startedAtOf(stream, fromTick),
    firstTick: fromTick || undefined,
    continues: undefined,
  };
  const isInside = ({ tick }: { tick: number }): boolean => tick >= fromTick && tick <= toTick;

  async function* segments(): AsyncGenerator<Segment> {
    const refs = stream.index.filter(({ startTick, endTick }) => endTick >= fromTick && startTick <= toTick);
    for (const [seq, ref] of refs.entries()) {
      const source = await stream.segment(ref.seq);
      if (!source) {
        const message = `the range needs segment ${ref.seq} (ticks ${ref.startTick} to ${ref.endTick}), which is unreadable`;
        throw new TickreelError("out-of-range", message);
      }
      const [startTick, endTick] = [Math.max(fromTick, ref.startTick), Math.min(toTick, ref.endTick)];
      const segment: Segment = {
        ...source,
        // What happened in the first tick is already in the keyframe, so its cues go; its log stays.
        cues: source.cues.filter(({ tick }) => tick > fromTick && tick <= toTick),
        checksums: source.checksums.filter(isInside),
        log: source.log.filter(isInside),
        failures: source.failures.filter(isInside),
      };
      if (seq === 0 && !(source.keyframe && ref.startTick === fromTick)) {
        const description = stream.header.build === OBSERVED_BUILD ? sandbox.info.description : undefined;
        Object.assign(segment, { keyframe, seed: undefined, description });
      }
      const final = seq === refs.length - 1 || undefined;
      if (final && segment.checksums.at(-1)?.tick !== toTick) {
        segment.checksums.push({ tick: toTick, checksum: lastChecksum });
      }
      const header = {
        ...source.header,
        ...shared,
        seq,
        startTick,
        endTick,
        keyframe: !!segment.keyframe,
        final,
      };
      yield { ...segment, header };
    }
  }

  async function* tracks(): AsyncGenerator<TrackSegment> {
    for await (const { header, samples } of stream.tracks()) {
      const inside = samples.filter(isInside);
      const startTick = Math.max(fromTick, header.startTick);
      if (inside.length > 0) yield { header: { ...header, session, startTick }, samples: inside };
    }
  }

  return {
    session,
    segments: segments(),
    tracks: tracks(),
    warnings: [...driftWarnings(playback.fidelity), ...(await pastFailureWarnings(stream, keyframe))],
  };
}
