/* Replays the recorded example of a failure on another build, to learn whether that build still has the bug. */

import type { Failure } from "../abi/entry.ts";
import { messageOf, TickreelError } from "../errors.ts";
import { coverageOf, type Stream, type Stretch, stretchAt } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { requireComparable, requireInputs } from "./other-code.ts";
import { findFieldDifference } from "./pinpoint.ts";
import { Playback } from "./playback.ts";
import { failsAgain } from "./same-bug.ts";
import { LATE_FAILURE_SECONDS } from "./shrink.ts";
import { type Start, startAt } from "./start.ts";

/** A fix changes play shortly before the failure. If play changes earlier, the inputs may no longer get there. */
const FIX_LEAD_SECONDS = 10;

/** A new invariant that a live room already breaks fails at once in the session after the reload, whatever the code. */
const INHERITED =
  "its example begins in the broken state, so no fix can clear it; try `tickreel check --invariants`, which also plays the sessions before it";

export interface RetryOptions {
  stream: Stream;
  /** The build on which the example last failed: the one that recorded it, or a later one. */
  sandbox: Sandbox;
  /** The build to try. */
  other: Sandbox;
  /** How it failed there. */
  failure: Pick<Failure, "tick" | "kind" | "system" | "file" | "message">;
  /** Awaited as play goes on. */
  onTick?(tick: number): unknown;
}

export type Retry =
  | { result: "fails"; failure: Failure }
  | { result: "passes" }
  /** It did not fail, but its play left the recording, or ended, too early for that to prove a fix. */
  | { result: "diverged"; tick: number }
  | { result: "invariant-removed" }
  /** The build cannot start from the example, or be compared with it, as after a rename without `was`. */
  | { result: "unplayable"; message: string };

/** Plays the example's inputs, up to where the failure comes again or can no longer be expected. */
async function replayOn(
  sandbox: Sandbox,
  { stream, failure, onTick }: RetryOptions,
  { fromTick, toTick: lastTick }: Stretch,
): Promise<{ again?: Failure; faultTick?: number }> {
  const toTick = Math.min(lastTick, failure.tick + Math.ceil(LATE_FAILURE_SECONDS * stream.header.tickRate));
  const playback = new Playback(stream, sandbox, { straight: true });
  let faultTick: number | undefined;
  try {
    for await (const { tick, outcome } of playback.play({ fromTick, toTick })) {
      const again = outcome?.failures.find((each) => failsAgain(failure, each));
      if (again) return { again };
      if (outcome?.ended === "fault") faultTick ??= tick;
      await onTick?.(tick);
    }
  } finally {
    await playback.close();
  }
  if (playback.coverage.stretches.every((each) => each.fromTick > fromTick || each.toTick < failure.tick))
    throw new TickreelError("out-of-range", `session ${stream.header.session} is damaged before the failure`);
  return { faultTick };
}

/** Whether a replay can meet the failure at all. It cannot meet a hang, or a fault in a bot that was down to chance. */
async function canRecur(options: RetryOptions, stretch: Stretch, start: Start): Promise<boolean> {
  const { sandbox, failure } = options;
  if (failure.kind === "invariant") return start.seed !== undefined || failure.tick > stretch.fromTick;
  // Under another hash, a recorded fault is tried anew and not just applied.
  const twin = { ...sandbox, info: { ...sandbox.info, hash: "" } };
  return (await replayOn(twin, options, stretch)).again !== undefined;
}

async function replayOnOther(options: RetryOptions): Promise<Retry> {
  const { stream, other, failure } = options;
  const { session, continues } = stream.header;
  const stretch = stretchAt(coverageOf(stream), failure.tick, session);
  const { again, faultTick } = await replayOn(other, options, stretch);
  if (again?.kind === "invariant" && continues && again.tick === stretch.fromTick + 1)
    return { result: "unplayable", message: INHERITED };
  if (again) return { result: "fails", failure: again };
  // Another fault that ends the game first hides the bug, and is no fix.
  if (faultTick !== undefined && faultTick <= failure.tick) return { result: "diverged", tick: faultTick };
  const start = await startAt(stream, stretch);
  if (!(await canRecur(options, stretch, start)))
    return {
      result: "unplayable",
      message: "no replay meets this failure, not even on the build that had it",
    };
  return compareLeadUp(options, failure.tick);
}

/** Whether play on the other build keeps to the example until shortly before a failure's tick. */
export async function compareLeadUp(
  { stream, sandbox, other }: Pick<RetryOptions, "stream" | "sandbox" | "other">,
  tick: number,
): Promise<Exclude<Retry, { result: "fails" }>> {
  const { session, tickRate } = stream.header;
  const stretch = stretchAt(coverageOf(stream), tick, session);
  const range = { fromTick: stretch.fromTick, toTick: tick - Math.ceil(FIX_LEAD_SECONDS * tickRate) - 1 };
  try {
    requireComparable(sandbox.info.description, other.info.description);
  } catch (error) {
    return { result: "unplayable", message: messageOf(error) };
  }
  if (range.toTick < range.fromTick) return { result: "passes" };
  const start = await startAt(stream, stretch);
  const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
  const difference = await findFieldDifference(stream, specs, range);
  return difference ? { result: "diverged", tick: difference.tick } : { result: "passes" };
}

/** Plays a failure's inputs straight through on another build. It needs no platform API, so it runs in the Worker too. */
export async function retryFailure(options: RetryOptions): Promise<Retry> {
  const { stream, other, failure } = options;
  requireInputs(stream, "replay it on another build");
  if (failure.kind === "invariant" && !other.info.description.invariants.includes(failure.system))
    return { result: "invariant-removed" };
  try {
    return await replayOnOther(options);
  } catch (error) {
    const cannotStart =
      error instanceof TickreelError && ["schema-mismatch", "game-fault"].includes(error.code);
    if (!cannotStart) throw error;
    return { result: "unplayable", message: error.message };
  }
}

/** Why a replay that did not fail is no proof of a fix, and the tick at which it left the example. */
export function doubtOf(retry: Exclude<Retry, { result: "fails" | "passes" }>): {
  reason: string;
  tick: number | null;
} {
  if (retry.result === "unplayable") return { reason: retry.message, tick: null };
  if (retry.result === "invariant-removed") return { reason: "its invariant was removed", tick: null };
  const { tick } = retry;
  return {
    reason: `play parts from the example at tick ${tick}, so its inputs may no longer get there`,
    tick,
  };
}
