import pLimit from "p-limit";
import { stringifyExact } from "../../room/exact-json.ts";
import type { RoomAddress, RoomHost } from "../host.ts";
import { backoffMs, waitAtMost } from "../timing.ts";
import { Journal } from "./journal.ts";
import { Outbox } from "./outbox.ts";
import { parseRecord, type RoomRecord } from "./record.ts";
import { SaveQueue } from "./save-queue.ts";

const RECORD_KEY = "room";
/** The running build's manifest, so that a room can recover without D1. */
export const BUILD_KEY = "build";
/** The newest keyframe. Inside the record's open segment, it would be written again every second. */
export const KEYFRAME_KEY = "keyframe";
/** How long a caller waits for ingest before it goes on all the same. */
const SEND_WAIT_MS = 5000;

/** A room's persistence: it writes the journal to storage, then sends the outbox and the saved data, and retries whichever fails. */
export class RoomStore {
  readonly journal: Journal;
  readonly outbox: Outbox;
  readonly saves: SaveQueue;
  readonly #host: RoomHost;
  readonly #sends = pLimit(1);
  readonly #durableWaiters: (() => void)[] = [];
  #address: RoomAddress | undefined;
  #queuedSend: Promise<void> | undefined;
  #failures = 0;
  #retrying = false;

  constructor(host: RoomHost) {
    this.#host = host;
    this.journal = new Journal(host.storage);
    this.outbox = new Outbox(host, this.journal);
    this.saves = new SaveQueue(host, this.journal);
  }

  /** Whether everything that must leave the room has left. */
  get drained(): boolean {
    return this.outbox.drained && this.saves.drained;
  }

  /** The record that an earlier instance of the room saved. */
  load(): RoomRecord | undefined {
    const text = this.journal.get(RECORD_KEY);
    return text === undefined ? undefined : parseRecord(text);
  }

  /** Commits the record together with all that is staged. The write and the sending go on in the background. */
  save(record: RoomRecord): void {
    this.saves.stage();
    const text = stringifyExact(record);
    if (text !== this.journal.get(RECORD_KEY)) this.journal.stage(RECORD_KEY, text);
    this.#address = record.address;
    this.#commit();
  }

  /** Deletes everything. The store must be drained. */
  clear(): void {
    this.outbox.prune(undefined);
    this.saves.stage();
    for (const key of [RECORD_KEY, BUILD_KEY, KEYFRAME_KEY]) this.journal.stage(key, undefined);
    this.#commit();
  }

  /** Resolves once no crash can undo what was saved, however long storage fails. */
  durable(): Promise<void> {
    return new Promise((resolve) => {
      this.#durableWaiters.push(resolve);
      void this.#writeAndSend();
    });
  }

  /** Tries to send what is due, even between retries. Resolves when ingest has it, or has failed, or is slow. */
  sent(): Promise<void> {
    return waitAtMost(this.#host.clock, SEND_WAIT_MS, this.#writeAndSend({ despiteBackoff: true }));
  }

  #commit(): void {
    this.journal.commit();
    void this.#writeAndSend();
  }

  /** Resolves after one try, and never rejects. Writes do not wait for a slow ingest. */
  async #writeAndSend({ despiteBackoff = false } = {}): Promise<void> {
    const waiters = this.#durableWaiters.splice(0);
    try {
      await this.journal.write();
      if (waiters.length > 0) await this.#host.storage.sync();
    } catch (cause) {
      this.#durableWaiters.push(...waiters);
      return this.#retry("the room's storage failed", cause);
    }
    for (const resolve of waiters) resolve();
    if (this.#retrying && !despiteBackoff) return;
    this.#queuedSend ??= this.#sends(async () => {
      this.#queuedSend = undefined;
      const address = this.#address;
      if (!address) return;
      const results = await Promise.allSettled([
        this.outbox.send((pieces) => this.#host.ingest(address, pieces)),
        this.saves.send(address.game),
      ]);
      const failed = results.find((result) => result.status === "rejected");
      if (failed) this.#retry("a batch could not be stored yet", failed.reason);
      else this.#failures = 0;
    });
    await this.#queuedSend;
  }

  #retry(what: string, cause: unknown): void {
    if (this.#retrying) return;
    this.#retrying = true;
    this.#host.warn(what, cause);
    this.#host.clock.after(backoffMs(++this.#failures), () => {
      this.#retrying = false;
      void this.#writeAndSend();
    });
  }
}
