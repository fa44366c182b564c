/* Compares two worlds field by field, and finds the write that first made them differ. */

import type { Change, Place, Stage } from "../abi/simulation.ts";
import type { EntityData, Snapshot } from "../abi/snapshot.ts";
import { GLOBALS, GLOBALS_ID } from "../engine/schema.ts";
import { sameValue } from "../engine/values.ts";
import type { SharedFields } from "./shared-fields.ts";

/** The first place where two runs differ. Whatever could not be learned is null. */
export interface Difference extends Place {
  tick: number;
  /** The last tick at which the runs are known to agree. */
  lastGoodTick: number | null;
  def: string | null;
  id: number | null;
  /** Null beside an id when one run lacks the entity. Without an id, a part of the world such as "random". */
  field: string | null;
  system: string | null;
  expected: unknown;
  actual: unknown;
}

export type Mismatch = Pick<Difference, "def" | "id" | "field" | "expected" | "actual">;

/** One thing from each of the two runs. */
export interface Pair<T> {
  expected: T;
  actual: T;
}

/** Does the same to both of a pair, at once. */
export async function mapPair<T, U>(pair: Pair<T>, map: (side: T) => Promise<U>): Promise<Pair<U>> {
  const [expected, actual] = await Promise.all([map(pair.expected), map(pair.actual)]);
  return { expected, actual };
}

/** A difference of which only the tick is known. */
export function differenceAt(tick: number, lastGoodTick: number | null): Difference {
  const unknown = { def: null, id: null, field: null, system: null, expected: null, actual: null };
  return { tick, lastGoodTick, ...unknown, file: null, line: null };
}

/** Whether players would see it: in a field, an entity, their saved data or an earlier end. */
export function affectsPlay(difference: Difference | undefined): boolean {
  return (
    difference !== undefined &&
    (difference.id !== null || difference.field === "ended" || difference.field === "saved")
  );
}

/** A snapshot, or a mirror, which has the globals among its entities. */
type World = { globals?: Snapshot["globals"]; entities: readonly EntityData[] };

/** A world's entities by id, with the globals as entity 0. */
export function entitiesOf({ globals, entities }: World): Map<number, EntityData> {
  const all = [{ ...globals, id: GLOBALS_ID, def: GLOBALS, owner: null }, ...entities];
  return new Map(all.map((entity) => [entity.id, entity]));
}

/** Every shared field that differs, under its recorded name, and every entity of a shared kind that only one world has. */
export function fieldMismatches(worlds: Pair<World>, { kinds }: SharedFields): Mismatch[] {
  const comparable = (world: World): Map<number, EntityData> =>
    new Map([...entitiesOf(world)].filter(([, { def }]) => kinds.has(def)));
  const [before, after] = [comparable(worlds.expected), comparable(worlds.actual)];
  const mismatches: Mismatch[] = [];
  for (const [id, { def }] of new Map([...after, ...before])) {
    const [expected, actual] = [before.get(id), after.get(id)];
    if (!expected || !actual || expected.def !== actual.def) {
      mismatches.push({ def, id, field: null, expected: expected?.def ?? null, actual: actual?.def ?? null });
      continue;
    }
    for (const [field, otherName] of new Map(kinds.get(def)).set("owner", "owner")) {
      if (sameValue(expected[field], actual[otherName])) continue;
      mismatches.push({ def, id, field, expected: expected[field], actual: actual[otherName] });
    }
  }
  return mismatches;
}

/** The players' saved data, if a field of it that both builds have differs. */
export function savedMismatch(worlds: Pair<Snapshot>, { saved }: SharedFields): Mismatch | undefined {
  const read = ({ saved: all = [] }: Snapshot, names: string[]): unknown =>
    all.map(({ player, values }) => [player, names.map((name) => values[name])]);
  const { expected, actual } = worlds;
  if (saved.size === 0 || sameValue(read(expected, [...saved.keys()]), read(actual, [...saved.values()])))
    return undefined;
  return { def: null, id: null, field: "saved", expected: expected.saved, actual: actual.saved };
}

/** The first difference in what a world holds beside its fields. */
export function partMismatch({ expected, actual }: Pair<Snapshot>): Mismatch | undefined {
  const parts = [
    "ended",
    "random",
    "nextId",
    "players",
    "phases",
    "locked",
    "tuned",
    "wakeAtMs",
    "history",
  ] as const;
  const field = parts.find((name) => !sameValue(expected[name], actual[name]));
  return field && { def: null, id: null, field, expected: expected[field], actual: actual[field] };
}

type Write = Change & { system: string; order: number };

function writesByField(stages: Stage[]): Map<string, Write[]> {
  const writes = new Map<string, Write[]>();
  let order = 0;
  for (const { system, changes } of stages) {
    for (const change of changes) {
      const key = `${change.id}.${change.field}`;
      if (!writes.has(key)) writes.set(key, []);
      writes.get(key)?.push({ ...change, system, order: order++ });
    }
  }
  return writes;
}

/** Of a tick's mismatches, the one that arose first, with the write that caused it. The rest may only follow from it. */
export function blame(
  mismatches: Mismatch[],
  stages: Pair<Stage[]>,
  { kinds }: SharedFields,
): Partial<Difference> | undefined {
  const [before, after] = [writesByField(stages.expected), writesByField(stages.actual)];
  const systems = [...stages.actual, ...stages.expected].map(({ system }) => system);
  const byTime = (a: Write, b: Write): number =>
    systems.indexOf(a.system) - systems.indexOf(b.system) || a.order - b.order;

  const suspects = mismatches.flatMap((mismatch) => {
    const { def, id, field } = mismatch;
    const otherName = kinds.get(def ?? "")?.get(field ?? "") ?? field;
    const [expected, actual] = [before.get(`${id}.${field}`) ?? [], after.get(`${id}.${otherName}`) ?? []];
    const longer = expected.length > actual.length ? expected : actual;
    const at = longer.findIndex(
      (_, index) =>
        !sameValue(expected[index]?.after, actual[index]?.after) || !expected[index] || !actual[index],
    );
    const [skipped, made] = [expected[at], actual[at]];
    // A write that only the expected run made comes before the next one that both make.
    const write =
      skipped && (!made || (made.system !== skipped.system && byTime(skipped, made) < 0)) ? skipped : made;
    return write ? [{ mismatch, write }] : [];
  });
  const [first] = suspects.sort((a, b) => byTime(a.write, b.write));
  if (!first) return mismatches[0];
  const { system, file, line } = first.write;
  return { ...first.mismatch, system, file, line };
}
