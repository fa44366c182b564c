import { TABLES, type TableName } from "../table/names.ts";

/** The tables that a query can read. */
export const SQL_TABLES = [...TABLES, "sessions"] as const;

export type SqlTable = (typeof SQL_TABLES)[number];

/** Words of a query that asks which tables and columns there are. */
const CATALOG_WORDS = ["show", "information_schema", "duckdb_columns", "duckdb_views", "duckdb_tables"];

/** Text, such as a path, as an SQL literal. */
export function sqlText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** A column's name as SQL. The quotes let a field be called `order` or `group`. */
export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Those of `names` that occur in a query as a word, in any case. */
export function namedIn<Name extends string>(query: string, names: readonly Name[]): Name[] {
  const words = new Set(query.toLowerCase().match(/[\p{L}\p{N}_$]+/gu));
  return names.filter((name) => words.has(name.toLowerCase()));
}

/** The tables that have to be built for a query. */
export function tablesOf(query: string): SqlTable[] {
  return namedIn(query, CATALOG_WORDS).length > 0 ? [...SQL_TABLES] : namedIn(query, SQL_TABLES);
}

/** Those of them that a replay makes. */
export function replayedTablesOf(query: string): TableName[] {
  return tablesOf(query).filter((table) => table !== "sessions");
}

/** Stands in for a table that was not built, so that a misspelt name gets its suggestion. Reading it fails. */
export function unbuiltView(table: SqlTable): string {
  const failure = sqlText(`to read the table ${table}, spell out its name`);
  return `CREATE OR REPLACE VIEW ${table} AS SELECT NULL AS session WHERE error(${failure})`;
}
