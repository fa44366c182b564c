/* Resolves a name such as `pos.x` to a field and its table columns, and reads those columns from a batch. */

import type { Column, KindBatch } from "../abi/batch.ts";
import type { FieldDescriptions, FieldType } from "../abi/description.ts";
import { columnsOf } from "../engine/schema.ts";

/** A field, one component of a vector, or `owner`. */
export interface FieldRef {
  field: string;
  axis?: string;
  type: FieldType;
  /** The table's columns that hold it. */
  columns: string[];
}

/** One cell of the state table. A `json` field's is its text. */
export type Cell = number | bigint | boolean | string | null;

/** Everything that can be named among a kind's fields, by name. */
export function fieldRefsOf(fields: FieldDescriptions): Map<string, FieldRef> {
  const refs = new Map<string, FieldRef>();
  for (const [field, declared] of Object.entries(fields)) {
    const columns = columnsOf({ [field]: declared });
    refs.set(field, { field, type: declared.type, columns: columns.map(({ name }) => name) });
    for (const { name, ...column } of columns) refs.set(name, { ...column, columns: [name] });
  }
  return refs.set("owner", { field: "owner", type: "string", columns: ["owner"] });
}

/** What a name refers to. A component is `pos_x`, as in the table, or `pos.x`, as in the game. */
export function findFieldRef(fields: FieldDescriptions, name: string): FieldRef | undefined {
  const refs = fieldRefsOf(fields);
  return refs.get(name) ?? refs.get(name.replace(/\.([xyz])$/, "_$1"));
}

function cellReader(column: Column | undefined): (row: number) => Cell {
  if (column instanceof Uint8Array) return (row) => column[row] === 1;
  if (column && "codes" in column) return (row) => column.texts[column.codes[row] ?? 0] ?? null;
  return (row) => column?.[row] ?? null;
}

/** For each of these columns, a function from a row of the batch to its cell. */
export function cellReaders(
  batch: KindBatch,
  { columns }: Pick<FieldRef, "columns">,
): ((row: number) => Cell)[] {
  return columns.map((name) => cellReader(name === "owner" ? batch.owner : batch.columns[name]));
}
