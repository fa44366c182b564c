import { type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import { KB } from "../../room/limits.ts";
import type { Env } from "../env.ts";

export type Database = DrizzleD1Database;

/** One step of a batch, which is D1's only transaction. */
export type Statement = BatchItem<"sqlite">;

/** An instance remembers its tables' column names, which are slow to work out for each query. */
const instances = new WeakMap<D1Database, Database>();

export function database({ DB }: Env): Database {
  const db = instances.get(DB) ?? drizzle(DB);
  instances.set(DB, db);
  return db;
}

/** Runs any number of statements as one transaction. */
export async function runBatch(env: Env, [first, ...others]: Statement[]): Promise<void> {
  if (first) await database(env).batch([first, ...others]);
}

/** Characters of JSON in one parameter. D1 takes values of 2 MB, and a character may be three bytes. */
const MAX_CHUNK_LENGTH = 600 * KB;

export type Row = (string | number | null)[];

/** The distinct rows, in groups that each fit in one parameter. */
export function inChunks(rows: Row[]): Row[][] {
  const chunks: Row[][] = [];
  let length = Number.POSITIVE_INFINITY;
  for (const [json, row] of new Map(rows.map((each) => [JSON.stringify(each), each]))) {
    length += json.length;
    if (length > MAX_CHUNK_LENGTH) {
      chunks.push([]);
      length = json.length;
    }
    chunks.at(-1)?.push(row);
  }
  return chunks;
}

/** Values as a table with a `value` column. It takes one of the 100 parameters that D1 allows; see `inChunks` for its size. */
export function jsonRows(values: unknown[]): SQL {
  return sql`json_each(${JSON.stringify(values)})`;
}

/** The right side of an `IN`, for any number of values. */
export function anyOf(values: (string | number)[]): SQL {
  return sql`(select value from ${jsonRows(values)})`;
}
