const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);
/** The high word of the one NaN that stands for all, since their bits vary between processors. */
const NAN_WORD = 0x7ff80000;
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

function hexOf(word: number): string {
  return `${HEX[word >>> 24]}${HEX[(word >>> 16) & 255]}${HEX[(word >>> 8) & 255]}${HEX[word & 255]}`;
}

/**
 * A 64-bit hash in two 32-bit lanes. Each step is reversible, so one changed word always changes the result.
 * Both lanes exist, and every index is within its array, which is what the casts say.
 */
export class Hasher {
  /** In a typed array, since a property would box each value that is not a small integer. */
  readonly #lanes = new Int32Array(2);

  /** Begins a hash. Making a hasher costs more than hashing a small world. */
  begin(): this {
    this.#lanes[0] = 0x243f6a88;
    this.#lanes[1] = 0x13198a2e;
    return this;
  }

  words(first: number, second: number): void {
    const lanes = this.#lanes;
    const low = Math.imul((lanes[0] as number) ^ first, 0x2c1b3c6d);
    const high = Math.imul((lanes[1] as number) ^ second, 0x297a2d39);
    const mixed = ((low << 15) | (low >>> 17)) ^ high;
    lanes[0] = mixed;
    lanes[1] = ((high << 13) | (high >>> 19)) + mixed;
  }

  number(value: number): void {
    double[0] = value;
    if (Number.isNaN(value)) this.words(0, NAN_WORD);
    else this.words(halves[0] as number, halves[1] as number);
  }

  numbers(values: readonly number[]): void {
    for (let index = 0; index < values.length; index++) this.number(values[index] as number);
  }

  text(text: string | null): void {
    this.words(text === null ? -1 : text.length, 0);
    if (text === null) return;
    for (let at = 0; at < text.length; at += 2) {
      this.words(text.charCodeAt(at), at + 1 < text.length ? text.charCodeAt(at + 1) : 0);
    }
  }

  /** Ends the hash, and gives it as 16 hexadecimal digits. */
  hex(): string {
    this.#finish();
    return hexOf(this.#lanes[1] as number) + hexOf(this.#lanes[0] as number);
  }

  /** Ends the hash, and gives 52 bits of it. */
  integer(): number {
    this.#finish();
    return ((this.#lanes[1] as number) >>> 12) * 2 ** 32 + ((this.#lanes[0] as number) >>> 0);
  }

  #finish(): void {
    this.words(0, 0);
    this.words(0, 0);
  }
}
