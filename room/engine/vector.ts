import type { Slot } from "./layout.ts";
import type { Row } from "./row.ts";
import { Copyable, fit } from "./values.ts";
import { writeGuard } from "./write-guard.ts";

/** What the game gets when it reads a vector field: `{ x, y }`, writing through to the row. */
export class Vector extends Copyable {
  #numbers: number[];
  #at: number;
  #row: Row | null;
  readonly #slot: Slot;
  readonly #bounded: boolean;

  /** Own properties, unlike a prototype's, survive `{ ...entity.pos }`. */
  static readonly #components = ["x", "y", "z"].map((axis, index) => ({
    axis,
    enumerable: true,
    get(this: Vector): unknown {
      return this.#numbers[this.#at + index];
    },
    set(this: Vector, value: unknown): void {
      if (writeGuard.open && typeof value === "number" && !this.#bounded)
        this.#numbers[this.#at + index] = value;
      else this.#write(axis, index, value);
    },
  }));

  constructor(row: Row, slot: Slot) {
    super();
    this.#numbers = row.numbers;
    this.#at = slot.at;
    this.#row = row;
    this.#slot = slot;
    this.#bounded = slot.field.min !== undefined || slot.field.max !== undefined;
    for (const component of Vector.#components.slice(0, slot.axes?.length)) {
      Object.defineProperty(this, component.axis, component);
    }
    Object.preventExtensions(this);
  }

  /** When the field is assigned, a vector that was read earlier keeps its old value, as a plain object would. */
  static detach(vector: Vector, numbers: number[]): void {
    vector.#numbers = numbers;
    vector.#at = 0;
    vector.#row = null;
  }

  #write(axis: string, index: number, value: unknown): void {
    const { field, label } = this.#slot;
    const apply = (): void => {
      this.#numbers[this.#at + index] = Number(fit({ ...field, type: "number" }, value, `${label}.${axis}`));
    };
    if (this.#row) this.#row.change(this.#slot, apply);
    else apply();
  }
}
