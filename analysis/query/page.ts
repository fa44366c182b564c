import { TickreelError } from "../../room/errors.ts";
import { toPlainJson } from "../../room/exact-json.ts";

/** The most items in one answer. */
export const MAX_PAGE_ITEMS = 1000;
/** The most characters of those items as JSON text, which is about what a coding agent takes from one tool call. */
export const MAX_PAGE_LENGTH = 60_000;

/** The most characters of one string or JSON value, unless it is asked for by name. */
export const MAX_VALUE_LENGTH = 20_000;
const CLIPPED_LENGTH = 200;

/** Where an item stands in its list: integers, compared from the left. */
export type Position = readonly number[];

export interface Paging {
  cursor?: string;
  limit?: number;
}

export interface Page<Item> {
  items: Item[];
  /** Where the next page starts, if there is one. */
  cursor: string | null;
}

export function comparePositions(a: Position, b: Position): number {
  const index = a.findIndex((part, at) => part !== b[at]);
  return (a[index] ?? 0) - (b[index] ?? 0);
}

/** The position that a page starts from. */
export function readCursor(cursor: string | undefined): Position {
  if (!cursor) return [Number.NEGATIVE_INFINITY];
  if (/^-?\d{1,10}(:-?\d{1,10})*$/.test(cursor)) return cursor.split(":").map(Number);
  throw new TickreelError(
    "invalid-request",
    `${JSON.stringify(cursor)} is not a cursor; pass the one that the previous answer gave, or none`,
  );
}

/** One page of items that come in order. It reads no more of them than it needs. `scale` multiplies its bounds. */
export async function takePage<Item>(
  items: AsyncIterable<[Position, Item]> | Iterable<[Position, Item]>,
  { cursor, limit = Number.POSITIVE_INFINITY }: Paging,
  scale = 1,
): Promise<Page<Item>> {
  const start = readCursor(cursor);
  const page: Item[] = [];
  let length = 0;
  for await (const [position, item] of items) {
    if (comparePositions(position, start) < 0) continue;
    length += JSON.stringify(toPlainJson(item)).length + 1;
    const full = page.length >= Math.min(limit, scale * MAX_PAGE_ITEMS) || length > scale * MAX_PAGE_LENGTH;
    if (full && page.length > 0) return { items: page, cursor: position.join(":") };
    page.push(item);
  }
  return { items: page, cursor: null };
}

/** A value, or its beginning where it would take up most of a page by itself. */
export function clip(value: unknown): unknown {
  if (typeof value !== "object" && typeof value !== "string") return value;
  const text = typeof value === "string" ? value : JSON.stringify(toPlainJson(value));
  if (text.length <= MAX_VALUE_LENGTH) return value;
  return { truncated: true, length: text.length, text: `${text.slice(0, CLIPPED_LENGTH)}…` };
}
