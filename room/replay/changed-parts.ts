/* Narrows a change in a large value down to the part that differs, since its first characters would look the same. */

import { sameValue } from "../engine/values.ts";
import { MAX_VALUE_LENGTH, valueText } from "./wording.ts";

/** How much equal text is shown before the first character that differs. */
const CONTEXT_LENGTH = 20;

/** One part of a value that differs, with both sides as text. */
export interface ChangedPart {
  /** Such as `[3].hp`. It is empty for the whole value. */
  path: string;
  before: string;
  after: string;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function stepText(container: object, key: string): string {
  if (Array.isArray(container)) return `[${key}]`;
  return /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${valueText(key)}]`;
}

function fits(value: unknown): boolean {
  return value === undefined || valueText(value).length <= MAX_VALUE_LENGTH;
}

function partAt(path: string, before: unknown, after: unknown): ChangedPart {
  if (typeof before === "string" && typeof after === "string" && !(fits(before) && fits(after))) {
    let equal = 0;
    while (equal < before.length && before[equal] === after[equal]) equal += 1;
    const from = Math.max(0, equal - CONTEXT_LENGTH);
    const tail = (text: string): string => (from > 0 ? "…" : "") + valueText(text.slice(from));
    return { path, before: tail(before), after: tail(after) };
  }
  const text = (value: unknown): string => (value === undefined ? "nothing" : valueText(value));
  return { path, before: text(before), after: text(after) };
}

function* partsUnder(path: string, before: unknown, after: unknown): Generator<ChangedPart> {
  if (!isContainer(before) || !isContainer(after) || Array.isArray(before) !== Array.isArray(after)) {
    if (!sameValue(before, after)) yield partAt(path, before, after);
    return;
  }
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [was, is] = [before, after].map((side) => (Object.hasOwn(side, key) ? side[key] : undefined));
    yield* partsUnder(path + stepText(before, key), was, is);
  }
}

/** The first part that differs, and how many others do. Values that fit in a sentence are given whole. */
export function firstChangedPart(before: unknown, after: unknown): ChangedPart & { others: number } {
  const [first, ...rest] = fits(before) && fits(after) ? [] : partsUnder("", before, after);
  return { ...(first ?? partAt("", before, after)), others: rest.length };
}
