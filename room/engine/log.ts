import { isPlainNumber, spellNumber } from "../exact-json.ts";
import { MAX_FACTS_LENGTH } from "../limits.ts";

const MAX_KIND_LENGTH = 128;

/** An entry's kind, whatever was passed for it. */
export function kindText(kind: unknown): string {
  return typeof kind === "string" ? kind.slice(0, MAX_KIND_LENGTH) : "log";
}

function isPlainLeaf(value: unknown): boolean {
  return isPlainNumber(value) || typeof value === "string" || typeof value === "boolean";
}

function stringifyAnything(facts: unknown): string {
  // Most facts are a few plain values, which are written several times as fast with no replacer.
  const isRecord = facts instanceof Object && Object.getPrototypeOf(facts) === Object.prototype;
  if (isRecord && Object.values(facts).every(isPlainLeaf)) return JSON.stringify(facts);
  const ancestors: unknown[] = [];
  let budget = MAX_FACTS_LENGTH;
  return JSON.stringify(facts, function (this: unknown, _key, value: unknown) {
    // Each value takes a character at least, so the rest would be cut anyway.
    if (budget-- < 0) return null;
    if (typeof value === "number") return spellNumber(value);
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value;
    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(value)) return "[circular]";
    const plain = value instanceof Map || value instanceof Set ? [...value] : value;
    ancestors.push(plain);
    return plain instanceof Error ? String(plain) : plain;
  });
}

/** Facts as JSON text. Long ones become `{ "truncated": true, "text": "…" }`, which SQL can still read. */
export function factsText(facts: unknown): string {
  let text: string;
  try {
    text = stringifyAnything(facts === undefined ? {} : facts) ?? "null";
  } catch {
    return JSON.stringify({ unreadable: true });
  }
  let kept = MAX_FACTS_LENGTH;
  let result = text;
  while (result.length > MAX_FACTS_LENGTH) {
    result = JSON.stringify({ truncated: true, text: `${text.slice(0, kept).replace(/\p{Cs}$/u, "")}…` });
    // Quoting at most doubles a character.
    kept -= Math.ceil((result.length - MAX_FACTS_LENGTH) / 2);
  }
  return result;
}
