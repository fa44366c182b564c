import type { Column, KindBatch } from "../../room/abi/batch.ts";
import type { Description, FieldDescriptions, FieldType } from "../../room/abi/description.ts";
import { axesOf, columnsOf, GLOBALS, GLOBALS_ID, kindsOf, vectorAsArray } from "../../room/engine/schema.ts";
import { showValue } from "../../room/engine/values.ts";
import { TickreelError } from "../../room/errors.ts";
import { nearest } from "../../room/nearest.ts";
import { clip } from "./page.ts";

/** The most names that an error suggests. */
const MAX_SUGGESTIONS = 40;

/** One entity, or the globals. */
export interface Identity {
  def: string;
  id: number;
}

/** A field, one component of a vector, or `owner`. */
export interface Tag {
  field: string;
  axis?: string;
  type: FieldType;
  /** The table's columns that hold it. */
  columns: string[];
}

/** One cell of the state table. A `json` field's is its text. */
export type Cell = number | bigint | boolean | string | null;

export function keyOf({ def, id }: Identity): string {
  return `${def}_${id}`;
}

/** What a key names, whether or not it ever lived. */
export function readKey(key: string): Identity | undefined {
  if (key === GLOBALS) return { def: GLOBALS, id: GLOBALS_ID };
  const [, id] = /_(-?\d{1,10})$/.exec(key) ?? [];
  return id === undefined ? undefined : { def: key.slice(0, -id.length - 1), id: Number(id) };
}

export function suggest(typed: string, names: string[]): string {
  const more = names.length > MAX_SUGGESTIONS ? ", …" : "";
  return nearest(typed, names, MAX_SUGGESTIONS).join(", ") + more || "none";
}

/** Why a search found nothing, if that is because it asked for a name that the session does not have. */
export function hintOf(what: string, typed: string | undefined, names: Iterable<string>): string | undefined {
  const known = [...names];
  if (typed === undefined || known.includes(typed)) return undefined;
  return `the session has no ${what} ${showValue(typed)}; it has ${suggest(typed, known)}`;
}

export function fieldsOf(description: Description, def: string): FieldDescriptions {
  const kinds = new Map(Object.entries(kindsOf(description)));
  const fields = kinds.get(def);
  if (fields) return fields;
  const known = suggest(def, [...kinds.keys()]);
  throw new TickreelError("unknown-entity", `the game has no kind ${showValue(def)}; it has ${known}`);
}

function tagsOf(fields: FieldDescriptions): Map<string, Tag> {
  const tags = new Map<string, Tag>();
  for (const [field, declared] of Object.entries(fields)) {
    const columns = columnsOf({ [field]: declared });
    tags.set(field, { field, type: declared.type, columns: columns.map(({ name }) => name) });
    for (const { name, ...column } of columns) tags.set(name, { ...column, columns: [name] });
  }
  return tags.set("owner", { field: "owner", type: "string", columns: ["owner"] });
}

/** A component is `pos_x`, as in the table, or `pos.x`, as in the game. */
export function readTag(description: Description, def: string, name: string): Tag {
  const tags = tagsOf(fieldsOf(description, def));
  const tag = tags.get(name) ?? tags.get(name.replace(/\.([xyz])$/, "_$1"));
  if (tag) return tag;
  const known = suggest(name, [...tags.keys()]);
  throw new TickreelError("unknown-field", `${def} has no tag ${showValue(name)}; it has ${known}`);
}

/** A tag's value in an entity's or an input's data. A vector is an array. */
export function valueIn(data: Record<string, unknown>, { field, axis, type }: Omit<Tag, "columns">): unknown {
  return axis ? Object(data[field])[axis] : vectorAsArray(type, data[field]);
}

/** The value of every field. */
export function valuesIn(data: Record<string, unknown>, fields: FieldDescriptions): Record<string, unknown> {
  const values = Object.entries(fields).map(([field, { type }]) => [
    field,
    clip(valueIn(data, { field, type })),
  ]);
  return Object.fromEntries(values);
}

/** A tag's value from its cells. */
export function valueOfCells(cells: Cell[], { type }: Tag): unknown {
  if (axesOf(type)) return cells;
  return clip(type === "json" ? JSON.parse(String(cells[0])) : cells[0]);
}

function cellReader(column: Column | undefined): (row: number) => Cell {
  if (column instanceof Uint8Array) return (row) => column[row] === 1;
  if (column && "codes" in column) return (row) => column.texts[column.codes[row] ?? 0] ?? null;
  return (row) => column?.[row] ?? null;
}

/** For each of a tag's columns, a function from a row of the batch to its cell. */
export function cellReaders(batch: KindBatch, { columns }: Tag): ((row: number) => Cell)[] {
  return columns.map((name) => cellReader(name === "owner" ? batch.owner : batch.columns[name]));
}
