import type { FieldDescriptions } from "../abi/description.ts";
import type { FieldValues } from "../abi/seed.ts";
import { freezeDeep } from "../freeze.ts";
import { renameFields } from "./migration.ts";
import { copyAs, Misfit } from "./values.ts";

/**
 * A frozen copy of values that other code may have written, such as a room's options, with every declared field.
 * A field that is missing takes its default. So does one whose type has changed, and `onMisfit` is told.
 * Bounds are not checked, since the values were within them when they were stored.
 */
export function readStoredValues(
  fields: FieldDescriptions,
  stored: FieldValues,
  label: string,
  onMisfit: (message: string) => void,
): Readonly<FieldValues> {
  const renamed = renameFields(stored, fields);
  const values = Object.entries(fields).map(([name, field]): [string, unknown] => {
    try {
      if (Object.hasOwn(renamed, name)) return [name, copyAs(field.type, renamed[name], `${label}.${name}`)];
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      onMisfit(`${error.message}; it has its default instead`);
    }
    return [name, copyAs(field.type, field.default, `${label}.${name}`)];
  });
  return freezeDeep(Object.fromEntries(values));
}
