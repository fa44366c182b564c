import type { FieldDescriptions } from "../../room/abi/description.ts";
import { axesOf, type ColumnDescription } from "../../room/engine/schema.ts";
import { FIELDS_KEY } from "../../room/protocol/table-report.ts";
import type { Heading, RowGroup } from "../parquet/chunk.ts";
import type { Row } from "../parquet/rows.ts";

/** A table that is made as it is read. */
export interface Table {
  headings: Heading[];
  groups: AsyncIterable<RowGroup>;
  /** What this table adds to its file's metadata. Ask once `groups` has ended. */
  metadata?(): Record<string, string>;
  /** What this table alone lacks. Likewise. */
  warnings?(): string[];
}

/** A narrow table, before it has a format. Its rows keep their order, and arrive a few at a time. */
export interface RowTable extends Omit<Table, "groups"> {
  rows: AsyncIterable<Row[]>;
}

/** The first columns of every table. */
export const LEAD_HEADINGS: Heading[] = [
  { name: "session", type: "string" },
  { name: "tick", type: "int" },
];

/** File metadata that names the vector and `json` fields, whose types their columns do not show. */
export function fieldsMetadata(sets: FieldDescriptions[]): Record<string, string> {
  const hidden = sets.flatMap((set) =>
    Object.entries(set).flatMap(([name, { type }]) =>
      type === "json" || axesOf(type) ? [[name, type]] : [],
    ),
  );
  return { [FIELDS_KEY]: JSON.stringify(Object.fromEntries(hidden)) };
}

/** The Parquet heading of a field's column. A `json` field is a column of JSON text. */
export function headingOf({ name, type }: ColumnDescription): Heading {
  return { name, type: type === "json" ? "string" : type };
}
