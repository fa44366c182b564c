import type { Row } from "./row.ts";
import type { State } from "./state.ts";

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/** A 64-bit hash in two 32-bit lanes. Each step is reversible, so one changed word always changes the result. */
class Hasher {
  #low = 0x243f6a88;
  #high = 0x13198a2e;

  words(first: number, second: number): void {
    const low = Math.imul(this.#low ^ first, 0x2c1b3c6d);
    const high = Math.imul(this.#high ^ second, 0x297a2d39);
    this.#low = ((low << 15) | (low >>> 17)) ^ high;
    this.#high = (((high << 13) | (high >>> 19)) + this.#low) | 0;
  }

  numbers(values: readonly number[]): void {
    for (const value of values) {
      // The bits of a NaN vary between processors.
      if (Number.isNaN(value)) {
        this.words(0, 0x7ff80000);
      } else {
        double[0] = value;
        // Both halves exist.
        this.words(halves[0] as number, halves[1] as number);
      }
    }
  }

  text(text: string | null): void {
    this.words(text === null ? -1 : text.length, 0);
    if (text === null) return;
    for (let at = 0; at < text.length; at += 2) {
      this.words(text.charCodeAt(at), at + 1 < text.length ? text.charCodeAt(at + 1) : 0);
    }
  }

  row(row: Row): void {
    this.words(row.id, 0);
    this.text(row.owner);
    this.numbers(row.numbers);
    for (const value of row.others) this.text(typeof value === "object" ? value.exactText : String(value));
  }

  digest(): string {
    this.words(0, 0);
    this.words(0, 0);
    return [this.#high, this.#low].map((lane) => (lane >>> 0).toString(16).padStart(8, "0")).join("");
  }
}

/**
 * Covers the world, but not resources, whose bytes may differ for one state, nor which invariants are broken,
 * so that adding an invariant changes no checksum. Observed sessions hold these checksums and have no
 * build of their own, so the algorithm is part of their format.
 */
export function checksumOf(state: State): string {
  const hasher = new Hasher();
  hasher.numbers([state.tick, state.nextId, Number(state.locked), ...state.random.state]);
  hasher.text(state.ended);
  for (const { id } of state.players) hasher.text(id);
  for (const [name, value] of state.tuned) {
    hasher.text(name);
    hasher.text(String(value));
  }
  for (const { type, index, fromTick, open } of state.phases.values()) {
    hasher.text(type);
    hasher.numbers([index, fromTick, Number(open)]);
  }
  hasher.row(state.globals.row);
  for (const def of [...state.populations.keys()].sort()) {
    const rows = state.populations.get(def)?.rows ?? [];
    if (rows.length > 0) hasher.text(def);
    for (const row of rows) hasher.row(row);
  }
  return hasher.digest();
}
