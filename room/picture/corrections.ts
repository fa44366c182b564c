import type { EntityData } from "../abi/snapshot.ts";
import { stringifyExact } from "../exact-json.ts";
import type { BufferedFrame } from "./frame-buffer.ts";
import type { Rollback } from "./rollback.ts";
import { type SpawnKeys, withIds } from "./spawn-keys.ts";
import type { Timelines } from "./timelines.ts";

/** A value that a frame gave otherwise than the client's latest prediction of that tick. */
export interface Correction {
  tick: number;
  def: string;
  /** The room's id. A spawn that the room never made has the id that the view knew it by. */
  id: number;
  /** Null for a spawn or a despawn that did not happen. The two values then say whether the entity exists. */
  field: string | null;
  predicted: unknown;
  actual: unknown;
}

/** What corrections are found from. */
export interface Predicting {
  ticks: Rollback["ticks"];
  written: Rollback["written"];
  timelines: Timelines;
  keys: SpawnKeys;
  isSmooth(def: string, name: string): boolean;
}

function isSame(a: unknown, b: unknown): boolean {
  return Object.is(a, b) || stringifyExact(a) === stringifyExact(b);
}

/** Compares new frames with what was predicted of their ticks. A field that stays wrong through them counts once. */
export function findCorrections(
  frames: BufferedFrame[],
  { ticks, written, timelines, keys, isSmooth }: Predicting,
): Correction[] {
  const found = new Map<string, Correction>();
  for (const { tick, entities, byId } of frames) {
    const ahead = ticks.get(tick);
    if (!ahead) continue;
    const note = (
      { id, def }: EntityData,
      field: string | null,
      predicted: unknown,
      actual: unknown,
    ): void => {
      if (!found.has(`${id}.${field}`))
        found.set(`${id}.${field}`, { tick, def, id, field, predicted, actual });
    };
    for (const key of ahead.spawned.values()) {
      const spawned = ahead.changed.get(key);
      if (spawned && !byId.has(keys.idOf(key))) note(spawned, null, true, false);
    }
    // A field that holds a predicted spawn's id is right if the room's holds the id that it gave that spawn.
    const ids = new Map(Array.from(ahead.spawned, ([id, key]) => [id, keys.idOf(key)]));
    const isRight = (predicted: unknown, actual: unknown): boolean =>
      isSame(predicted, actual) || isSame(withIds(predicted, ids), actual);
    for (const actual of entities) {
      const key = keys.keyOf(actual.id);
      const predicted = timelines.entityAt(ahead, key);
      if (timelines.isRewound(actual)) continue;
      if (ahead.gone.has(key)) note(actual, null, false, true);
      if (!predicted) continue;
      const isSpawn = !ahead.base.byId.has(actual.id);
      const names = Object.hasOwn(written, actual.def) ? written[actual.def] : [];
      for (const name of isSpawn ? Object.keys(actual) : (names ?? [])) {
        const isInterpolated = isSmooth(actual.def, name) && !timelines.predicted.get(key)?.has(name);
        if (name !== "id" && !isInterpolated && !isRight(predicted[name], actual[name]))
          note(actual, name, predicted[name], actual[name]);
      }
    }
  }
  return [...found.values()];
}
