/* Reduces a session to the fewest inputs that still bring about its failure. */

import { type Cue, countInputs } from "../abi/cue.ts";
import type { Failure } from "../abi/entry.ts";
import { TickreelError } from "../errors.ts";
import { randomName } from "../names.ts";
import { oneLine } from "../one-line.ts";
import { recordHeadless } from "../recording/headless.ts";
import type { Segment } from "../recording/segment.ts";
import type { Stream } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { findFailureCase, isSameFailure } from "./failure-case.ts";
import { minimize } from "./minimize.ts";
import { requireInputs } from "./other-code.ts";
import { openAt, startedAtOf } from "./start.ts";
import { failureText } from "./wording.ts";

/** With other inputs or code, a failure may come later than it did. It is awaited this much longer, within the session. */
export const LATE_FAILURE_SECONDS = 300;
/** The most play in one call into the sandbox, which takes a call that lasts too long for an endless loop. */
const STRIDE_SECONDS = 120;

export interface ShrinkOptions {
  stream: Stream;
  sandbox: Sandbox;
  /** Take the first failure at or after this tick. */
  fromTick?: number;
  onProgress?(progress: { inputs: number; trials: number }): void;
  /** Awaited whenever inputs were dropped. `record` gives the result so far, for a search that may be interrupted. */
  onBetter?(record: () => Promise<Shrunk>): unknown;
}

export interface Shrunk {
  session: string;
  /** As it happens in the new session, whose last tick is its own. */
  failure: Failure;
  cues: Cue[];
  /** How many inputs led up to the failure in the source. */
  inputsBefore: number;
  trials: number;
  segments: Segment[];
}

/** Finds the fewest inputs that still bring about a session's failure, and records them as a new session. */
export async function shrink(options: ShrinkOptions): Promise<Shrunk> {
  const { stream, sandbox, fromTick = 0, onProgress, onBetter } = options;
  requireInputs(stream, "shrink");
  const { start, cues: recorded, target, earlier, lastTick } = await findFailureCase(stream, fromTick);
  if (recorded.some((cue) => cue.type === "fault" && isSameFailure(cue.failure, target))) {
    const message = `${target.system} does not run in a replay, so its fault cannot be shrunk. ${oneLine(failureText(target))}`;
    throw new TickreelError("no-failure", message);
  }
  const leadUp = recorded.filter(({ tick }) => tick <= target.tick);
  const inputsBefore = countInputs(leadUp);
  let best = { failure: target, cues: leadUp };
  let trials = 0;
  const stride = Math.ceil(STRIDE_SECONDS * stream.header.tickRate);

  async function failureOf(cues: Cue[], toTick: number): Promise<Failure | undefined> {
    const simulation = await openAt(sandbox, start);
    try {
      for (let from = start.keyframe.tick; ; ) {
        const stop = Math.min(toTick, from + stride);
        const due = cues.filter(({ tick }) => tick > from && tick <= stop);
        const { tick, ended, failures } = await simulation.run({
          toTick: stop,
          cues: due,
          stopAtFailure: true,
        });
        from = tick;
        // A failure that the session never had means that the trial found another bug.
        const fresh = failures.find(
          (met) => isSameFailure(met, target) || !earlier.some((old) => isSameFailure(old, met)),
        );
        if (fresh) return isSameFailure(fresh, target) ? fresh : undefined;
        if (ended || tick >= toTick) return undefined;
      }
    } catch (error) {
      // With inputs missing, the game may loop for ever. That is another failure than the one sought.
      if (trials > 1 && error instanceof TickreelError && error.code === "game-stuck") return undefined;
      throw error;
    } finally {
      await simulation.close();
    }
  }

  async function trial(cues: Cue[], toTick: number): Promise<Cue[] | undefined> {
    trials += 1;
    onProgress?.({ inputs: countInputs(best.cues), trials });
    const failure = await failureOf(cues, toTick);
    if (!failure) return undefined;
    best = { failure, cues: cues.filter(({ tick }) => tick <= failure.tick) };
    await onBetter?.(record);
    return best.cues;
  }

  async function record(): Promise<Shrunk> {
    const session = randomName();
    const startedAt = startedAtOf(stream, start.keyframe.tick);
    const beginning = { session, startedAt, build: sandbox.info, seed: start.seed };
    const turn = { toTick: best.failure.tick, cues: best.cues };
    const segments: Segment[] = [];
    for await (const segment of recordHeadless(await openAt(sandbox, start), beginning, turn))
      segments.push(segment);
    return { session, ...best, inputsBefore, trials, segments };
  }

  if (!(await trial(leadUp, target.tick))) {
    const message = `the failure at tick ${target.tick} does not happen again on replay; \`tickreel verify\` says why`;
    throw new TickreelError("no-failure", message);
  }
  // A trial that finds nothing runs to the end, so the longer wait is kept until few cues are left.
  const latestTick = Math.min(
    lastTick,
    target.tick + Math.ceil(LATE_FAILURE_SECONDS * stream.header.tickRate),
  );
  for (const toTick of new Set([target.tick, latestTick]))
    await minimize(best.cues, (cues) => trial(cues, toTick));
  return record();
}
