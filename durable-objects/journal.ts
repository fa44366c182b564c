import type { RoomStorage } from "./host.ts";
import { Serial } from "./serial.ts";

const RECORD_KEY = "room";

/**
 * A room's storage, written in whole steps: each write holds what was staged, and the room's record as of that
 * moment. What a failed write held stays here, and goes with the next.
 */
export class Journal {
  readonly #storage: RoomStorage;
  readonly #record: () => string | undefined;
  readonly #staged = new Map<string, string | undefined>();
  readonly #commits = new Serial();
  #written: string | undefined | null;

  constructor(storage: RoomStorage, record: () => string | undefined) {
    this.#storage = storage;
    this.#record = record;
    this.#written = this.storedRecord;
  }

  get storedRecord(): string | undefined {
    return this.#storage.get(RECORD_KEY);
  }

  /** Whether storage has this key as `get` gives it. */
  holds(key: string): boolean {
    return !this.#staged.has(key);
  }

  get(key: string): string | undefined {
    return this.#staged.has(key) ? this.#staged.get(key) : this.#storage.get(key);
  }

  /** As they are in storage, without what is staged. */
  keys(prefix: string): string[] {
    return this.#storage.keys(prefix);
  }

  /** `undefined` deletes. Changes that belong together must be made with no await between them. */
  stage(key: string, text: string | undefined): void {
    this.#staged.set(key, text);
  }

  /** A write that stores anything besides the record is always confirmed. */
  commit(confirm: boolean): Promise<void> {
    return this.#commits.run(async () => {
      const staged = [...this.#staged];
      const record = this.#record();
      if (staged.length === 0 && record === this.#written) return;
      // A write that fails may have committed all the same.
      this.#written = null;
      const adds = staged.some(([, text]) => text !== undefined);
      await this.#storage.write(new Map([...staged, [RECORD_KEY, record]]), confirm || adds);
      this.#written = record;
      for (const [key, text] of staged) if (this.#staged.get(key) === text) this.#staged.delete(key);
    });
  }
}
