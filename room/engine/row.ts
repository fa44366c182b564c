import type { EntityData } from "../abi/snapshot.ts";
import { JsonCell } from "./json-cell.ts";
import type { Layout, Slot } from "./layout.ts";
import { checkBounds, copyJson, fit, Misfit, sameValue, showValue } from "./values.ts";
import { requireWritable, writeGuard } from "./write-guard.ts";

export type OtherValue = string | bigint | JsonCell;

/** The state of one entity, or of the globals. The game reaches it through an entity object. */
export class Row {
  readonly layout: Layout;
  readonly id: number;
  readonly numbers: number[] = [];
  readonly others: OtherValue[] = [];
  owner: string | null = null;
  alive = true;

  constructor(layout: Layout, id: number) {
    this.layout = layout;
    this.id = id;
    // Starting from a fraction makes every row's array one of unboxed doubles.
    for (let at = 0; at < layout.numberCount; at++) this.numbers.push(0.5);
    for (let at = 0; at < layout.otherCount; at++) this.others.push("");
    for (const slot of layout.slots) {
      const initial = slot.field.default;
      this.store(slot, slot.field.type === "json" ? copyJson(initial, slot.label) : initial);
    }
  }

  /** A field's value as plain data of its own. */
  read({ field, numeric, at, axes, label }: Slot): unknown {
    if (axes) return Object.fromEntries(axes.map((axis, index) => [axis, this.numbers[at + index]]));
    if (numeric) return field.type === "boolean" ? this.numbers[at] === 1 : this.numbers[at];
    const value = this.others[at];
    return value instanceof JsonCell ? copyJson(value.value, label) : value;
  }

  /** Keeps a value that is known to fit, and that nothing else refers to. */
  store(slot: Slot, value: unknown): void {
    const { field, numeric, at, axes, label } = slot;
    if (axes) {
      for (const [index, axis] of axes.entries()) this.numbers[at + index] = Object(value)[axis];
    } else if (numeric) {
      this.numbers[at] = Number(value);
    } else if (field.type === "json") {
      const write = (apply: () => void): void => {
        // `onInput` may fault and the room play on, so what does not fit must not stay.
        const before = field.maxLength === undefined ? undefined : copyJson(value, label);
        this.change(slot, () => {
          apply();
          try {
            checkBounds(field, value, label);
          } catch (misfit) {
            if (this.others[at] === cell) this.store(slot, before);
            throw misfit;
          }
        });
      };
      const cell = new JsonCell(value, label, write);
      this.others[at] = cell;
    } else {
      this.others[at] = typeof value === "bigint" ? value : String(value);
    }
  }

  /** The game's assignment to a field. */
  write(slot: Slot, value: unknown): void {
    this.change(slot, () => this.store(slot, fit(slot.field, value, slot.label)));
  }

  writeOwner(owner: unknown): void {
    requireWritable("change", `${this.layout.def}.owner`);
    const before = this.owner;
    this.owner = readOwner(owner);
    this.#report("owner", before, this.owner);
  }

  /** Makes a change to a field, if the guard allows it, and tells whoever is tracing. */
  change(slot: Slot, apply: () => void): void {
    requireWritable("change", slot.label);
    const before = writeGuard.observer && this.read(slot);
    apply();
    if (writeGuard.observer) this.#report(slot.name, before, this.read(slot));
  }

  fields(): Record<string, unknown> {
    const fields: Record<string, unknown> = {};
    for (const slot of this.layout.slots) fields[slot.name] = this.read(slot);
    return fields;
  }

  data(): EntityData {
    return { id: this.id, def: this.layout.def, owner: this.owner, ...this.fields() };
  }

  #report(field: string, before: unknown, after: unknown): void {
    if (!writeGuard.observer || !this.alive || sameValue(before, after)) return;
    writeGuard.observer({ type: "write", def: this.layout.def, id: this.id, field, before, after });
  }
}

export function readOwner(owner: unknown): string | null {
  if (owner === null || typeof owner === "string") return owner;
  throw new Misfit(`an owner must be a player's id or null, but got ${showValue(owner)}`);
}
