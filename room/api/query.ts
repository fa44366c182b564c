import { z } from "zod";

/** A number, or its text in a query string. Unlike `z.coerce`, this does not read "" or null as 0. */
export function numeric<S extends z.ZodType<number>>(schema: S): z.ZodPreprocess<S> {
  const read = (value: unknown): unknown =>
    typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return z.preprocess(read, schema);
}

/** A boolean, or its text in a query string, where a bare `?name` means true. */
export const switchSchema = z.union(
  [z.boolean(), z.stringbool({ truthy: ["true", "1", ""], falsy: ["false", "0"] })],
  "expected true or false",
);

const MS_BY_UNIT: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
const isoSchema = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

/** A moment in milliseconds since 1970, from that number, an ISO date, or an age such as `7d`. NaN for anything else. */
export function readMoment(value: string | number): number {
  if (typeof value === "number") return value;
  if (/^\d+$/.test(value)) return Number(value);
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(value) ?? [];
  if (amount) return Date.now() - Number(amount) * (MS_BY_UNIT[unit] ?? Number.NaN);
  // A query string turns the "+" of an offset into a space. A time with no offset is in UTC.
  const text = value.replace(/ (?=\d\d:\d\d$)/, "+").replace(/T[\d:.]+$/, "$&Z");
  return isoSchema.safeParse(text.replace(/T\d\d:\d\d(?=[Z+-])/, "$&:00")).success
    ? Date.parse(text)
    : Number.NaN;
}

export const momentSchema = z
  .union([z.string(), z.number()])
  .transform(readMoment)
  .pipe(z.number("expected an ISO date, milliseconds since 1970, or an age such as 12h or 7d"));
