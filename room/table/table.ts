import type { ColumnDescription } from "../engine/schema.ts";
import type { Heading, RowGroup } from "../parquet/chunk.ts";

/** A table that is made as it is read. */
export interface Table {
  headings: Heading[];
  groups: AsyncIterable<RowGroup>;
}

/** The first columns of every table. */
export const LEAD_HEADINGS: Heading[] = [
  { name: "session", type: "string" },
  { name: "tick", type: "int" },
];

/** A `json` field is a column of JSON text. */
export function headingOf({ name, type }: ColumnDescription): Heading {
  return { name, type: type === "json" ? "string" : type };
}
