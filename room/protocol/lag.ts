/** A simulated network. */
export interface Lag {
  /** The round trip, in milliseconds. */
  lag: number;
  /** Each way, a message takes up to this many milliseconds more or less. */
  jitter: number;
}

export const MAX_LAG_MS = 2000;

/** One direction of a simulated network. As over TCP, no message is lost, and none overtakes another. */
export class DelayLine {
  readonly #lag: Lag;
  readonly #random: () => number;
  #lastAt = -Infinity;

  constructor(lag: Lag, random: () => number) {
    this.#lag = lag;
    this.#random = random;
  }

  /** When a message that is sent now arrives. */
  arrivalOf(nowMs: number): number {
    const { lag, jitter } = this.#lag;
    this.#lastAt = Math.max(this.#lastAt, nowMs, nowMs + lag / 2 + jitter * (2 * this.#random() - 1));
    return this.#lastAt;
  }
}
