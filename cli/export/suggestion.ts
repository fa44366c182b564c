import { shellWord } from "../terminal/shell-word.ts";

/** A command line that runs a query, safe to paste into a shell whatever the paths in it hold. */
export function duckdbCommand(sql: string): string {
  // SQL is full of single quotes, so double ones read better wherever they are safe.
  return `duckdb -c ${/["$`\\!]/.test(sql) ? shellWord(sql) : `"${sql}"`}`;
}
