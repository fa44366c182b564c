import type { FieldDescription, FieldDescriptions } from "../abi/description.ts";
import type { FieldValues } from "../abi/seed.ts";
import { freezeDeep } from "../freeze.ts";
import { renameFields } from "./migration.ts";
import { copyAs, Misfit } from "./values.ts";

/**
 * A copy of one field's value. A field that is missing takes its default. So does one whose type has changed, and
 * `onMisfit` is told. Bounds are not checked, since the value was within them when it was stored.
 */
export function readStoredValue(
  field: FieldDescription,
  stored: FieldValues,
  name: string,
  label: string,
  onMisfit: (message: string) => void,
): unknown {
  try {
    if (Object.hasOwn(stored, name)) return copyAs(field.type, stored[name], `${label}.${name}`);
  } catch (error) {
    if (!(error instanceof Misfit)) throw error;
    onMisfit(`${error.message}; it has its default instead`);
  }
  return copyAs(field.type, field.default, `${label}.${name}`);
}

/** A frozen copy of values that other code may have written, such as a room's options, with every declared field. */
export function readStoredValues(
  fields: FieldDescriptions,
  stored: FieldValues,
  label: string,
  onMisfit: (message: string) => void,
): Readonly<FieldValues> {
  const renamed = renameFields(stored, fields);
  const values = Object.entries(fields).map(([name, field]): [string, unknown] => [
    name,
    readStoredValue(field, renamed, name, label, onMisfit),
  ]);
  return freezeDeep(Object.fromEntries(values));
}
