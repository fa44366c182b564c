import type { RoomStorage } from "../host.ts";

/** A row holds 2 MB, and a character takes two bytes at most. */
const PART_LENGTH = 900_000;
/** What one `put` or `delete` takes. */
const MAX_KEYS = 128;

const partKeys = (key: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `part/${key}/${index}`);

function inBatches<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / MAX_KEYS) }, (_, index) =>
    items.slice(index * MAX_KEYS, (index + 1) * MAX_KEYS),
  );
}

/** `RoomStorage` on a Durable Object's storage. A long text is split over several rows, and its own row holds their count. */
export function durableStorage(storage: DurableObjectStorage): RoomStorage {
  return {
    get(key) {
      const row = storage.kv.get<string | number>(key);
      if (typeof row !== "number") return row;
      return partKeys(key, row)
        .map((part) => storage.kv.get<string>(part))
        .join("");
    },

    keys: (prefix) => Array.from(storage.kv.list({ prefix }), ([key]) => key),

    async write(changes) {
      const puts: [string, string | number][] = [];
      const deletes: string[] = [];
      for (const [key, text] of changes) {
        const old = storage.kv.get(key);
        if (typeof old === "number") deletes.push(...partKeys(key, old));
        if (text === undefined) deletes.push(key);
        else if (text.length <= PART_LENGTH) puts.push([key, text]);
        else {
          const parts = partKeys(key, Math.ceil(text.length / PART_LENGTH));
          puts.push([key, parts.length]);
          for (const [index, part] of parts.entries()) {
            puts.push([part, text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH)]);
          }
        }
      }
      // Writes with no await between them are one transaction.
      const options = { allowUnconfirmed: true };
      await Promise.all([
        ...inBatches(deletes).map((keys) => storage.delete(keys, options)),
        ...inBatches(puts).map((rows) => storage.put(Object.fromEntries(rows), options)),
      ]);
    },

    sync: () => storage.sync(),
  };
}
