import type { Description, FieldDescription, FieldDescriptions, FieldType } from "../abi/description.ts";
import { hashText } from "../hash.ts";
import { matchFields } from "./migration.ts";

/** The `def` and `id` under which globals appear beside the entities. */
export const GLOBALS = "globals";
export const GLOBALS_ID = 0;

const AXES: Partial<Record<FieldType, readonly string[]>> = { vec2: ["x", "y"], vec3: ["x", "y", "z"] };

/** A vector type's components, or nothing for any other type. */
export function axesOf(type: FieldType): readonly string[] | undefined {
  return AXES[type];
}

/** A vector as an array, which is how routes and tools write it. Any other value is left as it is. */
export function vectorAsArray(type: FieldType | undefined, value: unknown): unknown {
  const axes = type && axesOf(type);
  return axes && typeof value === "object" && value !== null
    ? axes.map((axis) => Reflect.get(value, axis))
    : value;
}

/** One column of a table, and the field that it comes from. */
export interface ColumnDescription {
  name: string;
  type: Exclude<FieldType, "vec2" | "vec3">;
  field: string;
  axis?: string;
}

function columnsOfField(field: string, { type }: FieldDescription): ColumnDescription[] {
  if (type !== "vec2" && type !== "vec3") return [{ name: field, type, field }];
  return (axesOf(type) ?? []).map((axis) => ({ name: `${field}_${axis}`, type: "number", field, axis }));
}

/** The columns of these sets of fields, in declared order. Sets share a column where they share a name. */
export function columnsOf(...sets: FieldDescriptions[]): ColumnDescription[] {
  const fields = new Map(sets.flatMap((set) => Object.entries(set)));
  return [...fields].flatMap(([name, field]) => columnsOfField(name, field));
}

/** The kinds of the state table by `def`: globals first, if any are declared. */
export function kindsOf({ entities, globals }: Description): Record<string, FieldDescriptions> {
  return Object.keys(globals).length > 0 ? { [GLOBALS]: globals, ...entities } : entities;
}

/** Every part of a schema, such as "field hopper.x", with its type. */
function partsOf(description: Description): Map<string, string> {
  const parts = new Map([["tickRate", String(description.tickRate)]]);
  const add = (group: string, fieldGroup: string, sets: Record<string, FieldDescriptions>): void => {
    for (const [name, fields] of Object.entries(sets)) {
      if (name !== GLOBALS) parts.set(`${group} ${name}`, "");
      for (const [field, { type }] of Object.entries(fields))
        parts.set(`${fieldGroup} ${name}.${field}`, type);
    }
  };
  add("kind", "field", kindsOf(description));
  add("input", "input field", description.inputs);
  return parts;
}

/** Names a game's tick rate, kinds, fields and inputs, whatever their order, defaults and options. */
export function schemaHash(description: Description): string {
  const parts = [...partsOf(description)].map((part) => JSON.stringify(part));
  return hashText(parts.sort().join("\n")).slice(0, 16);
}

export interface SchemaChange {
  /** Such as "field hopper.x was removed". */
  message: string;
  /** Whether a world of the old schema loses something when the new one restores it. */
  breaking: boolean;
}

/** The parts that `was` renames, such as "field hopper.hp", each with its new part. */
function renamedParts(before: Description, after: Description): Map<string, string> {
  const groups = [
    ["field", kindsOf(before), kindsOf(after)],
    ["input field", before.inputs, after.inputs],
  ] as const;
  const renamed = new Map<string, string>();
  for (const [group, oldSets, newSets] of groups) {
    for (const [set, fields] of Object.entries(newSets)) {
      for (const [old, name] of matchFields(Object.keys(oldSets[set] ?? {}), fields))
        if (old !== name) renamed.set(`${group} ${set}.${old}`, `${group} ${set}.${name}`);
    }
  }
  return renamed;
}

/** How two schemas differ. It is empty exactly when their hashes are equal. */
export function schemaChanges(before: Description, after: Description): SchemaChange[] {
  const newParts = partsOf(after);
  const renamed = renamedParts(before, after);
  const changes: SchemaChange[] = [];
  for (const [oldPart, type] of partsOf(before)) {
    const part = renamed.get(oldPart) ?? oldPart;
    const now = newParts.get(part);
    newParts.delete(part);
    if (part !== oldPart) changes.push({ message: `${oldPart} is now ${part}`, breaking: false });
    if (now === type) continue;
    const message = now === undefined ? `${part} was removed` : `${part} changed from ${type} to ${now}`;
    changes.push({ message, breaking: !part.startsWith("input ") });
  }
  for (const part of newParts.keys()) changes.push({ message: `${part} was added`, breaking: false });
  return changes;
}
