import type { FieldDescription, FieldType } from "../abi/description.ts";
import { stringifyExact } from "../exact-json.ts";
import { MAX_JSON_DEPTH } from "../limits.ts";
import { axesOf } from "./schema.ts";

/** A value that does not fit its field. */
export class Misfit extends TypeError {}

const EXPECTED: Record<FieldType, string> = {
  number: "a number",
  int: "a 32-bit integer",
  bigint: "a 64-bit bigint",
  boolean: "true or false",
  string: "a string",
  vec2: "{ x, y }",
  vec3: "{ x, y, z }",
  json: "plain data",
};

/** A value as a message names it: short, and safe for anything a game or a client can pass. */
export function showValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return "an array";
  return isPlainObject(value) ? "an object" : `an instance of ${value.constructor?.name || "a class"}`;
}

function misfit(label: string, expected: string, value: unknown): Misfit {
  return new Misfit(`${label} must be ${expected}, but got ${showValue(value)}`);
}

export function tooDeep(label: string): Misfit {
  return new Misfit(`${label} is nested over ${MAX_JSON_DEPTH} levels deep, or contains itself`);
}

export function tooLong(label: string, maxLength: number, length: number): Misfit {
  return new Misfit(`${label} may hold ${maxLength} characters, but got ${length}`);
}

function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  // Not compared with Object.prototype, since the value may come from another realm.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isJsonPrimitive(value: unknown): value is string | number | boolean | null {
  return (
    typeof value === "number" || typeof value === "string" || typeof value === "boolean" || value === null
  );
}

/** Throws unless `value` is an array or a plain object that may be inside `depth` others. */
export function requireJsonContainer(value: unknown, label: string, depth: number): asserts value is object {
  if (typeof value !== "object" || value === null || !(Array.isArray(value) || isPlainObject(value))) {
    throw misfit(label, EXPECTED.json, value);
  }
  if (depth >= MAX_JSON_DEPTH) throw tooDeep(label);
}

/** A deep copy of plain data. A property that is undefined is absent, as it is in JSON. */
function copyJson(value: unknown, label: string, depth = 0): unknown {
  if (isJsonPrimitive(value)) return value;
  requireJsonContainer(value, label, depth);
  if (Array.isArray(value)) return Array.from(value, (item) => copyJson(item, label, depth + 1));
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, copyJson(item, label, depth + 1)]));
}

function copyVector(axes: readonly string[], value: object, label: string): Record<string, number> {
  const copy: Record<string, number> = {};
  for (const axis of axes) {
    const component: unknown = Reflect.get(value, axis);
    if (typeof component !== "number") throw misfit(`${label}.${axis}`, EXPECTED.number, component);
    copy[axis] = component;
  }
  return copy;
}

/** A copy of `value` if it has this type. Nothing is coerced. */
export function copyAs(type: FieldType, value: unknown, label: string): unknown {
  switch (type) {
    case "int":
      // An integer has no -0.
      if (typeof value === "number" && (value | 0) === value) return value | 0;
      break;
    case "bigint":
      if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
      break;
    case "vec2":
    case "vec3":
      if (typeof value === "object" && value !== null) return copyVector(axesOf(type) ?? [], value, label);
      break;
    case "json":
      return copyJson(value, label);
    default:
      if (typeof value === type) return value;
  }
  throw misfit(label, EXPECTED[type], value);
}

/** Checks `min`, `max` and `maxLength`, for a value that has the field's type. NaN is within no bounds. */
export function checkBounds(
  { type, min, max, maxLength }: FieldDescription,
  value: unknown,
  label: string,
): void {
  if (maxLength !== undefined) {
    const { length } = type === "string" ? String(value) : stringifyExact(value);
    if (length > maxLength) throw tooLong(label, maxLength, length);
  }
  if (min === undefined && max === undefined) return;
  // Only numbers, ints, bigints and vectors take these bounds.
  const amounts = (typeof value === "object" ? Object.values(value ?? {}) : [value]) as (number | bigint)[];
  for (const amount of amounts) {
    if (min !== undefined && !(amount >= min)) throw misfit(label, `at least ${min}`, amount);
    if (max !== undefined && !(amount <= max)) throw misfit(label, `at most ${max}`, amount);
  }
}

/** A copy of `value` if it fits the field. */
export function fit(field: FieldDescription, value: unknown, label: string): unknown {
  const copy = copyAs(field.type, value, label);
  checkBounds(field, copy, label);
  return copy;
}

/** Whether two values of one field are the same. NaN equals NaN, and -0 differs from 0. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object") return Object.is(a, b);
  return stringifyExact(a) === stringifyExact(b);
}
