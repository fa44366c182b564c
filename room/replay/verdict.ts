/* The answer of `verify`: its causes, and the sentences and advice for each. */

import { firstChangedPart } from "./changed-parts.ts";
import type { Difference } from "./difference.ts";
import { codeText, subjectText } from "./wording.ts";

/** Why a session does not replay as it was played, in the order that `verify` tests. */
export type Cause = "damaged" | "nondeterministic" | "incomplete-state" | "code-changed";

export interface Verdict {
  session: string;
  ok: boolean;
  cause: Cause | null;
  first: Difference | null;
  /** What happened and what to change, in plain words. */
  message: string;
  /** The fields that a comparison with other code left out. `message` ends with them too. */
  warnings?: string[];
}

const OUTSIDE_INFLUENCE =
  "Something besides the world and the inputs reaches the game, such as a value on globalThis or a clock or random source that the build does not pin. Use world.random(), world.tick and declared fields instead.";

/** What to do about each cause. */
export const ADVICE = {
  damaged: "If there is another copy, or the session is still on its platform, use that.",
  nondeterministic: OUTSIDE_INFLUENCE,
  unlikeRecording: `Fresh runs agree with each other, so the live values cannot be shown. Either the recording was edited, or the game read something that was different then. ${OUTSIDE_INFLUENCE}`,
  moduleState:
    "The game keeps state that keyframes lack, most likely in a variable in module scope or a closure. Move it into globals, a field or a resource.",
  resourceState: (names: string[]): string =>
    `The game keeps state that keyframes lack. Check that save and load of ${names.join(", ")} keep everything, and move any variable in module scope into globals or a field.`,
  unloadable: "A resource's load must read whatever its save gives.",
  codeChanged:
    "If that is meant, record the session again; `check --invariants` still plays its inputs on this code.",
};

const PARTS: Record<string, string> = {
  ended: "whether the game has ended",
  random: "the state of the random generator",
  saved: "the players' saved data",
  wakeAtMs: "the time that wakeIn set",
  history: "the past that rewind keeps",
  nextId: "the number of entities spawned",
  players: "the list of players",
  phases: "the current phase",
  locked: "whether the room is locked",
  tuned: "a tuned value",
};

/** One sentence on a difference. `runs` name the two runs, such as "in one run" and "in the other". */
export function differenceText(difference: Difference, runs: [expected: string, actual: string]): string {
  const { tick, def, id, field, system, expected, actual } = difference;
  const where =
    system === null ? `At tick ${tick}` : `At tick ${tick}, in ${codeText({ ...difference, system })}`;
  if (def === null || id === null) {
    return `${where}, ${field === null ? "the checksums differ, but did not when repeated" : `${PARTS[field]} differs`}.`;
  }
  const subject = subjectText({ def, id, field });
  if (field !== null) {
    const { path, before, after } = firstChangedPart(expected, actual);
    return `${where}, ${subjectText({ def, id, field: field + path })} is ${before} ${runs[0]}, but ${after} ${runs[1]}.`;
  }
  if (expected !== null && actual !== null)
    return `${where}, ${subject} ${runs[0]} is a ${actual} ${runs[1]}.`;
  return `${where}, ${subject} exists only ${runs[expected === null ? 1 : 0]}.`;
}
