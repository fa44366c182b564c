import { blankMaker, Facade } from "./facade.ts";
import { writeGuard } from "./write-guard.ts";

/** The field behind a vector, which checks and traces what the vector's fast path cannot. */
export interface VectorField {
  readonly numbers: number[];
  readonly at: number;
  /** Whether a component can be read, and any number written, with no word to the field. */
  readonly direct: boolean;
  read(index: number): number;
  write(index: number, value: unknown): void;
}

const blank = blankMaker();

/** What the game gets when it reads a vector field: `{ x, y }`, writing through to the row. */
export class Vector extends Facade {
  #field: VectorField;
  /* Copies of the field's, which save the fast path a step. */
  #numbers: number[];
  #at: number;
  #direct: boolean;

  /** Own properties, unlike a prototype's, survive `{ ...entity.pos }`. */
  static readonly #components = [0, 1, 2].map((index) => ({
    enumerable: true,
    get(this: Vector): unknown {
      return this.#direct ? this.#numbers[this.#at + index] : this.#field.read(index);
    },
    set(this: Vector, value: unknown): void {
      if (this.#direct && writeGuard.open && typeof value === "number")
        this.#numbers[this.#at + index] = value;
      else this.#field.write(index, value);
    },
  }));

  constructor(field: VectorField, axes: readonly string[]) {
    super(blank());
    this.#field = field;
    this.#numbers = field.numbers;
    this.#at = field.at;
    this.#direct = field.direct;
    for (const [index, axis] of axes.entries())
      Object.defineProperty(this, axis, Vector.#components[index] ?? {});
    Object.preventExtensions(this);
  }

  /** Points a vector at a field, or has it notice a change in `direct`. `stored` says that the field is the world's. */
  static attach(vector: Vector, field: VectorField, stored: boolean): void {
    vector.#field = field;
    vector.#numbers = field.numbers;
    vector.#at = field.at;
    vector.#direct = field.direct;
    Facade.setStored(vector, stored);
  }

  /** The field behind `value`, if it is a vector. */
  static fieldOf(value: object): VectorField | undefined {
    return #field in value ? value.#field : undefined;
  }
}
