/* Lists the mispredictions in one take of what a player saw: its corrections, notices and faults. */

import type { Failure } from "../abi/entry.ts";
import { MAX_TICK } from "../abi/entry.ts";
import type { Notice } from "../abi/predictor.ts";
import type { ExplainedCorrection } from "../picture/rebuilder.ts";
import { type RebuildOptions, rebuildTake, type SeenTake } from "./takes.ts";

/** What went wrong in a player's prediction from one hash to the next. */
export interface Review {
  /** Of the newest frame by then. */
  tick: number;
  /** Whether the hash matches. If not, these are not the client's own findings. */
  matches: boolean;
  corrections: ExplainedCorrection[];
  notices: Notice[];
  /** Each time that predicted code threw. */
  failures: Failure[];
}

/** Runs a take's prediction again, a second or so at a time. What follows its last hash is left out. */
export async function* reviewTake(
  take: SeenTake,
  options: Pick<RebuildOptions, "stream" | "sandbox">,
): AsyncGenerator<Review> {
  let found: Omit<Review, "tick" | "matches"> = { corrections: [], notices: [], failures: [] };
  for await (const step of rebuildTake(take, { ...options, explain: true, picturesFrom: MAX_TICK })) {
    if (step.type === "picture") {
      for (const correction of step.corrections) found.corrections.push(correction);
      found.notices.push(...step.notices);
      if (step.failure) found.failures.push(step.failure);
    } else if (step.type === "hash") {
      yield { tick: step.tick, matches: step.matches, ...found };
      found = { corrections: [], notices: [], failures: [] };
    }
  }
}
