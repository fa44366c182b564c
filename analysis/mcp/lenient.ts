import { z } from "zod";

function parseJson(text: string): unknown[] {
  try {
    return [JSON.parse(text) ?? undefined];
  } catch {
    return [];
  }
}

/** What a model may have meant by an argument, the likeliest first. `undefined` leaves it out. */
function readingsOf(value: unknown): unknown[] {
  if (value === null || value === "") return [undefined, value];
  if (typeof value === "number") return [value, String(value)];
  if (typeof value !== "string") return [value];
  return [value, ...parseJson(value), ...parseJson(value.toLowerCase()), [value]];
}

/**
 * A tool's schema that also takes arguments as models write them: `null` or `""` for one that is left out,
 * `"12"`, `"true"` or `'["x"]'` for that JSON, `12` for text, and one item for a list.
 * An argument that fits in no reading is refused as it was sent. The schema that clients see is unchanged.
 */
export function lenient<Input extends z.ZodObject>(input: Input): z.ZodPreprocess<Input> {
  const schemas = new Map<string, z.ZodType>(Object.entries(input.shape));
  const read = ([name, value]: [string, unknown]): [string, unknown] => {
    const fitting = readingsOf(value).filter((reading) => schemas.get(name)?.safeParse(reading).success);
    return [name, fitting.length > 0 ? fitting[0] : value];
  };
  return z.preprocess((args) => Object.fromEntries(Object.entries(Object(args)).map(read)), input);
}
