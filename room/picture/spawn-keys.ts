import type { EntityData } from "../abi/snapshot.ts";

/** Far from any id that a room gives out, and from any number that a game would send by chance. */
const FIRST_KEY = 1_917_384_001;

/** A copy of a value, in which each number that `ids` has is replaced. */
export function withIds(value: unknown, ids: ReadonlyMap<number, number>): unknown {
  if (typeof value === "number") return ids.get(value) ?? value;
  if (Array.isArray(value)) return value.map((item) => withIds(item, ids));
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, withIds(part, ids)]));
}

/**
 * The ids that predicted spawns have in pictures. A spawn gets its key when it is first predicted, and keeps it
 * through every rollback and after the room has given it an id.
 */
export class SpawnKeys {
  readonly #byCause = new Map<string, { key: number; tick: number }>();
  readonly #byId = new Map<number, number>();
  readonly #ids = new Map<number, number>();
  #next = FIRST_KEY;

  /** The room's ids with their keys. */
  get confirmed(): [id: number, key: number][] {
    return [...this.#byId];
  }

  /** The key of a spawn that is predicted at this tick. */
  predict(cause: string, tick: number): number {
    const key = this.#byCause.get(cause)?.key ?? this.#next++;
    this.#byCause.set(cause, { key, tick });
    return key;
  }

  /** The room has spawned an entity for this cause. */
  confirm(id: number, cause: string): void {
    const predicted = this.#byCause.get(cause);
    if (!predicted) return;
    this.#byCause.delete(cause);
    this.#byId.set(id, predicted.key);
    this.#ids.set(predicted.key, id);
  }

  /** Forgets the spawns that were last predicted before a tick, and the room's entities that are gone. */
  prune(tick: number, exists: (id: number) => boolean): void {
    for (const [cause, predicted] of this.#byCause) if (predicted.tick < tick) this.#byCause.delete(cause);
    for (const [id, key] of this.#byId) if (!exists(id) && this.#byId.delete(id)) this.#ids.delete(key);
  }

  keyOf(id: number): number {
    return this.#byId.get(id) ?? id;
  }

  idOf(key: number): number {
    return this.#ids.get(key) ?? key;
  }

  /** One of the room's entities as a picture has it. */
  keyed(entity: EntityData): EntityData {
    const id = this.#byId.get(entity.id);
    return id === undefined ? entity : Object.freeze({ ...entity, id });
  }
}
