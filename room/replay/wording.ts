import type { Description } from "../abi/description.ts";
import type { Failure } from "../abi/entry.ts";
import type { Place } from "../abi/simulation.ts";
import { axesOf, GLOBALS, kindsOf } from "../engine/schema.ts";
import { toAnswer } from "../exact-json.ts";

const MAX_VALUE_LENGTH = 120;

/** A field's value as answers give it: a vector is an array. */
export function asAnswered(
  description: Description,
  { def, field }: { def: string | null; field: string | null },
  value: unknown,
): unknown {
  const type = def === null || field === null ? undefined : kindsOf(description)[def]?.[field]?.type;
  const axes = type && axesOf(type);
  return axes && typeof value === "object" && value !== null
    ? axes.map((axis) => Reflect.get(value, axis))
    : value;
}

/** A value, short enough for a sentence. */
export function valueText(value: unknown): string {
  const answer = toAnswer(value);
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

export function failureText(failure: Failure): string {
  const what =
    failure.kind === "fault" ? `a fault in ${codeText(failure)}` : `invariant ${codeText(failure)} broke`;
  return `At tick ${failure.tick}, ${what}: ${failure.message}`;
}
