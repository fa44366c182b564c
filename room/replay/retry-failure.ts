/* Replays the recorded example of a failure on another build, to learn whether that build still has the bug. */

import type { Failure } from "../abi/entry.ts";
import { TickreelError } from "../errors.ts";
import { coverageOf, type Stream, stretchAt } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { requireComparable, requireInputs } from "./other-code.ts";
import { findFieldDifference } from "./pinpoint.ts";
import { Playback } from "./playback.ts";
import { LATE_FAILURE_SECONDS } from "./shrink.ts";
import { startAt } from "./start.ts";

/** A fix changes play shortly before the failure. If play changes earlier, the inputs may no longer get there. */
const FIX_LEAD_SECONDS = 10;

export interface RetryOptions {
  stream: Stream;
  /** The build that recorded the session. */
  sandbox: Sandbox;
  /** The build to try. */
  other: Sandbox;
  /** The recorded failure. */
  failure: Pick<Failure, "tick" | "kind" | "system">;
  /** Whether a failure on the other build is the same bug. By default, any of the same kind in the same system is. */
  isSameBug?(failure: Failure): boolean;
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

async function replayOnOther(options: RetryOptions): Promise<Retry> {
  const { stream, sandbox, other, failure, onTick } = options;
  const { isSameBug = ({ kind, system }) => kind === failure.kind && system === failure.system } = options;
  const { session, tickRate } = stream.header;
  const stretch = stretchAt(coverageOf(stream), failure.tick, session);
  const { fromTick } = stretch;
  const toTick = Math.min(stretch.toTick, failure.tick + Math.ceil(LATE_FAILURE_SECONDS * tickRate));
  const playback = new Playback(stream, other, { straight: true });
  let faulted = false;
  try {
    for await (const { tick, outcome } of playback.play({ fromTick, toTick })) {
      const again = outcome?.failures.find(isSameBug);
      if (again) return { result: "fails", failure: again };
      faulted = outcome?.ended === "fault";
      await onTick?.(tick);
    }
  } finally {
    await playback.close();
  }
  // Another fault that ends the game first hides the bug, and is no fix.
  if (faulted && playback.tick <= failure.tick) return { result: "diverged", tick: playback.tick };
  const lastEarlyTick = failure.tick - Math.ceil(FIX_LEAD_SECONDS * tickRate) - 1;
  if (lastEarlyTick < fromTick) return { result: "passes" };
  requireComparable(sandbox.info.description, other.info.description);
  const start = await startAt(stream, stretch);
  const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
  const difference = await findFieldDifference(stream, specs, { fromTick, toTick: lastEarlyTick });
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
