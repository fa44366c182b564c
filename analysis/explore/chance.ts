import { type Random, seededRandom } from "../../room/engine/random.ts";

/** Seeded random choices. */
export class Chance {
  readonly #random: Random;

  constructor(seed: number) {
    this.#random = seededRandom(seed);
  }

  /** In [0, 1). */
  fraction(): number {
    return this.#random.next();
  }

  /** True with this probability. */
  flip(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** A whole number from 0 to just below `count`. */
  below(count: number): number {
    return Math.floor(this.fraction() * count);
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  /** One of the items, each as likely as its weight. */
  weighted<T>(items: readonly T[], weightOf: (item: T, index: number) => number): T | undefined {
    const weights = items.map(weightOf);
    let left = this.fraction() * weights.reduce((sum, weight) => sum + weight, 0);
    return items.find((_, index) => {
      left -= weights[index] ?? 0;
      return left < 0;
    });
  }
}
