import type { Entry } from "../../room/abi/entry.ts";
import { MAX_LIVE_ENTRIES } from "../limits.ts";

/** The newest entries of a room's log, and how many came before them. */
export interface LogTail {
  entries: Entry[];
  dropped: number;
}

/** The newest entries of a room's log, in memory. It runs on through a reload or a rollover. */
export class LiveLog {
  #entries: Entry[] = [];
  #total = 0;

  /** A log that has had `total` entries, of which these are the last. */
  constructor(entries: Entry[] = [], total = 0) {
    this.add(entries);
    this.#total = Math.max(total, entries.length);
  }

  /** The count of entries since the room's last start, held or not. */
  get total(): number {
    return this.#total;
  }

  add(entries: Entry[]): void {
    for (const entry of entries) this.#entries.push(entry);
    this.#total += entries.length;
    if (this.#entries.length > 1.25 * MAX_LIVE_ENTRIES)
      this.#entries = this.#entries.slice(-MAX_LIVE_ENTRIES);
  }

  tail(): LogTail {
    const entries = this.#entries.slice(-MAX_LIVE_ENTRIES);
    return { entries, dropped: this.total - entries.length };
  }
}
