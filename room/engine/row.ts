import type { EntityData } from "../abi/snapshot.ts";
import { JsonCell } from "./json/cell.ts";
import { sameJson } from "./json/patch.ts";
import type { Layout, Slot } from "./layout.ts";
import { fit, Misfit, showValue } from "./values.ts";
import type { Vector } from "./vector.ts";
import { VectorCell } from "./vector-cell.ts";
import { requireWritable, writeGuard } from "./write-guard.ts";

export type OtherValue = string | bigint | JsonCell;

/** The state of one entity, or of the globals. The game reaches it through an entity object. */
export class Row {
  readonly layout: Layout;
  readonly id: number;
  readonly numbers: number[] = [];
  readonly others: OtherValue[] = [];
  /** By the index of their first component, and made when the game first uses them. */
  readonly vectors: (Vector | undefined)[] = [];
  readonly #vectorCells: (VectorCell | undefined)[] = [];
  owner: string | null = null;
  alive = true;
  /** A trace hears of the values that an entity is spawned with from the spawn itself. */
  #spawning = false;

  constructor(layout: Layout, id: number) {
    this.layout = layout;
    this.id = id;
    // Starting from a fraction makes every row's array one of unboxed doubles.
    for (let at = 0; at < layout.numberCount; at++) this.numbers.push(0.5);
    for (let at = 0; at < layout.otherCount; at++) this.others.push("");
    for (const slot of layout.slots) this.store(slot, slot.field.default);
  }

  /** Whether a trace is to be told of this row's changes. */
  get traced(): boolean {
    return writeGuard.observer !== null && this.alive && !this.#spawning;
  }

  vectorCell(slot: Slot): VectorCell {
    const cell = this.#vectorCells[slot.at] ?? new VectorCell(this, slot);
    this.#vectorCells[slot.at] = cell;
    return cell;
  }

  /** A field's value as plain data of its own. */
  read({ field, numeric, at, axes }: Slot): unknown {
    if (axes) return Object.fromEntries(axes.map((axis, index) => [axis, this.numbers[at + index]]));
    if (numeric) return field.type === "boolean" ? this.numbers[at] === 1 : this.numbers[at];
    const value = this.others[at];
    return value instanceof JsonCell ? value.copy() : value;
  }

  /** Keeps a copy of a value that is known to fit, with no check and no trace. */
  store(slot: Slot, value: unknown): void {
    const { field, numeric, at, axes } = slot;
    if (axes) {
      for (const [index, axis] of axes.entries()) this.numbers[at + index] = Object(value)[axis];
    } else if (numeric) {
      this.numbers[at] = Number(value);
    } else if (field.type === "json") {
      this.others[at] = new JsonCell(this, slot, value);
    } else {
      this.others[at] = typeof value === "bigint" ? value : String(value);
    }
  }

  /** The game's assignment to a field. */
  write(slot: Slot, value: unknown): void {
    const held = slot.numeric ? undefined : this.others[slot.at];
    if (slot.axes) this.vectorCell(slot).assign(value);
    else if (held instanceof JsonCell) held.assign(value);
    else this.change(slot, () => this.store(slot, fit(slot.field, value, slot.label)));
  }

  /** Assigns the values that the game spawns an entity with. If one does not fit, the row is of no more use. */
  initialize(fields: object): void {
    const { def, slots, slotsByName } = this.layout;
    this.#spawning = true;
    try {
      for (const [name, value] of Object.entries(fields)) {
        const slot = slotsByName.get(name);
        if (!slot) {
          const known = slots.map((declared) => declared.name).join(", ") || "none";
          throw new TypeError(`${def} has no field ${showValue(name)}; it has ${known}`);
        }
        if (value !== undefined) this.write(slot, value);
      }
    } catch (error) {
      this.release();
      throw error;
    }
    this.#spawning = false;
  }

  /** Takes the row out of the world. What its fields hold may then move to other fields. */
  release(): void {
    for (const value of this.others) if (value instanceof JsonCell) value.release();
    this.alive = false;
    for (const cell of this.#vectorCells) cell?.release();
  }

  writeOwner(owner: unknown): void {
    requireWritable("change", `${this.layout.def}.owner`);
    const before = this.owner;
    this.owner = readOwner(owner);
    this.report("owner", before, this.owner);
  }

  /** Makes a change to a field, if the guard allows it, and tells whoever is tracing. */
  change(slot: Slot, apply: () => void, site?: Error): void {
    requireWritable("change", slot.label);
    const before = this.traced && this.read(slot);
    apply();
    if (this.traced) this.report(slot.name, before, this.read(slot), site);
  }

  fields(): Record<string, unknown> {
    const fields: Record<string, unknown> = {};
    for (const slot of this.layout.slots) fields[slot.name] = this.read(slot);
    return fields;
  }

  data(): EntityData {
    return { id: this.id, def: this.layout.def, owner: this.owner, ...this.fields() };
  }

  /** Tells whoever is tracing of a change. `site` was made on the line to blame, if that is not the running one. */
  report(field: string, before: unknown, after: unknown, site?: Error): void {
    if (!this.traced || sameJson(before, after)) return;
    writeGuard.observer?.({ type: "write", def: this.layout.def, id: this.id, field, before, after }, site);
  }
}

export function readOwner(owner: unknown): string | null {
  if (owner === null || typeof owner === "string") return owner;
  throw new Misfit(`an owner must be a player's id or null, but got ${showValue(owner)}`);
}
