/** A rate limit that allows bursts. It starts full. */
export class TokenBucket {
  readonly #perMs: number;
  readonly #burst: number;
  #left: number;
  #filledAt = 0;

  constructor(perSecond: number, burst: number) {
    this.#perMs = perSecond / 1000;
    this.#burst = burst;
    this.#left = burst;
  }

  /** Whether there is that much. */
  holds(amount: number, now: number): boolean {
    this.#left = Math.min(this.#burst, this.#left + Math.max(0, now - this.#filledAt) * this.#perMs);
    this.#filledAt = now;
    return this.#left >= amount;
  }

  /** Takes `amount` if there is that much. */
  spend(amount: number, now: number): boolean {
    if (!this.holds(amount, now)) return false;
    this.#left -= amount;
    return true;
  }
}
