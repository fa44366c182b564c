/* Plays a session's inputs straight through on other code, and records that as a session of its own. */

import type { Cue } from "../abi/cue.ts";
import type { Entry } from "../abi/entry.ts";
import { recordHeadless } from "../recording/headless.ts";
import type { Segment } from "../recording/segment.ts";
import { coverageOf, readSegments, type Stream, streamOf, stretchAt } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import {
  requireInputs,
  requireSameGame,
  startWarnings,
  tickRateWarnings,
  untriedWarnings,
} from "./other-code.ts";
import { openAt, retryFaultsOn, startAt, startedAtOf } from "./start.ts";

export interface RerunOptions {
  stream: Stream;
  /** The build that recorded the session. Only its description is used. */
  sandbox: Pick<Sandbox, "info">;
  /** The code to play on. */
  other: Sandbox;
  /** Play cannot pass a gap, so only the ticks around this one are played. By default, the first that can be. */
  tick?: number;
}

export interface Rerun {
  /** Played as they are read. Read them once. */
  segments: AsyncIterable<Segment>;
  /** Whatever was not played as it was recorded. It is complete once `segments` has ended. */
  warnings: string[];
}

function countPlayed(cues: Cue[], toTick: number): number {
  return cues.filter(({ type, tick }) => type !== "fault" && tick <= toTick).length;
}

/** Starts a rerun, whose segments have the id `session`. */
export async function rerun({ stream, sandbox, other, tick }: RerunOptions, session: string): Promise<Rerun> {
  requireInputs(stream, "play it on other code");
  requireSameGame(sandbox.info.description, other.info.description);
  const coverage = coverageOf(stream);
  const stretch = stretchAt(coverage, tick ?? coverage.stretches[0]?.fromTick ?? 0, stream.header.session);
  const start = await startAt(stream, stretch);
  const cues: Cue[] = [];
  /** What the room logged, such as players' reports, which no replay could write again. */
  const notes: Entry[] = [];
  let toTick = stretch.fromTick;
  for await (const segment of readSegments({ ...stream, index: stretch.segments })) {
    // A segment that turns out to be damaged is a gap too.
    if (segment.header.startTick !== toTick) break;
    toTick = segment.header.endTick;
    for (const cue of segment.cues) cues.push(cue);
    for (const entry of segment.log) if (entry.by === "room") notes.push(entry);
  }
  const { description } = other.info;
  const warnings = [...tickRateWarnings(stream, description), ...startWarnings(start, description)];
  if (!coverage.complete || toTick < stretch.toTick)
    warnings.push(`The recording is incomplete, so only ticks ${stretch.fromTick} to ${toTick} are played.`);

  async function* segments(): AsyncGenerator<Segment> {
    const { seed } = start;
    const beginning = { session, startedAt: startedAtOf(stream, stretch.fromTick), build: other.info, seed };
    const turn = { toTick, cues, retryFaults: retryFaultsOn(other.info.hash, stream, seed) };
    let [applied, lastTick] = [0, stretch.fromTick];
    for await (const segment of recordHeadless(await openAt(other, start), beginning, turn)) {
      lastTick = segment.header.endTick;
      applied += countPlayed(segment.cues, lastTick);
      const due = notes.splice(0, notes.findLastIndex((note) => note.tick <= lastTick) + 1);
      yield { ...segment, log: [...segment.log, ...due].sort((a, b) => a.tick - b.tick) };
    }
    const unreachedTick = lastTick < toTick ? lastTick + 1 : undefined;
    warnings.push(...untriedWarnings(unreachedTick, countPlayed(cues, lastTick) - applied));
  }

  return { segments: segments(), warnings };
}

/** A rerun in memory, under the session's own id, to be questioned in its place. */
export async function rerunInMemory(options: RerunOptions): Promise<{ stream: Stream; warnings: string[] }> {
  const { game, header } = options.stream;
  const played = await rerun(options, header.session);
  const segments: Segment[] = [];
  for await (const segment of played.segments) segments.push(segment);
  return { stream: streamOf(game, segments), warnings: played.warnings };
}
