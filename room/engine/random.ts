const bits = new DataView(new ArrayBuffer(8));

/** The generator sfc32. Recordings hold its state, so the algorithm is part of their format. */
export class Random {
  readonly #state: Int32Array;

  constructor(state: readonly number[]) {
    this.#state = Int32Array.from(state);
  }

  /** A generator for any list of numbers, whole or not. */
  static seeded(...seeds: number[]): Random {
    const random = new Random([0x243f6a88, 0x13198a2e, 0x299f31d0, 1]);
    for (const seed of seeds) {
      bits.setFloat64(0, seed);
      random.#state[0] = (random.#state[0] as number) ^ bits.getInt32(0);
      random.#state[1] = (random.#state[1] as number) ^ bits.getInt32(4);
      // Nearby seeds start alike; these rounds pull them apart.
      for (let round = 0; round < 12; round++) random.next();
    }
    return random;
  }

  get state(): number[] {
    return [...this.#state];
  }

  /** In [0, 1). */
  next(): number {
    const state = this.#state;
    // The state always has four words.
    const b = state[1] as number;
    const c = state[2] as number;
    const counter = state[3] as number;
    const result = ((state[0] as number) + b + counter) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    state[3] = counter + 1;
    return (result >>> 0) / 2 ** 32;
  }
}
