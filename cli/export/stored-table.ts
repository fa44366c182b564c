import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";
import { REPORT_KEY, type Report, reportSchema, SEGMENTS_KEY } from "../../room/table/report.ts";

/** What the footer of an exported file says. */
export interface StoredTable {
  report: Report;
  /** How many of the session's segments had arrived. */
  segments: number;
  /** By column name. */
  types: Map<string, string>;
}

const SQL_TYPES: Record<string, string> = { INT32: "INTEGER", INT64: "BIGINT", BYTE_ARRAY: "VARCHAR" };

/** Nothing, where the file is absent, cut short or not an export. */
export async function readStoredTable(path: string): Promise<StoredTable | undefined> {
  try {
    const { key_value_metadata: pairs, schema } = await parquetMetadataAsync(await asyncBufferFromFile(path));
    const stored = (name: string): string => pairs?.find(({ key }) => key === name)?.value ?? "";
    return {
      report: reportSchema.parse(JSON.parse(stored(REPORT_KEY))),
      segments: Number(stored(SEGMENTS_KEY)),
      types: new Map(schema.flatMap(({ name, type }) => (type ? [[name, SQL_TYPES[type] ?? type]] : []))),
    };
  } catch {
    return undefined;
  }
}
