import { JsonCell } from "../json/cell.ts";
import { JsonChanges } from "../json/changes.ts";
import type { JsonPatch } from "../json/patch.ts";
import type { Slot } from "../layout.ts";
import type { Row } from "../row.ts";
import { isShown } from "../visibility.ts";

/** How a row has changed from one round of frames to the next. */
export class RowChanges {
  readonly row: Row;
  /** The fields that changed, in declared order. */
  readonly slots: Slot[] = [];
  ownerChanged = false;
  /** For those fields: what the row's numbers were, and by `Slot.at` the edits of each `json` value. */
  readonly numbersBefore: number[];
  readonly edits: JsonPatch[] = [];
  /** By clearance, the changes in each encoding. The first writer that needs one makes it. */
  readonly texts: (string | undefined)[] = [];
  readonly bytes: (Uint8Array | undefined)[] = [];
  #owner: string | null;
  readonly #numbers: number[];
  readonly #others: (string | bigint | JsonChanges)[];

  constructor(row: Row) {
    this.row = row;
    this.#owner = row.owner;
    this.#numbers = [...row.numbers];
    this.numbersBefore = [...row.numbers];
    this.#others = row.others.map((value) => (value instanceof JsonCell ? new JsonChanges(value) : value));
  }

  /** Finds what has changed since the last call. */
  refresh(): void {
    const { row, slots } = this;
    if (slots.length > 0 || this.ownerChanged) slots.length = this.texts.length = this.bytes.length = 0;
    for (const slot of row.layout.slots) {
      if (slot.numeric ? this.#refreshNumbers(slot) : this.#refreshOther(slot)) slots.push(slot);
    }
    this.ownerChanged = this.#owner !== row.owner;
    this.#owner = row.owner;
  }

  /** Whether anything changed that this clearance shows. */
  showsAt(clearance: number): boolean {
    return this.ownerChanged || this.slots.some(({ field }) => isShown(field, clearance));
  }

  #refreshNumbers({ at, axes }: Slot): boolean {
    let changed = false;
    for (let index = at; index < at + (axes?.length ?? 1); index++) {
      const [before, value] = [this.#numbers[index] ?? 0, this.row.numbers[index] ?? 0];
      changed ||= !Object.is(value, before);
      this.numbersBefore[index] = before;
      this.#numbers[index] = value;
    }
    return changed;
  }

  #refreshOther({ at }: Slot): boolean {
    const [before, value = ""] = [this.#others[at], this.row.others[at]];
    if (!(value instanceof JsonCell)) {
      this.#others[at] = value;
      return before !== value;
    }
    this.edits[at] = before instanceof JsonChanges ? before.take(value) : [];
    return this.edits[at].length > 0;
  }
}
