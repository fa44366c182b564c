import type { FieldDescription, FieldDescriptions } from "../abi/description.ts";
import { axesOf } from "./schema.ts";

/** Where one field's value is kept in a row. */
export interface Slot {
  name: string;
  /** Such as "hopper.x", for messages. */
  label: string;
  field: FieldDescription;
  /** Numbers, ints, booleans and vectors are in `numbers`; the rest are in `others`. */
  numeric: boolean;
  /** The index there. A vector's components follow one another. */
  at: number;
  axes: readonly string[] | undefined;
}

/** How the rows of one kind are laid out. */
export interface Layout {
  def: string;
  /** In declared order. */
  slots: Slot[];
  slotsByName: Map<string, Slot>;
  numberCount: number;
  otherCount: number;
}

export function layOut(def: string, fields: FieldDescriptions): Layout {
  const slotsByName = new Map<string, Slot>();
  let numberCount = 0;
  let otherCount = 0;
  // By name, so that reordering a declaration changes no checksum.
  for (const [name, field] of Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const axes = axesOf(field.type);
    const numeric = field.type !== "string" && field.type !== "bigint" && field.type !== "json";
    slotsByName.set(name, {
      name,
      label: `${def}.${name}`,
      field,
      numeric,
      at: numeric ? numberCount : otherCount,
      axes,
    });
    if (numeric) numberCount += axes?.length ?? 1;
    else otherCount += 1;
  }
  const slots = Object.keys(fields).flatMap((name) => slotsByName.get(name) ?? []);
  return { def, slots, slotsByName, numberCount, otherCount };
}
