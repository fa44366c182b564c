import { fromBase64, toBase64 } from "@exodus/bytes/base64.js";
import { TickreelError } from "./errors.ts";
import { MAX_JSON_DEPTH } from "./limits.ts";

/*
 * JSON that loses nothing. What JSON lacks is written as a string that starts with "$":
 * "$NaN", "$Infinity", "$-Infinity", "$-0", "$n:<bigint>" and "$b:<base64 bytes>".
 * A real string that starts with "$" gets a second one. Any JSON tool can pass the result on unharmed.
 */

/** Room for the segment or message around the deepest value that a field may hold. */
const MAX_DEPTH = MAX_JSON_DEPTH + 16;

/** The usual spelling of a number that JSON lacks, or the number itself. */
export function spellNumber(value: number): number | string {
  if (!Number.isFinite(value)) return String(value);
  return Object.is(value, -0) ? "-0" : value;
}

/** The number that `spellNumber` wrote as this text, if it is one of those four. */
export function readSpelledNumber(text: string): number | undefined {
  return /^(NaN|-?Infinity|-0)$/.test(text) ? Number(text) : undefined;
}

/** Whether a value is a number that JSON can hold as it is. */
export function isPlainNumber(value: unknown): boolean {
  return typeof value === "number" && Number.isFinite(value) && !Object.is(value, -0);
}

/** Applies `leaf` to everything but arrays, plain objects and the numbers in them that JSON has. Parts with no change are shared, not copied. */
function mapLeaves(value: unknown, leaf: (value: unknown) => unknown, depth: number): unknown {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return leaf(value);
  if (depth > MAX_DEPTH) throw new TickreelError("too-large", `JSON is nested over ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) return mapItems(value, leaf, depth + 1);
  // Any object can be read by key.
  const parts = value as Record<string, unknown>;
  let copy: typeof parts | undefined;
  for (const key of Object.keys(parts)) {
    const part = parts[key];
    const mapped = isPlainNumber(part) ? part : mapLeaves(part, leaf, depth + 1);
    if (Object.is(mapped, part)) continue;
    copy ??= { ...parts };
    copy[key] = mapped;
  }
  return copy ?? value;
}

function mapItems(items: unknown[], leaf: (value: unknown) => unknown, depth: number): unknown[] {
  let copy: unknown[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (isPlainNumber(item)) continue;
    const mapped = mapLeaves(item, leaf, depth);
    if (Object.is(mapped, item)) continue;
    copy ??= [...items];
    copy[index] = mapped;
  }
  return copy ?? items;
}

function packLeaf(value: unknown): unknown {
  if (typeof value === "number") {
    const spelled = spellNumber(value);
    return typeof spelled === "string" ? `$${spelled}` : value;
  }
  if (typeof value === "string") return value.startsWith("$") ? `$${value}` : value;
  if (typeof value === "bigint") return `$n:${value}`;
  return value instanceof Uint8Array ? `$b:${toBase64(value)}` : value;
}

function unpackLeaf(value: unknown): unknown {
  if (typeof value !== "string" || !value.startsWith("$")) return value;
  if (value.startsWith("$n:")) return BigInt(value.slice(3));
  if (value.startsWith("$b:")) return fromBase64(value.slice(3), { padding: true });
  return value.startsWith("$$") ? value.slice(1) : (readSpelledNumber(value.slice(1)) ?? value);
}

/** Plain data as values that `JSON.stringify` keeps exactly. */
export function pack(value: unknown): unknown {
  return mapLeaves(value, packLeaf, 0);
}

/** `pack`, with what `lift` gives in the place of each typed array other than bytes, in the order of the text. */
export function packLifting(value: unknown, lift: (view: ArrayBufferView) => string): unknown {
  const isLifted = (leaf: unknown): leaf is ArrayBufferView =>
    ArrayBuffer.isView(leaf) && !(leaf instanceof Uint8Array);
  return mapLeaves(
    value,
    (leaf) => (typeof leaf === "object" && isLifted(leaf) ? lift(leaf) : packLeaf(leaf)),
    0,
  );
}

/** The reverse of `pack`, for what `JSON.parse` gave. */
export function unpack(value: unknown): unknown {
  return mapLeaves(value, unpackLeaf, 0);
}

export function stringifyExact(value: unknown): string {
  return JSON.stringify(pack(value));
}

/** The size of a value as exact JSON in UTF-8. */
export function exactBytes(value: unknown): number {
  return new TextEncoder().encode(stringifyExact(value)).length;
}

export function parseExact(text: string): unknown {
  return unpack(JSON.parse(text));
}

/** Data as JSON answers write it, for people and SQL: `"NaN"`, `"-0"`, and bigints as decimal strings. */
export function toPlainJson(value: unknown): unknown {
  const spell = (leaf: unknown): unknown => {
    if (typeof leaf === "number") return spellNumber(leaf);
    return typeof leaf === "bigint" ? String(leaf) : leaf;
  };
  return mapLeaves(value, spell, 0);
}
