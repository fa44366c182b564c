import type { FieldDescription } from "../abi/description.ts";
import { blankMaker, Facade } from "./facade.ts";
import { JsonCell } from "./json/cell.ts";
import type { Layout, Slot } from "./layout.ts";
import type { Row } from "./row.ts";
import { GLOBALS } from "./schema.ts";
import { writeGuard } from "./write-guard.ts";

interface Accessor {
  get(this: EntityObject): unknown;
  set(this: EntityObject, value: unknown): void;
}

/** Stands for the guard of a field whose every write needs the row's full check. */
const SHUT = { open: false };

function needsOnlyItsType({ type, min, max, maxLength }: FieldDescription): boolean {
  return type !== "json" && type !== "bigint" && [min, max, maxLength].every((bound) => bound === undefined);
}

/** What the game holds: an object whose fields read and write a row. */
export class EntityObject extends Facade {
  readonly #row: Row;
  readonly #numbers: number[];
  readonly #vectors: Row["vectors"];

  constructor(blank: object, row: Row) {
    super(blank);
    this.#vectors = row.vectors;
    this.#row = row;
    this.#numbers = row.numbers;
  }

  /** Gives the function that makes the entity objects of one kind. */
  static maker(layout: Layout): (row: Row) => EntityObject {
    const { def, slots } = layout;
    const accessors = slots.map((slot) => {
      const write = (entity: EntityObject, value: unknown): void => entity.#row.write(slot, value);
      const vectorOf = (entity: EntityObject): unknown => entity.#row.vectorCell(slot).vector;
      const shortcut = needsOnlyItsType(slot.field) ? writeGuard : SHUT;
      return { name: slot.name, ...EntityObject.#accessor(slot, slot.at, shortcut, write, vectorOf) };
    });
    if (def !== GLOBALS) accessors.unshift({ name: "owner", ...EntityObject.#owner });
    const properties = accessors.map((accessor) => ({ ...accessor, enumerable: true }));
    const blank = blankMaker();
    return (row) => {
      const entity = new EntityObject(blank(), row);
      if (def !== GLOBALS) {
        Object.defineProperty(entity, "id", { value: row.id, enumerable: true });
        Object.defineProperty(entity, "def", { value: def, enumerable: true });
      }
      // Own properties survive `{ ...entity }`. A property that was not declared would be missing from keyframes.
      for (const property of properties) Object.defineProperty(entity, property.name, property);
      return Object.preventExtensions(entity);
    };
  }

  static readonly #owner: Accessor = {
    get() {
      return this.#row.owner;
    },
    set(value) {
      this.#row.writeOwner(value);
    },
  };

  /** V8 inlines only so much bytecode into a system, and a closure reads parameters in less of it than constants. */
  static #accessor(
    slot: Slot,
    at: number,
    shortcut: { open: boolean },
    write: (entity: EntityObject, value: unknown) => void,
    vectorOf: (entity: EntityObject) => unknown,
  ): Accessor {
    switch (slot.field.type) {
      case "number":
        return {
          get() {
            return this.#numbers[at];
          },
          set(value) {
            if (shortcut.open && typeof value === "number") this.#numbers[at] = value;
            else write(this, value);
          },
        };
      case "int":
        return {
          get() {
            // Every slot of a row holds a number.
            return (this.#numbers[at] as number) | 0;
          },
          set(value) {
            if (shortcut.open && typeof value === "number" && (value | 0) === value) {
              this.#numbers[at] = value | 0;
            } else write(this, value);
          },
        };
      case "boolean":
        return {
          get() {
            return this.#numbers[at] === 1;
          },
          set(value) {
            if (shortcut.open && typeof value === "boolean") this.#numbers[at] = value ? 1 : 0;
            else write(this, value);
          },
        };
      case "vec2":
      case "vec3":
        return {
          get() {
            return this.#vectors[at] ?? vectorOf(this);
          },
          set(value) {
            this.#row.vectorCell(slot).assign(value);
          },
        };
      default:
        return {
          get() {
            const value = this.#row.others[at];
            return value instanceof JsonCell ? value.read() : value;
          },
          set(value) {
            if (shortcut.open && typeof value === "string") this.#row.others[at] = value;
            else write(this, value);
          },
        };
    }
  }
}
