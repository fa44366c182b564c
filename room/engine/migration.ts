/* Carries stored values over to code whose fields have changed: renamed with `was`, added or removed. */

import type { Description, FieldDescriptions } from "../abi/description.ts";
import type { EntityData, Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";

type Values = Record<string, unknown>;

/** For each old name that a declared field carries on, that field's name. A field's own name comes before its `was`. */
export function matchFields(oldNames: string[], fields: FieldDescriptions): Map<string, string> {
  const matches = new Map<string, string>();
  for (const [name, { was = [] }] of Object.entries(fields)) {
    const source = [name, was].flat().find((candidate) => oldNames.includes(candidate));
    if (source !== undefined) matches.set(source, name);
  }
  return matches;
}

/** The values, with each that a field names in `was` under that field's name. The others stay as they are. */
export function renameFields<T extends Values>(values: T, fields: FieldDescriptions): T {
  if (Object.values(fields).every(({ was }) => was === undefined)) return values;
  const matches = matchFields(Object.keys(values), fields);
  const entries = Object.entries(values).map(([name, value]) => [matches.get(name) ?? name, value]);
  // Only fields are renamed, and `T` names none of them.
  return Object.fromEntries(entries) as T;
}

function refuse(problem: string, advice: string): never {
  throw new TickreelError("schema-mismatch", `${problem}, so restoring would reset its values; ${advice}`);
}

/** The stored values that no field takes. Throws where that looks like a rename. */
function droppedFields(owner: string, values: Values, fields: FieldDescriptions): string[] {
  const names = Object.keys(values);
  const matches = matchFields(names, fields);
  const carriedOn = new Set(matches.values());
  const gone = names.filter((name) => !matches.has(name));
  const come = Object.entries(fields).flatMap(([name, { was }]) => {
    const declaredNew = was?.length === 0;
    return carriedOn.has(name) || declaredNew ? [] : name;
  });
  if (gone.length > 0 && come.length > 0) {
    // Among several, a guess that is followed would put the values in the wrong field.
    const renamed = gone.length + come.length === 2 ? come[0] : "its new name";
    const was = gone.length === 1 ? JSON.stringify(gone[0]) : '"oldName"';
    refuse(
      `${owner} has lost ${gone.join(", ")} and gained ${come.join(", ")}`,
      `if a field was renamed, declare ${renamed} with { was: ${was} }, and if it is new, with { was: [] }`,
    );
  }
  const flattened = [...matches].filter(
    ([old, name]) => fields[name]?.type === "vec2" && "z" in Object(values[old]),
  );
  return [...gone, ...flattened.map(([old]) => `${old}.z`)].map((name) => `${owner}.${name}`);
}

/** What is dropped of each kind. All entities of a kind have the same fields, so one stands for them. */
function droppedKinds({ entities: kinds }: Description, entities: EntityData[]): string[] {
  const samples = new Map(entities.map((entity) => [entity.def, entity]));
  return [...samples.values()].flatMap(({ id, def, owner, ...values }) => {
    const fields = Object.hasOwn(kinds, def) ? kinds[def] : undefined;
    if (fields) return droppedFields(def, values, fields);
    const names = Object.keys(values);
    const isSuccessor = ([kind, its]: [string, FieldDescriptions]): boolean =>
      !samples.has(kind) &&
      names.length === Object.keys(its).length &&
      matchFields(names, its).size === names.length;
    const [successor] = Object.entries(kinds).find(isSuccessor) ?? [];
    if (successor)
      refuse(
        `the kind ${def} seems to be ${successor} now`,
        "a kind cannot be renamed, so start from tick 0",
      );
    return [`entities of the kind ${def}`];
  });
}

/**
 * A snapshot under the names that this code declares, and a list of what the code has no place for.
 * Throws `schema-mismatch` where a field has gone and another has come, since that may be a rename.
 */
export function migrateSnapshot(
  description: Description,
  stored: Snapshot,
): { snapshot: Snapshot; dropped: string[] } {
  const { entities, globals, tunables, options = {}, saved = {} } = description;
  const dropped = [
    ...droppedFields("globals", stored.globals, globals),
    ...droppedKinds(description, stored.entities),
    ...droppedFields("options", stored.options ?? {}, options),
    ...Object.entries(stored.tuned).flatMap(([name, value]) =>
      typeof tunables[name] === typeof value ? [] : `tunables.${name}`,
    ),
    ...(stored.saved ?? []).flatMap(({ values }) => droppedFields("saved", values, saved)),
  ];
  const snapshot = {
    ...stored,
    globals: renameFields(stored.globals, globals),
    entities: stored.entities.map((entity) => renameFields(entity, entities[entity.def] ?? {})),
    ...(stored.options && { options: renameFields(stored.options, options) }),
    ...(stored.saved && {
      saved: stored.saved.map((data) => ({ ...data, values: renameFields(data.values, saved) })),
    }),
  };
  return { snapshot, dropped: [...new Set(dropped)] };
}
