/* Lists every write to one value, with the system, input and line that made it. */

import type { Description } from "../abi/description.ts";
import type { WatchedStage } from "../abi/simulation.ts";
import { GLOBALS } from "../engine/schema.ts";
import { sameValue } from "../engine/values.ts";
import { isWatched } from "../engine/write-guard.ts";
import { TickreelError } from "../errors.ts";
import { MAX_FINDINGS_BYTES } from "../limits.ts";
import { OBSERVED_BUILD } from "../recording/segment.ts";
import { type Coverage, coverageOf, stretchAt, type TickRange } from "../recording/stream.ts";
import { weightOf } from "../weight.ts";
import { entitiesOf } from "./difference.ts";
import { type Edit, explanationText, readSubject, senderOf, UNTRACED } from "./explanation.ts";
import type { Cell } from "./field-ref.ts";
import { lastChangeIn, type Subject, subjectOf } from "./last-change.ts";
import { Playback } from "./playback.ts";
import { OBSERVED_WARNING, type WhyOptions, why } from "./why.ts";
import { driftWarnings } from "./wording.ts";

const MAX_WRITES = 100_000;

/** One write that changed a value. All of one stage's writes inside a `json` value count as one. */
export interface Write extends Edit {
  tick: number;
}

export interface WritesOptions extends WhyOptions {
  /** The first tick to list. By default, the session's. */
  fromTick?: number;
  /** The list holds the latest so many, and any others of the earliest one's tick. */
  limit?: number;
  /** Given the list so far, each time that the look back has found more. */
  onProgress?(list: WriteList): void;
}

/** The writes to a value within a range of ticks. */
export interface WriteList extends TickRange {
  def: string;
  id: number;
  field: string;
  /** In the order in which they were made. */
  writes: Write[];
  /** A limit was met, so `fromTick` is later than was asked for. */
  cut: boolean;
  warnings: string[];
}

/** A write as a sentence. */
export function writeText({ def, id, field }: WriteList, write: Write): string {
  return explanationText({ def, id, field, ...write, earlier: [] });
}

/** `initial` is the value before the first stage, which a despawn does not tell. */
function writesOf(
  description: Description,
  subject: Subject,
  stages: WatchedStage[],
  initial: unknown,
): Write[] {
  const writes: Write[] = [];
  let value = initial;
  for (const { tick, system, cue, changes } of stages) {
    let spawning = false;
    for (const { type, file, line, ...change } of changes) {
      const after = readSubject(description, subject, change.after);
      if (type === "spawn") spawning = true;
      else if (spawning || type === "despawn" || !sameValue(value, after)) {
        const how = { type: spawning ? "spawn" : type, system, ...senderOf(description, cue) } as const;
        writes.push({ tick, ...how, before: value, after, file, line });
        [value, spawning] = [after, false];
      }
    }
  }
  return writes;
}

/** The ranges from one keyframe to the next that touch `range`, the latest first. A stretch's first tick is one by itself. */
function windowsOf({ stretches }: Coverage, { fromTick, toTick }: TickRange): TickRange[] {
  const windows = stretches.flatMap((stretch) => {
    const starts = stretch.segments.filter(({ keyframe }) => keyframe).map(({ startTick }) => startTick);
    const ends = [...new Set([...starts, stretch.toTick])];
    return ends.map((end, index) => ({ fromTick: ends[index - 1] ?? end, toTick: end }));
  });
  return windows
    .filter((window) => window.toTick >= fromTick && Math.min(window.fromTick + 1, window.toTick) <= toTick)
    .map((window) => ({ ...window, toTick: Math.min(window.toTick, toTick) }))
    .reverse();
}

/** Every write that changed a value, up to a tick. It looks back a keyframe at a time, so a short list costs little. */
export async function listWrites(options: WritesOptions): Promise<WriteList> {
  const { stream, sandbox, id, tick: toTick, limit = MAX_WRITES } = options;
  const { description } = sandbox.info;
  const { stretches } = coverageOf(stream);
  const fromTick = Math.max(options.fromTick ?? 0, stretches[0]?.fromTick ?? 0);
  stretchAt(coverageOf(stream), toTick, stream.header.session);
  if (fromTick > toTick)
    throw new TickreelError("invalid-request", `tick ${fromTick} is after tick ${toTick}`);
  const observed = stream.header.build === OBSERVED_BUILD;
  const subject = subjectOf(description, await kindOf(options), id, options.field);
  const watch = { id, field: subject.field };
  const playback = new Playback(stream, sandbox, { watch });

  /** Undefined where the entity does not live. */
  async function valueAt(tick: number): Promise<unknown> {
    await playback.seek(tick);
    const entity = entitiesOf(await playback.simulation.snapshot()).get(id);
    return entity && readSubject(description, subject, entity[subject.field]);
  }

  /** How the value came to be what it is where a stretch begins. */
  async function origin(tick: number): Promise<Write[]> {
    const after = await valueAt(tick);
    const first = stream.index.find(({ keyframe, startTick }) => keyframe && startTick === tick);
    const seed = observed || !first ? undefined : (await stream.segment(first.seq))?.seed;
    const untraced = { tick, ...UNTRACED, before: null };
    if (seed === undefined) return after === undefined ? [] : [{ ...untraced, type: "unknown", after }];
    const stages = (await sandbox.traceSetup(seed)).map((stage) => {
      return { ...stage, tick, changes: stage.changes.filter((change) => isWatched(change, watch)) };
    });
    if (subject.def !== GLOBALS) return writesOf(description, subject, stages, null);
    const initial = readSubject(description, subject, description.globals[subject.field]?.default);
    const began: Write = { ...untraced, type: "spawn", system: "setup", after: initial };
    return [began, ...writesOf(description, subject, stages, initial)];
  }

  async function played(window: TickRange): Promise<Write[]> {
    const initial = (await valueAt(window.fromTick)) ?? null;
    const stages: WatchedStage[] = [];
    for await (const { outcome } of playback.play(window))
      for (const stage of outcome?.writes ?? []) stages.push(stage);
    return writesOf(description, subject, stages, initial);
  }

  /** With no code to watch, a write is a tick whose value is not that of the tick before. */
  async function seen(window: TickRange): Promise<Write[]> {
    const writes: Write[] = [];
    const read = (cells: Cell[] = [null]): unknown => {
      if (cells.length > 1) return cells;
      return subject.type === "json" ? JSON.parse(String(cells[0])) : cells[0];
    };
    await lastChangeIn(playback, description, options, window, ({ tick, before, after }) => {
      const type = before ? (after ? "write" : "despawn") : "spawn";
      writes.push({ tick, type, ...UNTRACED, before: read(before), after: read(after) });
    });
    return writes;
  }

  function listOf(latestFirst: Write[], cut: boolean): WriteList {
    const writes = latestFirst.toReversed();
    const range = { fromTick: cut ? (writes[0]?.tick ?? toTick) : fromTick, toTick };
    const gaps = playback.fidelity.gaps.filter(
      (gap) => gap.toTick >= range.fromTick && gap.fromTick <= toTick,
    );
    const warnings = [
      ...gaps.map((gap) => `Ticks ${gap.fromTick} to ${gap.toTick} are missing, and so are their writes.`),
      ...driftWarnings(playback.fidelity),
      ...(observed ? [OBSERVED_WARNING] : []),
    ];
    const field = subject.axis ? `${subject.field}_${subject.axis}` : subject.field;
    return { def: subject.def, id, field, ...range, writes, cut, warnings };
  }

  async function lookBack(): Promise<WriteList> {
    const { coverage } = playback;
    const latestFirst: Write[] = [];
    let weight = 0;
    for (const window of windowsOf(coverage, { fromTick, toTick })) {
      const isOrigin = window.fromTick === window.toTick;
      const found = await (isOrigin ? origin(window.toTick) : observed ? seen(window) : played(window)).catch(
        (error: unknown) => (coverage === playback.coverage ? Promise.reject(error) : []),
      );
      // An unreadable segment came to light, so the stretches are not what they seemed.
      if (coverage !== playback.coverage) return lookBack();
      for (const write of found.filter(({ tick }) => tick >= fromTick).reverse()) {
        const full = latestFirst.length >= limit || weight > MAX_FINDINGS_BYTES;
        if (full && write.tick !== latestFirst.at(-1)?.tick) return listOf(latestFirst, true);
        latestFirst.push(write);
        weight += weightOf(write.before) + weightOf(write.after);
      }
      if (found.length > 0) options.onProgress?.(listOf(latestFirst, true));
    }
    return listOf(latestFirst, false);
  }

  return lookBack().finally(() => playback.close());
}

/** The entity's kind. For one that does not live at the tick, `why` looks back, or says that there never was one. */
async function kindOf(options: WhyOptions): Promise<string> {
  const playback = new Playback(options.stream, options.sandbox);
  try {
    await playback.seek(options.tick);
    const entity = entitiesOf(await playback.simulation.snapshot()).get(options.id);
    return entity?.def ?? (await why(options)).def;
  } finally {
    await playback.close();
  }
}
