import { type ErrorCode, messageOf, TickreelError } from "../room/errors.ts";
import type { Delivery, Sink } from "../room/recording/sink.ts";
import type { TickRange } from "../room/recording/stream.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** The longest wait between retries during `drain`, so that a sink which recovers just before the timeout is found. */
const LONGEST_AWAITED_RETRY_MS = 500;
/** `drain` stops waiting for a sink that has taken nothing for this long. */
const DRAIN_TIMEOUT_MS = 10_000;

/** The error codes after which a write is retried. So is one that fails with any error but a `TickreelError`. */
const RETRYABLE: readonly ErrorCode[] = ["unavailable", "too-many", "internal"];

/** Ticks that never reached the sink. */
export interface Loss extends TickRange {
  session: string;
  reason: string;
}

interface Upload {
  delivery: Delivery;
  bytes: number;
}

/** Sends segments to a sink in order, without blocking the game. It retries, and holds a bounded number of bytes. */
export class UploadQueue {
  readonly #sink: Sink;
  readonly #maxBytes: number;
  readonly #onLoss: (loss: Loss) => void;
  #queue: Upload[] = [];
  #bytes = 0;
  #writing: AbortController | undefined;
  #retryMs = FIRST_RETRY_MS;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #lastError = "";
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #waiters: (() => void)[] = [];
  #stopWatchingExit: (() => void) | undefined;

  constructor(sink: Sink, maxBytes: number, onLoss: (loss: Loss) => void) {
    this.#sink = sink;
    this.#maxBytes = maxBytes;
    this.#onLoss = onLoss;
  }

  /** Whether the buffer has room. It always has for one segment, however large. */
  fits(bytes: number): boolean {
    return this.#queue.length === 0 || this.#bytes + bytes <= this.#maxBytes;
  }

  /**
   * Queues a segment. A full buffer turns away the newest segment, not the oldest: what it holds can then still be replayed.
   * A final segment always gets in, since it is what tells a reader where the gap ends.
   */
  send(delivery: Delivery, bytes: number): void {
    if (!this.fits(bytes) && !delivery.segment.header.final) {
      this.#lose(delivery, `the buffer is full${this.#lastError && ` (${this.#lastError})`}`);
      return;
    }
    this.#queue.push({ delivery, bytes });
    this.#bytes += bytes;
    this.#stopWatchingExit ??= this.#sink.onExit?.(() => this.#rewrite());
    void this.#deliver();
  }

  /** Tries again at once, and resolves when nothing is left or after `DRAIN_TIMEOUT_MS` with no progress. It never rejects. */
  drain(): Promise<void> {
    const drained = new Promise<void>((resolve) => this.#waiters.push(resolve));
    if (this.#deadline === undefined) this.#progress();
    this.#retryMs = FIRST_RETRY_MS;
    this.#resume();
    return drained;
  }

  /** Gives up on whatever is left, so that no timer or request keeps the process alive. */
  abandon(): void {
    const reason = this.#lastError || `the sink did not answer in ${DRAIN_TIMEOUT_MS / 1000} s`;
    for (const { delivery } of this.#queue.splice(0)) this.#lose(delivery, reason);
    this.#bytes = 0;
    this.#writing?.abort();
    this.#resume();
    this.#progress();
  }

  /** Starts the current write again. As the process exits, one that is under way would never finish. */
  #rewrite(): void {
    this.#writing?.abort();
    this.#writing = undefined;
    this.#resume();
  }

  #resume(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    void this.#deliver();
  }

  async #deliver(): Promise<void> {
    while (!this.#writing && this.#retry === undefined && this.#queue[0]) {
      const upload = this.#queue[0];
      this.#writing = new AbortController();
      try {
        // A sink that finishes at once is not awaited, so that a game which never yields loses nothing.
        const written = this.#sink.write(upload.delivery, this.#writing.signal);
        if (written) await written;
        this.#remove(upload);
      } catch (error) {
        if (upload === this.#queue[0]) this.#fail(upload, error);
      }
      this.#writing = undefined;
    }
  }

  #fail(upload: Upload, error: unknown): void {
    this.#lastError = messageOf(error);
    if (error instanceof TickreelError && !RETRYABLE.includes(error.code)) {
      this.#lose(upload.delivery, this.#lastError);
      this.#remove(upload);
      return;
    }
    this.#retry = setTimeout(() => this.#resume(), this.#retryMs);
    this.#retryMs = Math.min(
      2 * this.#retryMs,
      this.#waiters.length > 0 ? LONGEST_AWAITED_RETRY_MS : LONGEST_RETRY_MS,
    );
  }

  #remove(upload: Upload): void {
    // It may have been given up on while it was being written.
    if (upload !== this.#queue[0]) return;
    this.#queue.shift();
    this.#bytes -= upload.bytes;
    this.#lastError = "";
    this.#retryMs = FIRST_RETRY_MS;
    this.#progress();
  }

  /** Resolves the calls of `drain` if nothing is left, and otherwise restarts their timeout. */
  #progress(): void {
    clearTimeout(this.#deadline);
    if (this.#queue.length === 0) {
      this.#stopWatchingExit?.();
      this.#stopWatchingExit = undefined;
      this.#release();
    } else if (this.#waiters.length > 0) this.#deadline = setTimeout(() => this.#release(), DRAIN_TIMEOUT_MS);
  }

  #release(): void {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    for (const release of this.#waiters.splice(0)) release();
  }

  #lose({ segment: { header } }: Delivery, reason: string): void {
    const fromTick = Math.min(header.seq === 0 ? header.startTick : header.startTick + 1, header.endTick);
    this.#onLoss({ session: header.session, fromTick, toTick: header.endTick, reason });
  }
}
