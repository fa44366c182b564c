import type { z } from "zod";
import type { RoomStorage } from "../host.ts";

/** A map that is read from memory, and written through to storage as JSON under a prefix. */
export class StoredMap<T> {
  readonly #storage: RoomStorage;
  readonly #prefix: string;
  readonly #values = new Map<string, T>();

  constructor(storage: RoomStorage, prefix: string, schema: z.ZodType<T>) {
    this.#storage = storage;
    this.#prefix = prefix;
    for (const key of storage.keys(prefix)) {
      this.#values.set(key.slice(prefix.length), schema.parse(JSON.parse(storage.get(key) ?? "")));
    }
  }

  get entries(): [key: string, value: T][] {
    return [...this.#values];
  }

  get(key: string): T | undefined {
    return this.#values.get(key);
  }

  /** Takes effect in memory at once. `undefined` deletes. */
  set(key: string, value: T | undefined): Promise<void> {
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
    return this.#storage.write(new Map([[this.#prefix + key, JSON.stringify(value)]]));
  }
}
