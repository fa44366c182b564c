import { TickreelError } from "../../room/errors.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { queryError } from "./errors.ts";
import { sqlName, sqlText } from "./text.ts";
import { cellOf, fetchedType, sizeOf } from "./values.ts";

/** The longest query, in characters. */
const MAX_QUERY_LENGTH = 100_000;

/** A connection to DuckDB, in Node or in a browser. */
export interface Database {
  /** Binds a statement without running it. */
  prepare(sql: string): unknown;
  /** A statement's rows, as they are made. */
  rows(sql: string): AsyncIterable<unknown[]>;
}

/** The sessions that a query is over. `since` is in milliseconds since 1970. */
export type SessionChoice = { sources: string[] } | { game: string; since?: number };

export interface ResultLimits {
  maxRows: number;
  maxBytes: number;
}

export interface QueryResult {
  /** No two are alike: a repeated `x` is `x_1`. */
  columns: string[];
  rows: unknown[][];
  /** If rows were left out: which limit the result reached. */
  cut?: string;
}

/** What is run before the first query. Afterwards no extension loads, no file opens, and no setting changes. */
export function confinement(readable: string[] = []): string[] {
  return [
    "SET autoinstall_known_extensions = false",
    "SET autoload_known_extensions = false",
    "SET errors_as_json = true",
    "SET temp_directory = ''",
    `SET allowed_paths = [${readable.map(sqlText).join(", ")}]`,
    "SET enable_external_access = false",
    "SET lock_configuration = true",
  ];
}

/** A query as it was typed or pasted, ready to run. */
export function readQuery(text: string): string {
  const query = text.replace(/^\ufeff/, "");
  if (query.length > MAX_QUERY_LENGTH)
    throw new TickreelError(
      "too-large",
      `a query may have ${counted(MAX_QUERY_LENGTH, "character")} at most`,
    );
  if (query.trim() === "" || query.includes("\0")) throw notOneSelect();
  return query;
}

/** The refusal of anything but one statement that only reads. */
export function notOneSelect(): TickreelError {
  return new TickreelError(
    "invalid-request",
    "a query must be exactly one SELECT statement, since it may only read; a PIVOT must list its values with IN",
  );
}

async function readRows(database: Database, query: string, limits: ResultLimits): Promise<QueryResult> {
  // DuckDB's `query` takes one SELECT and nothing else.
  const source = `query(${sqlText(query)})`;
  const [columns, types]: [string[], string[]] = [[], []];
  try {
    for await (const [name, type] of database.rows(`DESCRIBE FROM ${source}`)) {
      columns.push(String(name));
      types.push(String(type));
    }
  } catch (thrown) {
    // On its own, it fails with a position in the query as it was written.
    await database.prepare(query);
    throw thrown;
  }
  const fetched = types.map((type, index) =>
    fetchedType(type) === type ? `#${index + 1}` : `#${index + 1}::${fetchedType(type)}`,
  );
  const named = fetched.map((column, index) => `${column} AS ${sqlName(String(index))}`);
  const rows: unknown[][] = [];
  const namesSize = sizeOf(columns);
  let bytes = 0;
  for await (const values of database.rows(`SELECT ${named} FROM ${source} LIMIT ${limits.maxRows + 1}`)) {
    if (rows.length === limits.maxRows) return { columns, rows, cut: counted(limits.maxRows, "row") };
    const row = types.map((type, index) => cellOf(values[index], type));
    bytes += namesSize + sizeOf(row);
    if (bytes > limits.maxBytes) return { columns, rows, cut: formatBytes(limits.maxBytes) };
    rows.push(row);
  }
  return { columns, rows };
}

/** Runs one SELECT on a confined database. The caller keeps the time limit. */
export async function runQuery(
  database: Database,
  query: string,
  limits: ResultLimits,
): Promise<QueryResult> {
  try {
    return await readRows(database, query, limits);
  } catch (thrown) {
    const isOther = /Expected a single SELECT|Cannot prepare multiple|No statement to prepare/.test(
      String(thrown),
    );
    throw isOther ? notOneSelect() : queryError(thrown, query);
  }
}

/** Says that a result is not whole, if it is not. */
export function cutWarnings({ cut, rows }: QueryResult): string[] {
  if (cut === undefined) return [];
  return [
    `the result was stopped at its limit of ${cut}, so it has only the first ${counted(rows.length, "row")}`,
  ];
}

/** A result as JSON answers have it, with each row an object. */
export function answerOf(result: QueryResult, warnings: string[]): object {
  const { columns, rows, cut } = result;
  const all = [...warnings, ...cutWarnings(result)];
  return {
    columns,
    rows: rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]]))),
    truncated: cut === undefined ? undefined : true,
    warnings: all.length > 0 ? all : undefined,
  };
}
