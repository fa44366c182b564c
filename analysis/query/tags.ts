import type { Description, FieldDescriptions } from "../../room/abi/description.ts";
import { axesOf, GLOBALS, GLOBALS_ID, kindsOf, vectorAsArray } from "../../room/engine/schema.ts";
import { showValue } from "../../room/engine/values.ts";
import { TickreelError } from "../../room/errors.ts";
import { nearest } from "../../room/nearest.ts";
import { type Cell, type FieldRef, fieldRefsOf, findFieldRef } from "../../room/replay/field-ref.ts";
import { clip } from "./page.ts";

/** The most names that an error suggests. */
const MAX_SUGGESTIONS = 40;

/** One entity, or the globals. */
export interface EntityRef {
  def: string;
  id: number;
}

export function keyOf({ def, id }: EntityRef): string {
  return `${def}_${id}`;
}

/** What a key names, whether or not it ever lived. */
export function readKey(key: string): EntityRef | undefined {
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

/** Resolves a tag: a field, one component of a vector, or `owner`. */
export function readTag(description: Description, def: string, name: string): FieldRef {
  const fields = fieldsOf(description, def);
  const tag = findFieldRef(fields, name);
  if (tag) return tag;
  const known = suggest(name, [...fieldRefsOf(fields).keys()]);
  throw new TickreelError("unknown-field", `${def} has no tag ${showValue(name)}; it has ${known}`);
}

/** A tag's value in an entity's or an input's data. A vector is an array. */
export function valueIn(
  data: Record<string, unknown>,
  { field, axis, type }: Omit<FieldRef, "columns">,
): unknown {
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
export function valueOfCells(cells: Cell[], { type }: FieldRef): unknown {
  if (axesOf(type)) return cells;
  return clip(type === "json" ? JSON.parse(String(cells[0])) : cells[0]);
}
