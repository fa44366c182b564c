import { formatDuration } from "../../room/units.ts";

const SIGNIFICANT_DIGITS = 5;
/** Of one array or object. A whole map in a `json` field would bury the fields around it. */
const MAX_PARTS = 100;

/** Seconds of play, as `1:07.43`. */
export function formatClock(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  return `${formatDuration(Math.floor(hundredths / 100))}.${String(hundredths % 100).padStart(2, "0")}`;
}

/** A field's value, short enough to read as it changes. A hidden one is a dash. */
export function formatValue(value: unknown): string {
  if (value === undefined) return "–";
  if (typeof value === "number") {
    if (Object.is(value, -0)) return "-0";
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(SIGNIFICANT_DIGITS)));
  }
  if (typeof value !== "object" || value === null) return String(value);
  const part = (item: unknown): string =>
    typeof item === "string" ? JSON.stringify(item) : formatValue(item);
  const isList = Array.isArray(value);
  const entries = Object.entries(value);
  const parts = entries
    .slice(0, MAX_PARTS)
    .map(([key, item]) => (isList ? part(item) : `${key}: ${part(item)}`));
  if (entries.length > MAX_PARTS) parts.push(`… ${entries.length - MAX_PARTS} more`);
  return isList ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

/** An error's message as it is written on a page. */
export function sentence(message: string): string {
  const capitalized = message.replace(
    /^[a-z]+(?=[ ,])/,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  return /[.?!…]$/.test(capitalized) ? capitalized : `${capitalized}.`;
}

/** A moment in the reader's own time zone and habits. */
export function formatMoment(ms: number): string {
  const moment = new Date(ms);
  const now = new Date();
  const time = moment.toLocaleTimeString([], { timeStyle: "short" });
  if (moment.toDateString() === now.toDateString()) return `Today ${time}`;
  const year = moment.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return `${moment.toLocaleDateString([], { year, month: "short", day: "numeric" })}, ${time}`;
}
