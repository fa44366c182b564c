import type { Entry } from "../room/abi/entry.ts";
import { MAX_LIVE_ENTRIES } from "./limits.ts";

/** The newest entries of a room's log, and how many came before them. */
export interface LogTail {
  entries: Entry[];
  dropped: number;
}

/** A room's log since its last start. It runs on through a reload or a rollover. */
export class LiveLog {
  #entries: Entry[] = [];
  /** Every entry since the start, held or not. */
  total = 0;

  add(entries: Entry[]): void {
    for (const entry of entries) this.#entries.push(entry);
    this.total += entries.length;
    if (this.#entries.length > 1.25 * MAX_LIVE_ENTRIES)
      this.#entries = this.#entries.slice(-MAX_LIVE_ENTRIES);
  }

  tail(): LogTail {
    const entries = this.#entries.slice(-MAX_LIVE_ENTRIES);
    return { entries, dropped: this.total - entries.length };
  }
}
