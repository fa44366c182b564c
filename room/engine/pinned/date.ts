import { refused } from "./refuse.ts";

const PARTS = ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"];
const ISO_DATE = /^(?:\d{4}|[+-]\d{6})(?:-\d\d){0,2}(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(Z|[+-]\d\d:\d\d)?$/;

/** Only ISO 8601 is read alike everywhere. A time with no offset is in UTC. */
function parse(text: string): number {
  const match = ISO_DATE.exec(text);
  if (!match)
    refused(`the date "${text}"`, 'engines agree only on ISO dates, such as "2030-01-31T12:00:00Z"')();
  return Date.parse(match?.[1] && !match[2] ? `${text}Z` : text);
}

function toDateString(this: Date): string {
  if (Number.isNaN(this.getTime())) return "Invalid Date";
  const [weekday, day, month, year] = this.toUTCString().split(/,? /);
  return `${weekday} ${month} ${day} ${year}`;
}

function toTimeString(this: Date): string {
  if (Number.isNaN(this.getTime())) return "Invalid Date";
  return `${this.toUTCString().split(" ")[4]} GMT+0000 (Coordinated Universal Time)`;
}

function toText(this: Date): string {
  return Number.isNaN(this.getTime())
    ? "Invalid Date"
    : `${toDateString.call(this)} ${toTimeString.call(this)}`;
}

/** Each method that would read the host's time zone or locale. */
function methodsInUtc(): PropertyDescriptorMap {
  const local = PARTS.flatMap((part) =>
    ["get", "set"].map((verb) => [verb + part, `${verb}UTC${part}`] as const),
  );
  const advice = "its text differs between engines; use toISOString, or format dates in the view";
  const methods = {
    ...Object.fromEntries(local.map(([name, utc]) => [name, Reflect.get(Date.prototype, utc)])),
    ...Object.fromEntries(
      ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"].map((name) => [
        name,
        refused(`A date's ${name}`, advice),
      ]),
    ),
    getYear: refused("getYear", "use getFullYear"),
    setYear: refused("setYear", "use setFullYear"),
    getTimezoneOffset: (): number => 0,
    toDateString,
    toTimeString,
    toString: toText,
  };
  const described = Object.entries(methods).map(([name, value]) => [
    name,
    { value, writable: true, configurable: true },
  ]);
  return Object.fromEntries(described);
}

const IN_UTC = methodsInUtc();

/** A `Date` whose clock is the simulation's, and whose time zone is UTC. */
export function pinnedDate(milliseconds: () => number): unknown {
  const now = (): number => Math.floor(milliseconds());

  function timeOf(args: unknown[]): unknown {
    if (args.length === 0) return now();
    if (args.length > 1) return Reflect.apply(Date.UTC, null, args);
    return typeof args[0] === "string" ? parse(args[0]) : args[0];
  }

  function PinnedDate(...args: unknown[]): Date | string {
    return new.target ? Reflect.construct(Date, [timeOf(args)], new.target) : toText.call(new Date(now()));
  }

  const prototype = Object.create(Date.prototype, { ...IN_UTC, constructor: { value: PinnedDate } });
  // Messages name a value's class, and a build is minified.
  Object.defineProperty(PinnedDate, "name", { value: "Date" });
  return Object.assign(PinnedDate, { prototype, now, parse, UTC: Date.UTC });
}
