import { axesOf } from "../../room/engine/schema.ts";
import { showValue } from "../../room/engine/values.ts";
import { TickreelError } from "../../room/errors.ts";
import { readSpelledNumber, toPlainJson } from "../../room/exact-json.ts";
import type { Cell, FieldRef } from "../../room/replay/field-ref.ts";
import { withSortedKeys } from "../../room/sorted-keys.ts";

export const OPERATORS = ["<", "<=", "=", "!=", ">=", ">"] as const;

export type Operator = (typeof OPERATORS)[number];

type Ordered = NonNullable<Cell>;

/** NaN is neither above nor below anything, but equals NaN, so that it can be searched for. */
function equal(a: Cell, b: Cell): boolean {
  return Object.is(a, b) || (a !== null && b !== null && a <= b && a >= b);
}

const ORDERS: Record<Exclude<Operator, "=" | "!=">, (a: Ordered, b: Ordered) => boolean> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  ">": (a, b) => a > b,
};

/** A number, or its text, which may be "NaN", "-Infinity" or a bigint's digits. */
function readNumber(value: unknown): number | bigint | undefined {
  if (typeof value === "number") return value;
  if (typeof value !== "string" || value.trim() === "") return undefined;
  if (/^-?\d{1,20}$/.test(value)) return BigInt(value);
  return Number.isNaN(Number(value)) ? readSpelledNumber(value) : Number(value);
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
function sortedJson(text: Cell): string {
  return JSON.stringify(JSON.parse(String(text), withSortedKeys));
}

function readCell({ type, field }: FieldRef, value: unknown): Cell | undefined {
  if (type === "json") return sortedJson(JSON.stringify(toPlainJson(value)));
  if (type === "boolean") return [true, false].find((truth) => value === truth || value === String(truth));
  if (type !== "string") return readNumber(value);
  return typeof value === "string" || (value === null && field === "owner") ? value : undefined;
}

/** The test of whether a tag's cell stands in this relation to a value. */
export function conditionOf(tag: FieldRef, op: Operator, value: unknown): (cell: Cell) => boolean {
  const refuse = (problem: string): never => {
    throw new TickreelError("invalid-request", `${tag.field} is of the type ${tag.type}, ${problem}`);
  };
  if (axesOf(tag.type)) refuse(`so name one component: ${tag.columns.join(", ")}`);
  const wanted = readCell(tag, value);
  if (wanted === undefined) return refuse(`which cannot be compared with ${showValue(value)}`);
  if (op === "=" || op === "!=") {
    return (cell) => equal(tag.type === "json" ? sortedJson(cell) : cell, wanted) === (op === "=");
  }
  if (tag.type === "json") refuse("which has no order; use = or !=");
  return (cell) => cell !== null && wanted !== null && ORDERS[op](cell, wanted);
}
