import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";
import { z } from "zod";
import {
  FIELDS_KEY,
  REPORT_KEY,
  type Report,
  reportSchema,
  SEGMENTS_KEY,
  TRACK_SEGMENTS_KEY,
} from "../../room/protocol/table-report.ts";

/** What the footer of an exported file says. */
export interface StoredTable {
  report: Report;
  /** How many of the session's segments had arrived. */
  segments: number;
  /** How many of its track segments had arrived. Only a table made from tracks says. */
  trackSegments: number;
  /** The type of each column, and of each vector or `json` field, by name. */
  types: Map<string, string>;
}

const SQL_TYPES: Record<string, string> = { INT32: "INTEGER", INT64: "BIGINT", BYTE_ARRAY: "VARCHAR" };

const fieldsSchema = z.record(z.string(), z.string());

/** Reads an exported file's footer. Gives nothing where the file is absent, cut short or not an export. */
export async function readStoredTable(path: string): Promise<StoredTable | undefined> {
  try {
    const { key_value_metadata: pairs, schema } = await parquetMetadataAsync(await asyncBufferFromFile(path));
    const stored = (name: string): string => pairs?.find(({ key }) => key === name)?.value ?? "";
    const columns = schema.flatMap(({ name, type }): [string, string][] =>
      type ? [[name, SQL_TYPES[type] ?? type]] : [],
    );
    const fields = fieldsSchema.parse(JSON.parse(stored(FIELDS_KEY) || "{}"));
    return {
      report: reportSchema.parse(JSON.parse(stored(REPORT_KEY))),
      segments: Number(stored(SEGMENTS_KEY)),
      trackSegments: Number(stored(TRACK_SEGMENTS_KEY)),
      types: new Map([...columns, ...Object.entries(fields)]),
    };
  } catch {
    return undefined;
  }
}
