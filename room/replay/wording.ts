/* Values, failures and cues as text, for the messages of every replay tool. */

import type { Cue, Input } from "../abi/cue.ts";
import type { Description } from "../abi/description.ts";
import type { Failure } from "../abi/entry.ts";
import type { Place } from "../abi/simulation.ts";
import { GLOBALS, kindsOf, vectorAsArray } from "../engine/schema.ts";
import { toPlainJson } from "../exact-json.ts";
import type { Fidelity } from "./playback.ts";

export const MAX_VALUE_LENGTH = 120;
const MAX_LISTED_FAILURES = 5;

/** A field's value as commands and tools show it, with a vector as an array. */
export function displayValue(
  description: Description,
  { def, field }: { def: string | null; field: string | null },
  value: unknown,
): unknown {
  const type = def === null || field === null ? undefined : kindsOf(description)[def]?.[field]?.type;
  return vectorAsArray(type, value);
}

/** An input as commands and tools show it, with its vectors as arrays. */
export function displayInput(description: Description, input: Input): Input {
  const fields = description.inputs[input.type] ?? {};
  const values = Object.entries(input).map(([name, value]) => [
    name,
    vectorAsArray(fields[name]?.type, value),
  ]);
  return Object.fromEntries(values);
}

/** A value, short enough for a sentence. */
export function valueText(value: unknown): string {
  const answer = toPlainJson(value);
  const text =
    typeof value === "number" || typeof value === "bigint" ? String(answer) : JSON.stringify(answer);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}

/** Such as "x of hopper 2", "globals.round" or "coin 7". */
export function subjectText({ def, id, field }: { def: string; id: number; field: string | null }): string {
  if (def === GLOBALS) return `${GLOBALS}.${field}`;
  return field === null ? `${def} ${id}` : `${field} of ${def} ${id}`;
}

/** Such as "move (game.ts:41)". */
export function codeText({ system, file, line }: Place & { system: string }): string {
  return file === null ? system : `${system} (${file}:${line})`;
}

/** A failure as one sentence. */
export function failureText(failure: Failure): string {
  const what =
    failure.kind === "fault" ? `a fault in ${codeText(failure)}` : `invariant ${codeText(failure)} broke`;
  return `At tick ${failure.tick}, ${what}: ${failure.message}`;
}

/** A warning, if the replay has diverged from the recording. */
export function driftWarnings({ divergences }: Pick<Fidelity, "divergences">): string[] {
  const [first] = divergences;
  if (!first) return [];
  return [
    `The replay differs from the recording at tick ${first.tick}, so this may not be what was played; \`tickreel verify\` says why.`,
  ];
}

/** The first few failures, a line each. */
export function failureLines(failures: Failure[]): string[] {
  const lines = failures.slice(0, MAX_LISTED_FAILURES).map(failureText);
  return [...lines, ...(failures.length > lines.length ? ["More failures follow."] : [])];
}

/** Such as "ann joins". */
export function cueText(cue: Cue): string {
  if (cue.type === "input") return `${cue.player} sends ${valueText(cue.input)}`;
  if (cue.type === "tune") return `${cue.name} is tuned to ${valueText(cue.value)}`;
  return "player" in cue ? `${cue.player} ${cue.type}s` : cue.type;
}
