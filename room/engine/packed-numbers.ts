import type { Row } from "./row.ts";
import type { State } from "./state.ts";

/*
 * The numbers that changed in one tick of an observed game. As objects and as text they would cost its tick
 * several times as much. For each entity, little-endian: its id as an int32; a mask with a bit for each of its
 * row's numbers, in whole bytes; then a float64 for each bit that is set.
 */

const ID_BYTES = 4;
const NUMBER_BYTES = 8;

function maskBytes({ numbers }: Row): number {
  return (numbers.length + 7) >> 3;
}

/** Packs one tick after another, in a buffer that it uses again. */
export class NumberPacker {
  #view = new DataView(new ArrayBuffer(0));
  #end = 0;

  begin(): void {
    this.#end = 0;
  }

  /** Adds those of `next` that differ from the row's own numbers. */
  add(row: Row, next: readonly number[]): void {
    const { numbers } = row;
    const maskAt = this.#end + ID_BYTES;
    const valuesAt = maskAt + maskBytes(row);
    const view = this.#reserve(valuesAt + numbers.length * NUMBER_BYTES);
    let end = valuesAt;
    let mask = 0;
    for (let at = 0; at < numbers.length; at++) {
      const value = next[at] ?? 0;
      if (!Object.is(value, numbers[at])) {
        mask |= 1 << (at & 7);
        view.setFloat64(end, value, true);
        end += NUMBER_BYTES;
      }
      view.setUint8(maskAt + (at >> 3), mask);
      if ((at & 7) === 7) mask = 0;
    }
    if (end === valuesAt) return;
    view.setInt32(this.#end, row.id, true);
    this.#end = end;
  }

  /** What was added since `begin`, unless nothing changed. */
  take(): Uint8Array<ArrayBuffer> | undefined {
    return this.#end === 0 ? undefined : new Uint8Array(this.#view.buffer.slice(0, this.#end));
  }

  #reserve(size: number): DataView {
    if (size > this.#view.byteLength) {
      const grown = new Uint8Array(2 * size);
      grown.set(new Uint8Array(this.#view.buffer));
      this.#view = new DataView(grown.buffer);
    }
    return this.#view;
  }
}

/** Writes packed numbers to their rows. It stops at bytes that make no sense, and the next checksum tells. */
export function applyNumbers(state: State, bytes: Uint8Array): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let next = 0; next + ID_BYTES <= bytes.length; ) {
    const row = state.members.get(view.getInt32(next, true))?.row;
    if (!row) return;
    const { numbers } = row;
    const maskAt = next + ID_BYTES;
    next = maskAt + maskBytes(row);
    for (let at = 0; at < numbers.length; at++) {
      if (((bytes[maskAt + (at >> 3)] ?? 0) & (1 << (at & 7))) === 0) continue;
      if (next + NUMBER_BYTES > bytes.length) return;
      numbers[at] = view.getFloat64(next, true);
      next += NUMBER_BYTES;
    }
  }
}
