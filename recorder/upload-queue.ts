import { type ErrorCode, messageOf, TickreelError } from "../room/errors.ts";
import type { Delivery, Sink } from "../room/recording/sink.ts";
import type { TickRange } from "../room/recording/stream.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** While `drain` waits, so that a sink which comes back near the end of its patience is still found. */
const LONGEST_AWAITED_RETRY_MS = 500;
/** `drain` stops waiting for a sink that has taken nothing for this long. */
export const PATIENCE_MS = 10_000;

/** Errors after which the same segment may yet be taken. So may it after any error that is not Tickreel's own. */
const PASSING: readonly ErrorCode[] = ["unavailable", "too-many", "internal"];

/** Ticks that never reached the sink. */
export interface Loss extends TickRange {
  session: string;
  reason: string;
}

interface Parcel {
  delivery: Delivery;
  bytes: number;
}

/** Carries segments to a sink, in order and off the game's path. It retries, and holds a bounded number of bytes. */
export class Courier {
  readonly #sink: Sink;
  readonly #maxBytes: number;
  readonly #onLoss: (loss: Loss) => void;
  #queue: Parcel[] = [];
  #bytes = 0;
  #writing: AbortController | undefined;
  #retryMs = FIRST_RETRY_MS;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #trouble = "";
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #waiters: (() => void)[] = [];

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
   * A full buffer turns away the newest segment, not the oldest: what it holds can then still be replayed.
   * A final segment always gets in, since it is what tells a reader where the gap ends.
   */
  send(delivery: Delivery, bytes: number): void {
    if (!this.fits(bytes) && !delivery.segment.header.final) {
      this.#lose(delivery, `the buffer is full${this.#trouble && ` (${this.#trouble})`}`);
      return;
    }
    this.#queue.push({ delivery, bytes });
    this.#bytes += bytes;
    void this.#deliver();
  }

  /** Tries again at once, and resolves when nothing is left or patience has run out. It never rejects. */
  drain(): Promise<void> {
    const drained = new Promise<void>((resolve) => this.#waiters.push(resolve));
    if (this.#deadline === undefined) this.#progress();
    this.#retryMs = FIRST_RETRY_MS;
    this.#resume();
    return drained;
  }

  /** Gives up on whatever is left, so that no timer or request keeps the process alive. */
  abandon(): void {
    const reason = this.#trouble || `the sink did not answer in ${PATIENCE_MS / 1000} s`;
    for (const { delivery } of this.#queue.splice(0)) this.#lose(delivery, reason);
    this.#bytes = 0;
    this.#writing?.abort();
    this.#resume();
    this.#release();
  }

  #resume(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    void this.#deliver();
  }

  async #deliver(): Promise<void> {
    while (!this.#writing && this.#retry === undefined && this.#queue[0]) {
      const parcel = this.#queue[0];
      this.#writing = new AbortController();
      try {
        // A sink that finishes at once is not awaited, so that a game which never yields loses nothing.
        const written = this.#sink.write(parcel.delivery, this.#writing.signal);
        if (written) await written;
        this.#remove(parcel);
      } catch (error) {
        if (parcel === this.#queue[0]) this.#fail(parcel, error);
      }
      this.#writing = undefined;
    }
  }

  #fail(parcel: Parcel, error: unknown): void {
    this.#trouble = messageOf(error);
    if (error instanceof TickreelError && !PASSING.includes(error.code)) {
      this.#lose(parcel.delivery, this.#trouble);
      this.#remove(parcel);
      return;
    }
    this.#retry = setTimeout(() => this.#resume(), this.#retryMs);
    this.#retryMs = Math.min(
      2 * this.#retryMs,
      this.#waiters.length > 0 ? LONGEST_AWAITED_RETRY_MS : LONGEST_RETRY_MS,
    );
  }

  #remove(parcel: Parcel): void {
    // It may have been given up on while it was being written.
    if (parcel !== this.#queue[0]) return;
    this.#queue.shift();
    this.#bytes -= parcel.bytes;
    this.#trouble = "";
    this.#retryMs = FIRST_RETRY_MS;
    this.#progress();
  }

  /** Releases whoever waits if nothing is left, and otherwise renews their patience. */
  #progress(): void {
    clearTimeout(this.#deadline);
    if (this.#queue.length === 0) this.#release();
    else if (this.#waiters.length > 0) this.#deadline = setTimeout(() => this.#release(), PATIENCE_MS);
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
