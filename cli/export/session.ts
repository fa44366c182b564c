import { join } from "node:path";
import { type ExportOptions, exportTable } from "../../analysis/table/export.ts";
import type { TableName } from "../../analysis/table/names.ts";
import { schemaChanges } from "../../room/engine/schema.ts";
import type { Report } from "../../room/protocol/table-report.ts";
import { removeAbandoned, saveStream } from "../files/save-stream.ts";
import { parquetModule } from "./parquet-module.ts";

export interface SessionExport
  extends Pick<ExportOptions, "stream" | "sandbox" | "other" | "reanchor" | "range"> {
  tables: TableName[];
  out: string;
  /** Called before the slow part, with what is already known to make the tables differ from what was played. */
  onOutlook(warnings: string[]): void;
  onProgress(table: TableName, done: number): void;
}

export interface SavedTable {
  table: TableName;
  path: string;
  bytes: number;
  report: Report;
  /** The first table's cover the replay for all the tables, since the others reuse it. */
  warnings: string[];
}

/** Writes each table as `<session>.<table>.parquet`. */
export async function saveTables({
  tables,
  out,
  onOutlook,
  onProgress,
  ...source
}: SessionExport): Promise<SavedTable[]> {
  const { stream, sandbox, other } = source;
  const changes = other ? schemaChanges(sandbox.info.description, other.info.description) : [];
  const parquet = await parquetModule();
  const saved: SavedTable[] = [];
  await removeAbandoned(out);
  for (const table of tables) {
    const known = saved[0]?.report;
    const file = exportTable({
      ...source,
      table,
      parquet,
      known,
      onProgress: (done) => onProgress(table, done),
    });
    if (!known) onOutlook([...file.warnings(), ...changes.map(({ message }) => message)]);
    const path = join(out, `${stream.header.session}.${table}.parquet`);
    const bytes = await saveStream(path, file.bytes);
    saved.push({ table, path, bytes, report: file.report(), warnings: file.warnings() });
  }
  return saved;
}
