import type { Seed } from "../abi/seed.ts";
import type { RandomState } from "../abi/snapshot.ts";
import { chachaBlock, keyWords } from "./chacha.ts";

/** A seeded random generator. Recordings hold its state, so each algorithm is part of their format. */
export interface Random {
  /** In [0, 1). */
  next(): number;
  readonly state: RandomState;
  /** The state as checksums cover it. A key cannot be worked back from these numbers. */
  readonly digest: number[];
  /** A generator for code that only reads the world. Drawing from it tells nothing of this one, and leaves it as it is. */
  fork(tick: number, seeds: readonly number[]): Random;
}

const WORD = 2 ** 32;
const DRAWS_PER_BLOCK = 8;

/** A nonce, which tells apart the streams of one key. The world's own is 0, 0. */
type StreamId = [number, number];

/** ChaCha20's key stream, 53 bits a draw. Its outputs reveal neither the key nor the draws to come. */
class ChaCha implements Random {
  readonly #hexKey: string;
  readonly #key: Int32Array;
  readonly #stream: StreamId;
  #draws: number;
  readonly #block = new Int32Array(16);
  #blockNumber = -1;
  #fingerprint: number | undefined;

  constructor(hexKey: string, draws: number, stream: StreamId = [0, 0], key = keyWords(hexKey)) {
    this.#hexKey = hexKey;
    this.#key = key;
    this.#draws = draws;
    this.#stream = stream;
  }

  get state(): RandomState {
    return { generator: "chacha20", key: this.#hexKey, draws: this.#draws };
  }

  get digest(): number[] {
    this.#fingerprint ??= new ChaCha(this.#hexKey, 0, [0, 1], this.#key).next();
    return [this.#fingerprint, this.#draws];
  }

  next(): number {
    const blockNumber = Math.floor(this.#draws / DRAWS_PER_BLOCK);
    if (blockNumber !== this.#blockNumber) chachaBlock(this.#key, blockNumber, this.#stream, this.#block);
    this.#blockNumber = blockNumber;
    const at = 2 * (this.#draws++ - blockNumber * DRAWS_PER_BLOCK);
    // A block has two words for each of its draws.
    return (((this.#block[at] as number) >>> 11) * WORD + ((this.#block[at + 1] as number) >>> 0)) / 2 ** 53;
  }

  fork(tick: number, seeds: readonly number[]): Random {
    return new ChaCha(this.#hexKey, 0, [tick + 1, Sfc32.seeded(...seeds).next() * WORD], this.#key);
  }
}

const bits = new DataView(new ArrayBuffer(8));

/** sfc32, 32 bits a draw: the generator of worlds whose seed is a bare number. Its outputs give its state away. */
class Sfc32 implements Random {
  readonly #state: Int32Array;

  constructor(state: readonly number[]) {
    this.#state = Int32Array.from(state);
  }

  /** A generator for any list of numbers, whole or not. */
  static seeded(...seeds: number[]): Sfc32 {
    const random = new Sfc32([0x243f6a88, 0x13198a2e, 0x299f31d0, 1]);
    for (const seed of seeds) {
      bits.setFloat64(0, seed);
      // The state has four words.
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

  get digest(): number[] {
    return this.state;
  }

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
    return (result >>> 0) / WORD;
  }

  fork(tick: number, seeds: readonly number[]): Random {
    return Sfc32.seeded(tick, ...seeds);
  }
}

/** The generator that a keyframe holds. */
export function restoreRandom(state: RandomState): Random {
  return Array.isArray(state) ? new Sfc32(state) : new ChaCha(state.key, state.draws);
}

/** A new world's generator. */
export function seededRandom(seed: Seed): Random {
  return typeof seed === "number" ? Sfc32.seeded(seed) : new ChaCha(seed.key, 0);
}

/** The generator that a game's modules draw from while they load. */
export function loadRandom(loadSeed: string | undefined): Random {
  return loadSeed === undefined ? Sfc32.seeded(0) : new ChaCha(loadSeed, 0);
}
