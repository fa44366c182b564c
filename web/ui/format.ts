import { formatDuration } from "../../room/units.ts";

/** A long fraction: its first four significant digits, then at least three more. */
const LONG_FRACTION = /(\.0*[1-9]\d{3})\d{3,}/;
/** The most items shown of one array or object. A whole map in a `json` field would bury the fields around it. */
const MAX_PARTS = 100;

/** Seconds of play, as `1:07.43`. */
export function formatClock(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  return `${formatDuration(Math.floor(hundredths / 100))}.${String(hundredths % 100).padStart(2, "0")}`;
}

function format(value: unknown, formatDigits: (digits: string) => string): string {
  if (value === undefined) return "–";
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : formatDigits(String(value));
  if (typeof value !== "object" || value === null) return String(value);
  const part = (item: unknown): string =>
    typeof item === "string" ? JSON.stringify(item) : format(item, formatDigits);
  const isList = Array.isArray(value);
  const entries = Object.entries(value);
  const parts = entries
    .slice(0, MAX_PARTS)
    .map(([key, item]) => (isList ? part(item) : `${key}: ${part(item)}`));
  if (entries.length > MAX_PARTS) parts.push(`… ${entries.length - MAX_PARTS} more`);
  return isList ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

/** A value with all of its numbers' digits. A hidden one is a dash. */
export function formatExact(value: unknown): string {
  return format(value, (digits) => digits);
}

/** A value that is short enough to read as it changes. A long fraction is cut with "…", and nothing is rounded. */
export function formatValue(value: unknown): string {
  return format(value, (digits) => digits.replace(LONG_FRACTION, "$1…"));
}

/** Two values that differ, both short unless they would then read the same. */
export function formatApart(a: unknown, b: unknown): [string, string] {
  const format = formatValue(a) === formatValue(b) ? formatExact : formatValue;
  const text = (value: unknown): string =>
    typeof value === "string" ? JSON.stringify(value) : format(value);
  return [text(a), text(b)];
}

/** What a game passed to `world.end()`, with players by name. `names` is by id. */
export function formatResult(result: unknown, names: Record<string, string>): string {
  const named = (value: unknown): string =>
    (typeof value === "string" && Object.hasOwn(names, value) && names[value]) || formatValue(value);
  if (result === undefined || result === null) return "";
  if (typeof result !== "object" || Array.isArray(result)) return named(result);
  return Object.entries(result)
    .map(([key, value]) => `${key}: ${named(value)}`)
    .join(" · ");
}

/** A log entry's facts in a line, without the braces around them. */
export function formatFacts(facts: string): string {
  try {
    return formatExact(JSON.parse(facts)).replace(/^\{(.*)\}$/s, "$1");
  } catch {
    // Whoever sent the segment wrote something other than JSON.
    return facts;
  }
}

/** A message with a capital letter and a full stop. */
export function sentence(message: string): string {
  const capitalized = message.replace(
    /^[a-z]+(?=[ ,])/,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  return /[.?!…]$/.test(capitalized) ? capitalized : `${capitalized}.`;
}

/** A date and time in the reader's time zone and locale. */
export function formatMoment(ms: number): string {
  const moment = new Date(ms);
  const now = new Date();
  const time = moment.toLocaleTimeString([], { timeStyle: "short" });
  if (moment.toDateString() === now.toDateString()) return `Today ${time}`;
  const year = moment.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return `${moment.toLocaleDateString([], { year, month: "short", day: "numeric" })}, ${time}`;
}
