/* Looks for the failure behind a player's report, with the invariants of a build that came after it. */

import type { Failure } from "../abi/entry.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { coverageOf, readSegments, type Stream, stretchAt, type TickRange } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { requireComparable, requireInputs } from "./other-code.ts";
import { findFieldDifference } from "./pinpoint.ts";
import { Playback } from "./playback.ts";
import { openRunAt } from "./run.ts";
import { isSameBug } from "./same-bug.ts";
import { type Start, startAt } from "./start.ts";

/** A failure this near to a report is taken to be what the player saw. */
const REPORT_WINDOW_SECONDS = { before: 60, after: 2 };

export interface ReportOptions {
  stream: Stream;
  /** The build that recorded the session. */
  sandbox: Sandbox;
  /** The build whose invariants to try. */
  other: Sandbox;
  /** The report's. */
  tick: number;
  /** Awaited as play goes on. */
  onTick?(tick: number): unknown;
}

function windowOf({ stream, tick }: ReportOptions) {
  const { session, tickRate } = stream.header;
  const stretch = stretchAt(coverageOf(stream), tick, session);
  const window: TickRange = {
    fromTick: Math.max(stretch.fromTick, tick - Math.floor(REPORT_WINDOW_SECONDS.before * tickRate)),
    toTick: Math.min(stretch.toTick, tick + Math.floor(REPORT_WINDOW_SECONDS.after * tickRate)),
  };
  return { stretch, window };
}

/** The last failure that the recording itself has near the report. */
async function findRecorded(options: ReportOptions): Promise<Failure | undefined> {
  const { window } = windowOf(options);
  let last: Failure | undefined;
  for await (const { failures } of readSegments(options.stream, window))
    last = failures.findLast(({ tick }) => tick >= window.fromTick && tick <= window.toTick) ?? last;
  return last;
}

/** The invariants that the inputs break on the other build, near the report or earlier and for good. */
async function findBrokenInReplay(options: ReportOptions): Promise<Failure[]> {
  const { stream, other, onTick } = options;
  const { stretch, window } = windowOf(options);
  const playback = new Playback(stream, other, { straight: true });
  const found = new Map<string, Failure>();
  try {
    for await (const { tick, outcome } of playback.play({ ...window, fromTick: stretch.fromTick })) {
      for (const failure of outcome?.failures ?? []) {
        // What a fault leaves behind cannot be stored, and is nothing that the player saw.
        if (failure.fatal) return [...found.values()].filter((each) => each.tick >= window.fromTick);
        if (failure.kind === "invariant") found.set(failure.system, failure);
      }
      await onTick?.(tick);
    }
    const { broken } = await playback.simulation.snapshot();
    return [...found.values()].filter(
      ({ tick, system }) => tick >= window.fromTick || broken.includes(system),
    );
  } finally {
    await playback.close();
  }
}

/** The invariants that a build finds broken in a state. It checks them only after a tick, so it plays one. */
async function brokenIn(state: Snapshot, sandbox: Sandbox): Promise<Failure[]> {
  const simulation = await sandbox.restore(state);
  try {
    const { failures } = await simulation.run({ toTick: state.tick + 1, cues: [] });
    return failures.filter(({ kind }) => kind === "invariant");
  } finally {
    await simulation.close();
  }
}

/** A state as it would be had the recorded build stored it: without the fields that came later. */
async function asRecorded(state: Snapshot, sandbox: Sandbox): Promise<Snapshot> {
  try {
    const simulation = await sandbox.restore(state);
    return await simulation.snapshot().finally(() => simulation.close());
  } catch (error) {
    if (error instanceof TickreelError && error.code === "schema-mismatch") return state;
    throw error;
  }
}

/**
 * An invariant of the other build that the recorded play broke shortly before the report. This finds a bug whose
 * invariant and fix were published together, so that no replay fails. The recorded state is tried where the two
 * builds first play differently, and then once a second.
 */
async function findBrokenAsRecorded(
  options: ReportOptions,
  start: Start,
  partingTick: number,
): Promise<Failure | undefined> {
  const { stream, sandbox, other, onTick } = options;
  const { window } = windowOf(options);

  // A new invariant over a new field may break in any state that lacks the field, which is no bug of the old code.
  async function brokenByOwnPlay(tick: number): Promise<Failure[]> {
    const run = await openRunAt(stream, { ...start, sandbox: other }, tick);
    const state = await run.snapshot().finally(() => run.close());
    return brokenIn(await asRecorded(state, sandbox), other);
  }

  const recorded = new Playback(stream, sandbox);
  const dismissed = new Set<string>();
  const step = Math.ceil(stream.header.tickRate);
  try {
    for (let tick = Math.max(partingTick, window.fromTick); tick <= window.toTick; tick += step) {
      await recorded.seek(tick);
      for (const failure of await brokenIn(await recorded.simulation.snapshot(), other)) {
        if (dismissed.has(failure.system)) continue;
        if (!(await brokenByOwnPlay(tick)).some((own) => isSameBug(own, failure)))
          return { ...failure, tick };
        dismissed.add(failure.system);
      }
      await onTick?.(tick);
    }
    return undefined;
  } finally {
    await recorded.close();
  }
}

/**
 * The failure that a report is most likely about, and the hash of the build whose play has it. Only what the player
 * can have seen counts, so a bug that the other build has brought in explains nothing.
 */
export async function explainReport(
  options: ReportOptions,
): Promise<{ failure: Failure; build: string } | undefined> {
  const { stream, sandbox, other } = options;
  const recorded = await findRecorded(options);
  if (recorded) return { failure: recorded, build: stream.header.build };
  if (other.info.hash === sandbox.info.hash || other.info.description.invariants.length === 0)
    return undefined;
  requireInputs(stream, "replay it on another build");
  requireComparable(sandbox.info.description, other.info.description);
  const { stretch, window } = windowOf(options);
  const start = await startAt(stream, stretch);
  const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
  const parting = await findFieldDifference(stream, specs, { ...window, fromTick: stretch.fromTick });
  const isOld = ({ system }: Failure): boolean => sandbox.info.description.invariants.includes(system);
  const [replayed] = (await findBrokenInReplay(options))
    .filter((failure) => !parting || failure.tick < parting.tick || !isOld(failure))
    .sort((a, b) => b.tick - a.tick);
  if (replayed) return { failure: replayed, build: other.info.hash };
  const hidden = parting && (await findBrokenAsRecorded(options, start, parting.tick));
  return hidden ? { failure: hidden, build: sandbox.info.hash } : undefined;
}
