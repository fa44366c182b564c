import type { Input } from "../abi/cue.ts";
import type { Description, FieldDescription, FieldDescriptions, FieldType } from "../abi/description.ts";
import type { FieldValues } from "../abi/seed.ts";
import { type ErrorCode, TickreelError } from "../errors.ts";
import { readSpelledNumber } from "../exact-json.ts";
import { type JsonPath, pathText } from "./json/patch.ts";
import { axesOf } from "./schema.ts";
import { fit, Misfit, showValue } from "./values.ts";

/** Reads the spellings that plain JSON needs: "NaN", "123" for a bigint, [1, 2] for a vector. */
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

/** A copy of what was sent for a field, or of its default. It throws a `Misfit`. */
function readField(field: FieldDescription, value: unknown, label: string, name: string): unknown {
  // Most of a session's inputs are numbers that fit, and a replay reads them all.
  if (field.type === "number" && typeof value === "number") {
    if (value >= (field.min ?? value) && value <= (field.max ?? value)) return value;
  }
  return fit(
    field,
    value === undefined ? field.default : readSpelling(field.type, value),
    `${label}.${name}`,
  );
}

/** Adds every field to `values`, in declared order. `sent` may also have the keys that `values` has already. */
function addFields<T extends FieldValues>(
  values: T,
  fields: FieldDescriptions,
  sent: object,
  label: string,
): T {
  for (const name of Object.keys(sent)) {
    if (Object.hasOwn(fields, name) || Object.hasOwn(values, name)) continue;
    const subject = "type" in values ? `input ${label}` : label;
    throw new Misfit(
      `${subject} has no field ${showValue(name)}; it has ${Object.keys(fields).join(", ") || "none"}`,
    );
  }
  // Any object can be read by name, and each name below is a field's.
  const given = sent as FieldValues;
  const read: FieldValues = values;
  for (const name of Object.keys(fields)) {
    const value = Object.hasOwn(given, name) ? given[name] : undefined;
    read[name] = readField(fields[name] as FieldDescription, value, label, name);
  }
  return values;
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
    return addFields({ type }, fields, sent, type);
  } catch (error) {
    if (error instanceof Misfit) refuse(error.message);
    throw error;
  }
}

/** A copy of what `readInput` gave, which shares nothing with it. */
export function copyInput(description: Pick<Description, "inputs">, input: Input): Input {
  for (const name in input) if (typeof input[name] === "object") return readInput(description, input);
  return { ...input };
}

/**
 * Checks values that came from outside against their fields, and gives a copy with every field, in declared order.
 * It throws a `Misfit`, which calls a value `label.name`.
 */
export function readFields(fields: FieldDescriptions, sent: unknown, label: string): FieldValues {
  if (typeof sent !== "object" || sent === null || Array.isArray(sent)) {
    throw new Misfit(`${label} must be an object, but got ${showValue(sent)}`);
  }
  return addFields({}, fields, sent, label);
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

/** The first NaN or infinity in a value that its field does not ask for, and the path to it. */
function findUnasked(
  field: FieldDescription,
  value: unknown,
  initial: unknown,
): { path: JsonPath; number: number } | undefined {
  if (typeof value === "number") {
    const asked =
      Number.isFinite(value) || value === field.min || value === field.max || Object.is(value, initial);
    return asked ? undefined : { path: [], number: value };
  }
  if (typeof value !== "object" || value === null) return undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const found = findUnasked(field, Reflect.get(value, key), Reflect.get(Object(initial), key));
    if (found) return { ...found, path: [key, ...found.path] };
  }
  return undefined;
}

/**
 * Throws `code` if values that a client sent hold NaN or an infinity, which would spread through a game's
 * arithmetic. A field asks for them with `finite: false`, and for one of them by having it as a bound or as its default.
 */
export function requireFinite(
  fields: FieldDescriptions,
  values: Record<string, unknown>,
  label: string,
  code: ErrorCode,
): void {
  for (const [name, field] of Object.entries(fields)) {
    const found = field.finite === false ? undefined : findUnasked(field, values[name], field.default);
    if (!found) continue;
    throw new TickreelError(
      code,
      `${label}.${name}${pathText(found.path)} must be finite, but got ${found.number}; ` +
        "a field takes NaN and the infinities if it is declared with { finite: false }",
    );
  }
}

/**
 * An input from a socket: `readInput`, but with no NaN or infinity that the game did not ask for. The host checks this
 * and not the build, so that it holds for stored builds, and so that recordings with such inputs still replay.
 */
export function readClientInput(description: Pick<Description, "inputs">, sent: unknown): Input {
  const input = readInput(description, sent);
  requireFinite(description.inputs[input.type] ?? {}, input, input.type, "invalid-input");
  return input;
}
