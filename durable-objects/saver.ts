import { backoffMs } from "./backoff.ts";
import type { RoomHost } from "./host.ts";
import type { Journal } from "./journal.ts";
import { Serial } from "./serial.ts";

/** Gets a room's changes to storage, and then its outbox to ingest, however often either fails. */
export class Saver {
  readonly #host: Pick<RoomHost, "clock" | "warn">;
  readonly #journal: Journal;
  readonly #deliver: () => Promise<void>;
  readonly #deliveries = new Serial();
  #queued: Promise<void> | undefined;
  #failures = 0;
  #retrying = false;

  constructor(host: Pick<RoomHost, "clock" | "warn">, journal: Journal, deliver: () => Promise<void>) {
    this.#host = host;
    this.#journal = journal;
    this.#deliver = deliver;
  }

  /** Resolves after one try, and never rejects. Writes do not wait for a slow ingest. */
  async save(confirm: boolean): Promise<void> {
    try {
      await this.#journal.commit(confirm);
    } catch (cause) {
      return this.#retry("the room's storage failed", cause);
    }
    if (this.#retrying) return;
    this.#queued ??= this.#deliveries.run(async () => {
      this.#queued = undefined;
      try {
        await this.#deliver();
        this.#failures = 0;
      } catch (cause) {
        this.#retry("a segment could not be stored yet", cause);
      }
    });
    await this.#queued;
  }

  #retry(what: string, cause: unknown): void {
    if (this.#retrying) return;
    this.#retrying = true;
    this.#host.warn(what, cause);
    this.#host.clock.after(backoffMs(++this.#failures), () => {
      this.#retrying = false;
      void this.save(true);
    });
  }
}
