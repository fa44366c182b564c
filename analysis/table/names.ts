/** The tables that a session can be exported as. */
export const TABLES = ["state", "inputs", "events", "perf"] as const;

export type TableName = (typeof TABLES)[number];

/** Each table's name under `/sessions/:id/`. */
export const TABLE_FILES: Record<TableName, string> = {
  state: "export.parquet",
  inputs: "inputs.parquet",
  events: "events.parquet",
  perf: "perf.parquet",
};
