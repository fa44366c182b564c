import pLimit from "p-limit";
import type { RoomStorage } from "../host.ts";

/** Changes by key. `undefined` deletes. */
type Changes = Map<string, string | undefined>;

/**
 * A write buffer over a room's storage. Changes are staged, then committed together, so storage only ever holds
 * a whole state. What a failed write held goes with the next.
 */
export class Journal {
  readonly #storage: RoomStorage;
  readonly #staged: Changes = new Map();
  /** Committed, and not yet known to be in storage. */
  readonly #unwritten: Changes = new Map();
  readonly #writes = pLimit(1);

  constructor(storage: RoomStorage) {
    this.#storage = storage;
  }

  get hasStaged(): boolean {
    return this.#staged.size > 0;
  }

  /** Whether storage has this key as `get` gives it. */
  isWritten(key: string): boolean {
    return !this.#staged.has(key) && !this.#unwritten.has(key);
  }

  get(key: string): string | undefined {
    if (this.#staged.has(key)) return this.#staged.get(key);
    return this.#unwritten.has(key) ? this.#unwritten.get(key) : this.#storage.get(key);
  }

  stage(key: string, text: string | undefined): void {
    this.#staged.set(key, text);
  }

  /** Marks all that is staged as one whole state, for `write`. */
  commit(): void {
    for (const [key, text] of this.#staged) this.#unwritten.set(key, text);
    this.#staged.clear();
  }

  /** Writes all that is committed, in one transaction. */
  write(): Promise<void> {
    return this.#writes(async () => {
      if (this.#unwritten.size === 0) return;
      const changes = new Map(this.#unwritten);
      await this.#storage.write(changes);
      for (const [key, text] of changes) if (this.#unwritten.get(key) === text) this.#unwritten.delete(key);
    });
  }
}
