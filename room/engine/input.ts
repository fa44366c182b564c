import type { Input } from "../abi/cue.ts";
import type { Description, FieldDescriptions, FieldType } from "../abi/description.ts";
import type { FieldValues } from "../abi/seed.ts";
import { TickreelError } from "../errors.ts";
import { readSpelledNumber } from "../exact-json.ts";
import { axesOf } from "./schema.ts";
import { fit, Misfit, showValue } from "./values.ts";

/** Inputs arrive as JSON, so they may be spelled as answers are: "NaN", "123" for a bigint, [1, 2] for a vector. */
function readSpelling(type: FieldType, value: unknown): unknown {
  if (type === "number") return typeof value === "string" ? (readSpelledNumber(value) ?? value) : value;
  if (type === "bigint") {
    if (typeof value === "string" && /^-?\d{1,19}$/.test(value)) return BigInt(value);
    return typeof value === "number" && Number.isSafeInteger(value) ? BigInt(value) : value;
  }
  const axes = axesOf(type);
  if (!axes || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value) && value.length !== axes.length) return value;
  return Object.fromEntries(
    axes.map((axis, index) => [
      axis,
      readSpelling("number", Reflect.get(value, Array.isArray(value) ? index : axis)),
    ]),
  );
}

function refuse(message: string): never {
  throw new TickreelError("invalid-input", message);
}

/** A copy of an input with every field that its type declares, or an `invalid-input` error. */
export function readInput({ inputs }: Pick<Description, "inputs">, sent: unknown): Input {
  if (typeof sent !== "object" || sent === null || Array.isArray(sent)) {
    refuse(`an input is an object with a type, but got ${showValue(sent)}`);
  }
  const type: unknown = Reflect.get(sent, "type");
  const fields = typeof type === "string" && Object.hasOwn(inputs, type) ? inputs[type] : undefined;
  if (typeof type !== "string" || !fields) {
    refuse(
      `${showValue(type)} is not an input type; the game has ${Object.keys(inputs).join(", ") || "none"}`,
    );
  }
  try {
    const { type: _type, ...given } = Object(sent);
    return { type, ...readFields(fields, given, type, `input ${type}`) };
  } catch (error) {
    if (error instanceof Misfit) refuse(error.message);
    throw error;
  }
}

/**
 * Checks values that came from outside against their fields, and gives a copy with every field, in declared order.
 * It throws a `Misfit`, which calls a value `label.name` and the whole `subject`.
 */
export function readFields(
  fields: FieldDescriptions,
  sent: unknown,
  label: string,
  subject = label,
): FieldValues {
  if (typeof sent !== "object" || sent === null || Array.isArray(sent)) {
    throw new Misfit(`${subject} must be an object, but got ${showValue(sent)}`);
  }
  for (const name of Object.keys(sent)) {
    if (Object.hasOwn(fields, name)) continue;
    throw new Misfit(
      `${subject} has no field ${showValue(name)}; it has ${Object.keys(fields).join(", ") || "none"}`,
    );
  }
  const values: FieldValues = {};
  for (const [name, field] of Object.entries(fields)) {
    const value: unknown = Object.hasOwn(sent, name) ? Reflect.get(sent, name) : undefined;
    const given = value === undefined ? field.default : readSpelling(field.type, value);
    values[name] = fit(field, given, `${label}.${name}`);
  }
  return values;
}

/** The same for a request, such as a room's `options` or a test's `saved`. It throws `invalid-request`. */
export function readRequestFields(
  fields: FieldDescriptions | undefined,
  sent: unknown,
  label: string,
): FieldValues {
  try {
    return readFields(fields ?? {}, sent, label);
  } catch (cause) {
    if (cause instanceof Misfit) throw new TickreelError("invalid-request", cause.message, { cause });
    throw cause;
  }
}
