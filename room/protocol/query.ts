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
/** A query string turns the "+" of an offset into a space. */
const ISO_MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+ -]\d\d:\d\d)?)?$/;
/** What completes a time that is left out, or has no seconds, at each end of a period. */
const TIME_OF_DAY = { since: "00:00:00.000", until: "23:59:59.999" };
/** Not a year or a date with no dashes, which would silently mean 1970. */
const MILLISECONDS = /^(?!20\d\d(\d{4})?$)\d+$/;

/** A time such as `12h` or `7d`, in milliseconds. NaN for anything else. */
export function readDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  return Number(amount) * (MS_BY_UNIT[unit] ?? Number.NaN);
}

/** How a date is read. */
interface MomentRules {
  /** `until` takes in the whole of the day or minute that is named. */
  edge: keyof typeof TIME_OF_DAY;
  /** Reads a time with no offset in this machine's zone, as a terminal or a page shows times, and not in UTC. */
  local?: boolean;
}

/** A moment in milliseconds since 1970, from that number, an ISO date, or an age such as `7d`. NaN for anything else. */
function readMoment(value: string | number, { edge, local }: MomentRules): number {
  if (typeof value === "number" || MILLISECONDS.test(value)) return Number(value);
  const age = readDuration(value);
  if (!Number.isNaN(age)) return Date.now() - age;
  const [, date, given = "", offset = local ? "" : "Z"] = ISO_MOMENT.exec(value) ?? [];
  const time = given.length > "00:00".length ? given : given + TIME_OF_DAY[edge].slice(given.length);
  // `Date.parse` would take 30 February.
  return z.iso.date().safeParse(date).success
    ? Date.parse(`${date}T${time}${offset.replace(" ", "+")}`)
    : Number.NaN;
}

/** One end of a period, as milliseconds since 1970. */
export function momentSchema(rules: MomentRules): z.ZodType<number, string | number> {
  return (
    z
      .union([z.string(), z.number()])
      // Whole and not negative, so that it can be passed on in a query string.
      .transform((value) => Math.max(0, Math.round(readMoment(value, rules))))
      .pipe(z.number("expected an ISO date, milliseconds since 1970, or an age such as 12h or 7d"))
  );
}
