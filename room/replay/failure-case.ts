/* Finds the failure that `shrink` is to reproduce, and the cues that lead to it. */

import type { Cue } from "../abi/cue.ts";
import type { Failure } from "../abi/entry.ts";
import { TickreelError } from "../errors.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import type { Start } from "./start.ts";

/** A failure, with an unbroken run of cues that leads to it. */
interface FailureCase {
  start: Start;
  cues: Cue[];
  target: Failure;
  /** The failures that came before it. */
  earlier: Failure[];
  lastTick: number;
}

/** Whether two failures of one build are at the same place. Messages are not compared, since they hold values and ids that change as inputs go. */
export function isSameFailure(a: Failure, b: Failure): boolean {
  if (a.kind !== b.kind || a.system !== b.system || a.file !== b.file || a.line !== b.line) return false;
  return a.line !== null || a.kind === "invariant" || a.message === b.message;
}

/** The first failure at or after a tick. Throws `no-failure` if there is none. */
export async function findFailureCase(stream: Stream, fromTick: number): Promise<FailureCase> {
  let lead: (Omit<FailureCase, "target"> & { target?: Failure }) | undefined;
  let lost: Failure | undefined;
  for await (const { header, keyframe, seed, cues, failures } of readSegments(stream)) {
    if (lead?.lastTick !== header.startTick) {
      if (lead?.target) break;
      lead = keyframe && { start: { keyframe, seed }, cues: [], earlier: [], lastTick: header.startTick };
    }
    lost ??= lead ? undefined : failures.find(({ tick }) => tick >= fromTick);
    if (!lead) continue;
    lead.lastTick = header.endTick;
    if (lead.target) continue;
    for (const cue of cues) lead.cues.push(cue);
    for (const failure of failures) if (failure.tick < fromTick) lead.earlier.push(failure);
    // What failed in a keyframe's own tick is past, and does not happen again.
    const firstTick = lead.start.seed === undefined ? lead.start.keyframe.tick + 1 : 0;
    lead.target = failures.find(({ tick }) => tick >= Math.max(fromTick, firstTick));
  }
  if (lead?.target) return { ...lead, target: lead.target };
  const { session } = stream.header;
  if (lost) {
    throw new TickreelError(
      "out-of-range",
      `the failure at tick ${lost.tick} is in a gap of session ${session}`,
    );
  }
  const where = fromTick > 0 ? ` at or after tick ${fromTick}` : "";
  throw new TickreelError(
    "no-failure",
    `session ${session} has no fault or broken invariant${where}, so there is nothing to shrink; state what looks wrong as an invariant, and pass that code with --with`,
  );
}
