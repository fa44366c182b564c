import type { Input } from "../abi/cue.ts";
import type { Description, FieldType } from "../abi/description.ts";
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
  for (const name of Object.keys(sent)) {
    if (name === "type" || Object.hasOwn(fields, name)) continue;
    refuse(
      `input ${type} has no field ${showValue(name)}; it has ${Object.keys(fields).join(", ") || "none"}`,
    );
  }
  const input: Input = { type };
  try {
    for (const [name, field] of Object.entries(fields)) {
      const value: unknown = Object.hasOwn(sent, name) ? Reflect.get(sent, name) : undefined;
      const given = value === undefined ? field.default : readSpelling(field.type, value);
      input[name] = fit(field, given, `${type}.${name}`);
    }
  } catch (error) {
    if (error instanceof Misfit) refuse(error.message);
    throw error;
  }
  return input;
}
