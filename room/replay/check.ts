/* Plays a session's inputs on any code, and reports the faults and broken invariants that they bring. */

import type { Failure } from "../abi/entry.ts";
import { joinLines } from "../one-line.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { requireInputs, startWarnings, tickRateWarnings, untriedWarnings } from "./other-code.ts";
import { Playback } from "./playback.ts";
import { firstStart, type Start, startAt } from "./start.ts";
import { failureLines } from "./wording.ts";

/** An `onInput` that throws may do so on every tick, so a result lists no more than this. */
export const MAX_FAILURES = 100;

export interface InvariantCheck {
  session: string;
  ok: boolean;
  failures: Failure[];
  message: string;
  /** Whatever was not put to the test. */
  warnings: string[];
}

/** An invariant that is newer than a keyframe may be broken by the keyframe itself, as after a live reload. */
function inheritedWarnings({ keyframe, seed }: Start, failures: Failure[]): string[] {
  if (seed !== undefined) return [];
  return failures
    .filter(({ kind, tick }) => kind === "invariant" && tick === keyframe.tick + 1)
    .map(
      ({ system }) =>
        `Invariant ${system} breaks in the first tick. If the state at tick ${keyframe.tick} already breaks it, no fix can pass; start earlier.`,
    );
}

/** Plays a session's inputs straight through on any code, and reports only its faults and broken invariants. */
export async function checkInvariants(stream: Stream, sandbox: Sandbox): Promise<InvariantCheck> {
  requireInputs(stream, "check invariants");
  const first = await firstStart(stream);
  const playback = new Playback(stream, sandbox, { straight: true });
  const failures: Failure[] = [];
  try {
    for await (const { outcome } of playback.play()) {
      failures.push(...(outcome?.failures.slice(0, MAX_FAILURES - failures.length) ?? []));
    }
  } finally {
    await playback.close();
  }

  const { gaps, complete, unreached, unsupported } = playback.fidelity;
  const warnings = gaps.map(
    ({ fromTick, toTick }) => `Ticks ${fromTick} to ${toTick} are missing, and were not played.`,
  );
  if (!complete && gaps.length === 0) warnings.push("The recording lacks its end.");
  warnings.push(...untriedWarnings(failures.length === 0 ? unreached[0]?.fromTick : undefined, unsupported));
  const later = await Promise.all(
    playback.coverage.stretches.slice(1).map((stretch) => startAt(stream, stretch)),
  );
  const { description } = sandbox.info;
  warnings.push(...tickRateWarnings(stream, description));
  for (const start of [first, ...later])
    warnings.push(...startWarnings(start, description), ...inheritedWarnings(start, failures));
  // Such a fault ends the session, so only the last segment can hold one.
  for await (const { cues } of readSegments(stream, { fromTick: stream.index.at(-1)?.endTick })) {
    for (const cue of failures.length === 0 ? cues : []) {
      if (cue.type !== "fault") continue;
      warnings.push(
        `The recorded fault in ${cue.failure.system} was tried only at its own tick, ${cue.tick}.`,
      );
    }
  }

  const message =
    joinLines(failureLines(failures)) || `No fault or broken invariant up to tick ${playback.tick}.`;
  return { session: stream.header.session, ok: failures.length === 0, failures, message, warnings };
}
