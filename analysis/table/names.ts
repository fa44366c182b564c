/** The tables that a session can be exported as. */
export const TABLES = ["state", "inputs", "events", "perf", "corrections"] as const;

export type TableName = (typeof TABLES)[number];

/** The tables that are made from tracks, which arrive apart from segments. */
export const TRACK_TABLES: TableName[] = ["perf", "corrections"];

/** Each table's name under `/sessions/:id/`. */
export const TABLE_FILES: Record<TableName, string> = {
  state: "export.parquet",
  inputs: "inputs.parquet",
  events: "events.parquet",
  perf: "perf.parquet",
  corrections: "corrections.parquet",
};
