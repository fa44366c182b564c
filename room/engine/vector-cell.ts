import { Facade } from "./facade.ts";
import { Follower } from "./follower.ts";
import { nodeOf } from "./json/node.ts";
import type { Slot } from "./layout.ts";
import { StageMap } from "./stage.ts";
import { fit } from "./values.ts";
import { Vector, type VectorField } from "./vector.ts";
import { requireWritable, writeGuard } from "./write-guard.ts";

/** What a vector field needs of its row. */
export interface VectorRow {
  readonly numbers: number[];
  /** By the index of their first component, the vectors that the game has read. */
  readonly vectors: (Vector | undefined)[];
  readonly alive: boolean;
  change(slot: Slot, apply: () => void, site?: Error): void;
}

/** For a vector that this stage assigned to a second field, that field: it moves there if its own lets go. */
const heirs = new StageMap<VectorCell, VectorCell>();

function isStored(source: object): boolean {
  return Facade.isStored(source) || (nodeOf(source)?.inWorld ?? false);
}

/** One vector field of one row. */
export class VectorCell implements VectorField {
  readonly numbers: number[];
  readonly at: number;
  readonly slot: Slot;
  readonly axes: readonly string[];
  follower: VectorFollower | undefined;
  readonly #row: VectorRow;
  readonly #bounded: boolean;
  /** The field whose vector was last assigned to this one. */
  #origin: VectorCell | undefined;

  constructor(row: VectorRow, slot: Slot, at = slot.at) {
    this.numbers = row.numbers;
    this.at = at;
    this.slot = slot;
    this.axes = slot.axes ?? [];
    this.#row = row;
    this.#bounded = slot.field.min !== undefined || slot.field.max !== undefined;
  }

  get direct(): boolean {
    return !this.#bounded && !this.follower;
  }

  get alive(): boolean {
    return this.#row.alive;
  }

  /** The row holds it, so that an entity finds it in one step. */
  get #vector(): Vector | undefined {
    return this.#row.vectors[this.at];
  }

  set #vector(vector: Vector | undefined) {
    this.#row.vectors[this.at] = vector;
  }

  /** What the game gets when it reads the field. */
  get vector(): Vector {
    this.#vector ??= new Vector(this, this.axes);
    return this.#vector;
  }

  read(index: number): number {
    this.follower?.pull();
    // Every slot of a row holds a number.
    return this.numbers[this.at + index] as number;
  }

  /** The game's assignment to a component. */
  write(index: number, value: unknown): void {
    requireWritable("change", this.slot.label);
    this.follower?.pull();
    this.store(index, value);
    this.follower?.noteEdit(index);
  }

  /** Checks, traces and keeps one component. */
  store(index: number, value: unknown, site?: Error): void {
    const { field, label } = this.slot;
    const fits = typeof value === "number" && !this.#bounded;
    const number = fits
      ? value
      : Number(fit({ ...field, type: "number" }, value, `${label}.${this.axes[index]}`));
    if (writeGuard.open) this.numbers[this.at + index] = number;
    else this.#row.change(this.slot, () => this.numbers.splice(this.at + index, 1, number), site);
  }

  /** The game's assignment to the field. */
  assign(value: unknown): void {
    requireWritable("change", this.slot.label);
    if (this.#vector && value === this.#vector) return;
    const components = this.#componentsOf(value);
    if (this.#vector) this.#letGo(this.#vector);
    this.follower = this.#origin = undefined;
    if (writeGuard.open) this.#keep(components);
    else this.#row.change(this.slot, () => this.#keep(components));
    // Only an object has components.
    this.#adopt(value as object, components);
  }

  /** Ends the following. */
  unfollow(): void {
    this.follower = undefined;
    if (this.#vector) Vector.attach(this.#vector, this, true);
  }

  /** Hands the vector on, if this stage has stored it elsewhere, since the row is leaving the world. */
  release(): void {
    if (this.#vector && heirs.has(this)) this.#letGo(this.#vector);
    this.#origin = undefined;
  }

  #componentsOf(value: unknown): number[] {
    const { x, y, z }: Record<string, unknown> = Object(value);
    if (!this.#bounded && typeof value === "object" && typeof x === "number" && typeof y === "number") {
      if (this.axes.length === 2) return [x, y];
      if (typeof z === "number") return [x, y, z];
    }
    return Object.values(Object(fit(this.slot.field, value, this.slot.label)));
  }

  #keep(components: number[]): void {
    for (let index = 0; index < components.length; index++) {
      // The index is within the array.
      this.numbers[this.at + index] = components[index] as number;
    }
  }

  /** Keeps the tie to the object that was assigned, as a plain property would. */
  #adopt(source: object, components: number[]): void {
    const origin = Vector.fieldOf(source);
    if (origin instanceof VectorCell && origin.axes.length === this.axes.length) {
      heirs.set(origin, this);
      this.#origin = origin;
      if (!origin.alive && origin.#vector) origin.#letGo(origin.#vector);
    } else if (!isStored(source) && Object.hasOwn(source, "x")) {
      // Accessors on a prototype may read a library's memory, which is not safe to read again later.
      this.follower = new VectorFollower(source, this, components);
      this.follower.start();
    }
  }

  /** A vector that was read earlier keeps its value when the field is assigned, as a plain object would. */
  #letGo(vector: Vector): void {
    this.follower?.pull();
    this.#vector = undefined;
    const components = this.numbers.slice(this.at, this.at + this.axes.length);
    const heir = heirs.get(this);
    heirs.delete(this);
    const moves =
      heir?.alive &&
      !heir.#vector &&
      heir.#origin === this &&
      components.every((component, index) => Object.is(component, heir.numbers[heir.at + index]));
    const next = moves
      ? heir
      : new VectorCell({ numbers: components, vectors: [], alive: false, change: unrecorded }, this.slot, 0);
    next.#vector = vector;
    Vector.attach(vector, next, next.alive);
  }
}

/** A change to a vector that no field holds. */
function unrecorded(_slot: Slot, apply: () => void): void {
  apply();
}

/** Keeps a vector field in step with the object that was assigned to it. */
class VectorFollower extends Follower {
  readonly #cell: VectorCell;
  /** The source's components when they were last pulled. */
  readonly #seen: unknown[];
  /** By component, what the field held before the first pull. */
  #unpulled: Map<number, unknown> | undefined;
  /** A bit for each component that was written through the field. */
  #edited = 0;

  constructor(source: object, cell: VectorCell, components: number[]) {
    super(source);
    this.#cell = cell;
    this.#seen = components;
  }

  get inWorld(): boolean {
    return this.#cell.follower === this && this.#cell.alive;
  }

  noteEdit(index: number): void {
    this.#edited |= 1 << index;
    this.#unpulled?.delete(index);
  }

  pull(): void {
    const { x, y, z }: { x?: unknown; y?: unknown; z?: unknown } = this.source;
    const seen = this.#seen;
    if (Object.is(x, seen[0]) && Object.is(y, seen[1]) && (seen.length === 2 || Object.is(z, seen[2])))
      return;
    if (!this.active || isStored(this.source)) return;
    const cell = this.#cell;
    for (const [index, value] of [x, y, z].slice(0, seen.length).entries()) {
      if (Object.is(value, seen[index])) continue;
      if (this.#edited & (1 << index)) throw this.conflict(cell.slot.label, `the ${cell.axes[index]}`);
      cell.store(index, value, this.site);
      this.#unpulled ??= new Map();
      if (!this.#unpulled.has(index)) this.#unpulled.set(index, seen[index]);
      seen[index] = value;
    }
  }

  protected revert(): void {
    for (const [index, value] of this.#unpulled ?? []) this.#cell.store(index, value, this.site);
  }

  protected close(): void {
    if (this.#cell.follower === this) this.#cell.unfollow();
  }
}
