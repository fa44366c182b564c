import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { namedIn, replayedTablesOf } from "../../analysis/sql/text.ts";
import { warningsOf } from "../../analysis/table/warnings.ts";
import { TickreelError } from "../../room/errors.ts";
import { ColumnClashes } from "../export/column-clashes.ts";
import { SESSIONS_FILE } from "../export/dataset.ts";
import { readStoredTable } from "../export/stored-table.ts";
import type { TableFiles } from "./database.ts";
import type { BuiltTables } from "./workspace.ts";

/** Whether a folder is one that `export` wrote a dataset to. */
export function isDataset(folder: string): boolean {
  return existsSync(join(folder, SESSIONS_FILE));
}

/** The tables of a dataset that a query needs, as they stand, with what their reports warn of. */
export async function readDataset(folder: string, query: string): Promise<BuiltTables> {
  const files: TableFiles["files"] = { sessions: [SESSIONS_FILE] };
  const warnings = new Set<string>();
  const clashes = new ColumnClashes();
  for (const table of replayedTablesOf(query)) {
    const names = await readdir(join(folder, table), { recursive: true }).catch(() => []);
    files[table] = names.filter((name) => name.endsWith(".parquet")).map((name) => join(table, name));
    // A query that only lists the tables does without those that were not exported.
    if (files[table].length === 0 && namedIn(query, [table]).length > 0)
      throw new TickreelError(
        "not-found",
        `the dataset ${folder} has no table ${table}; export it with --tables ${table}`,
      );
    for (const file of files[table].sort()) {
      const stored = await readStoredTable(join(folder, file));
      if (!stored)
        throw new TickreelError(
          "invalid-request",
          `${join(folder, file)} is damaged, or is not an exported table`,
        );
      const { report, types } = stored;
      clashes.add(table, report.session, types);
      for (const warning of warningsOf(report)) warnings.add(`${report.session}: ${warning}`);
    }
  }
  return {
    tables: { folder: resolve(folder), files },
    warnings: [...warnings, ...clashes.warnings()],
    leftOut: 0,
  };
}
