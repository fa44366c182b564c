import { signal } from "@preact/signals";
import type { Stream } from "../../room/recording/stream.ts";
import { type Replay, yielding } from "./recording.ts";

/** What a piece of work is given. */
export interface Turn<T> {
  /** Aborts when the work is overtaken, or the viewer is left. */
  signal: AbortSignal;
  /** The session. Reading it fails once `signal` has aborted, which ends any replay. */
  stream: Stream;
  /** Shows a part of the answer early. */
  show(value: T): void;
}

/** Slow work over a session, of which only the latest counts. Unlike `useAnswer`, it goes on while its tab is closed. */
export class LatestWork<T> {
  readonly outcome = signal<{ value?: T; error?: unknown; busy?: boolean }>({});
  readonly #replay: Replay;
  #latest: AbortController | undefined;

  constructor(replay: Replay) {
    this.#replay = replay;
    replay.closed.addEventListener("abort", () => this.clear());
  }

  /** `meanwhile` is shown until the work has something. */
  start(work: (turn: Turn<T>) => Promise<T>, meanwhile?: T): void {
    this.#latest?.abort();
    this.#latest = new AbortController();
    const { signal } = this.#latest;
    const tell = (outcome: typeof this.outcome.value): void => {
      if (!signal.aborted) this.outcome.value = outcome;
    };
    const show = (value: T | undefined): void => tell({ value, busy: true });
    show(meanwhile);
    work({ signal, stream: yielding(this.#replay.stream, signal), show }).then(
      (value) => tell({ value }),
      (error: unknown) => tell({ error }),
    );
  }

  clear(): void {
    this.#latest?.abort();
    this.outcome.value = {};
  }
}
