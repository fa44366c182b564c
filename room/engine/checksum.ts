import { stringifyExact } from "../exact-json.ts";
import type { Row } from "./row.ts";
import type { State } from "./state.ts";

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);
/** The high word of the one NaN that stands for all, since their bits vary between processors. */
const NAN_WORD = 0x7ff80000;

/** A 64-bit hash in two 32-bit lanes. Each step is reversible, so one changed word always changes the result. */
class Hasher {
  /** In a typed array, since a property would box each value that is not a small integer. Both lanes exist. */
  readonly #lanes = Int32Array.of(0x243f6a88, 0x13198a2e);

  words(first: number, second: number): void {
    const lanes = this.#lanes;
    const low = Math.imul((lanes[0] as number) ^ first, 0x2c1b3c6d);
    const high = Math.imul((lanes[1] as number) ^ second, 0x297a2d39);
    const mixed = ((low << 15) | (low >>> 17)) ^ high;
    lanes[0] = mixed;
    lanes[1] = ((high << 13) | (high >>> 19)) + mixed;
  }

  numbers(values: readonly number[]): void {
    for (let index = 0; index < values.length; index++) {
      double[0] = values[index] as number;
      if (Number.isNaN(double[0])) this.words(0, NAN_WORD);
      else this.words(halves[0] as number, halves[1] as number);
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
    return Array.from(this.#lanes.toReversed(), (lane) => (lane >>> 0).toString(16).padStart(8, "0")).join(
      "",
    );
  }
}

function byName([a]: [string, unknown], [b]: [string, unknown]): number {
  return a < b ? -1 : 1;
}

/**
 * Covers the world, but not resources, whose bytes may differ for one state, nor which invariants are broken,
 * so that adding an invariant changes no checksum. Observed sessions hold these checksums and have no
 * build of their own, so the algorithm is part of their format.
 */
export function checksumOf(state: State): string {
  const hasher = new Hasher();
  hasher.numbers([state.tick, state.nextId, Number(state.locked), ...state.random.digest]);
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
  if (state.sleptMs > 0 || state.wakeAtMs !== undefined)
    hasher.numbers([state.sleptMs, state.wakeAtMs ?? -1]);
  for (const { values } of state.saved.entries)
    hasher.text(stringifyExact(Object.entries(values).sort(byName)));
  if (state.history) hasher.text(stringifyExact({ ...state.history.data(), despawned: [] }));
  hasher.row(state.globals.row);
  for (const def of [...state.populations.keys()].sort()) {
    const rows = state.populations.get(def)?.rows ?? [];
    if (rows.length > 0) hasher.text(def);
    for (const row of rows) hasher.row(row);
  }
  return hasher.digest();
}
