/* Pairs up the fields of two builds, so that their runs can be compared although the schema has changed. */

import type { Description, FieldDescriptions, FieldType } from "../abi/description.ts";
import { matchFields } from "../engine/migration.ts";
import { kindsOf } from "../engine/schema.ts";

export interface SharedFields {
  /** For each kind that both builds have: the other build's name for a field, by its recorded name. */
  kinds: Map<string, Map<string, string>>;
  /** Likewise for the players' saved data. */
  saved: Map<string, string>;
  /** What cannot be compared, such as "hopper.x (removed)". */
  leftOut: string[];
}

function isComparable(a: FieldType | undefined, b: FieldType | undefined): boolean {
  return a === b || [a, b].every((type) => type === "int" || type === "number");
}

function shareKind(
  def: string,
  before: FieldDescriptions,
  after: FieldDescriptions,
  leftOut: string[],
): Map<string, string> {
  const shared = matchFields(Object.keys(before), after);
  const carriedOn = new Set(shared.values());
  for (const [name, { type }] of Object.entries(before)) {
    const now = shared.get(name);
    if (now === undefined) leftOut.push(`${def}.${name} (removed)`);
    else if (!isComparable(type, after[now]?.type)) {
      leftOut.push(`${def}.${now} (was ${type})`);
      shared.delete(name);
    }
  }
  for (const name of Object.keys(after)) if (!carriedOn.has(name)) leftOut.push(`${def}.${name} (added)`);
  return shared;
}

/** The fields that two builds both have, by name or through `was`. */
export function sharedFieldsOf(recorded: Description, other: Description): SharedFields {
  const before = new Map(Object.entries(kindsOf(recorded)));
  const after = new Map(Object.entries(kindsOf(other)));
  const leftOut: string[] = [];
  const saved = shareKind("saved", recorded.saved ?? {}, other.saved ?? {}, leftOut);
  const shared: SharedFields = { kinds: new Map(), saved, leftOut };
  for (const def of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(def), after.get(def)];
    const fields = shareKind(def, was ?? {}, is ?? {}, leftOut);
    if (was && is) shared.kinds.set(def, fields);
    else if (Object.keys({ ...was, ...is }).length === 0)
      leftOut.push(`${def} (${was ? "removed" : "added"})`);
  }
  return shared;
}

/** Names what a comparison left out, if anything. */
export function leftOutWarnings({ leftOut }: SharedFields): string[] {
  if (leftOut.length === 0) return [];
  const mayBeRenamed = ["(removed)", "(added)"].every((how) => leftOut.some((what) => what.endsWith(how)));
  const advice = mayBeRenamed ? ' A renamed field is compared if it says { was: "oldName" }.' : "";
  return [`Left out of the comparison: ${leftOut.join(", ")}.${advice}`];
}
