/* Query results as plain data, the same from either build of DuckDB. */

/** A quoted name, which is passed over, or a type that JavaScript has no exact value for. */
const INEXACT_TYPE =
  /"[^"]*"|'[^']*'|\b(?:DECIMAL\((\d+),\s?\d+\)|(?:DATE|TIME(?:STAMP)?(?:_[MN]?S| WITH TIME ZONE)?|INTERVAL|UUID|BLOB|BIT|BIGNUM|UHUGEINT)(?=[),[]|$))/g;

/** A decimal of up to this many digits survives as a double. */
const DOUBLE_DIGITS = 15;

/** The type to fetch a column as: its own, with dates, blobs, wide decimals and the like as DuckDB's text. */
export function fetchedType(type: string): string {
  return type.replace(INEXACT_TYPE, (match, digits) => {
    if (/^["']/.test(match)) return match;
    return Number(digits) <= DOUBLE_DIGITS ? "DOUBLE" : "VARCHAR";
  });
}

/** A wide decimal's text as a number, if that has the same digits. */
function readDecimal(text: string): number | string {
  return String(Number(text)) === text.replace(/\.0*$|(\.\d*[1-9])0+$/, "$1") ? Number(text) : text;
}

function plain(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== "object" || value === null) return value ?? null;
  // Arrow gives a list of numbers as a typed array.
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value as unknown[], plain);
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return entries.every(([key]) => typeof key !== "object")
    ? Object.fromEntries(entries.map(([key, item]) => [key, plain(item)]))
    : entries.map(plain);
}

/** A cell of a column of this type. An integer is a number wherever that is exact, and a bigint elsewhere. */
export function cellOf(value: unknown, type: string): unknown {
  return typeof value === "string" && type.startsWith("DECIMAL") ? readDecimal(value) : plain(value);
}

/** Roughly the bytes that a cell takes as JSON. */
export function sizeOf(cell: unknown): number {
  if (typeof cell === "string") return cell.length + 2;
  if (typeof cell !== "object" || cell === null) return 8;
  return Object.entries(cell).reduce((sum, [key, item]) => sum + key.length + sizeOf(item), 2);
}
