/* Makes up inputs that a client could send. */

import type { Input } from "../../room/abi/cue.ts";
import type { Description, FieldDescription } from "../../room/abi/description.ts";
import { readClientInput } from "../../room/engine/input.ts";
import { axesOf } from "../../room/engine/schema.ts";
import { TickreelError } from "../../room/errors.ts";
import type { Chance } from "./chance.ts";

/** Values that may mean something to a game. A declaration does not say which strings a field is meant for. */
export interface Vocabulary {
  words: string[];
  numbers: number[];
}

/** A range of whole numbers up to this wide is a list of choices, such as directions or cards. */
const MAX_CHOICES = 64;
const ATTEMPTS = 4;

/** Makes random inputs for one game, from the values in its code and its world, and from inputs that did well. */
export class RandomInputs {
  readonly #description: Description;
  readonly #chance: Chance;
  readonly #code: Vocabulary;
  readonly #world: Vocabulary;

  constructor(description: Description, chance: Chance, code: Vocabulary, world: Vocabulary) {
    this.#description = description;
    this.#chance = chance;
    this.#code = code;
    this.#world = world;
  }

  /** A valid input, or none if the game has none. With `like`, it differs from that input in one field. */
  next(like?: Input): Input | undefined {
    const { inputs } = this.#description;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const type = like?.type ?? this.#chance.pick(Object.keys(inputs));
      if (type === undefined) return undefined;
      const fields = Object.entries(inputs[type] ?? {});
      const varied = like ? fields.splice(this.#chance.below(fields.length), 1) : fields;
      const values = varied.map(([name, field]) => [name, this.#value(field)]);
      const input = this.#valid({ ...like, type, ...Object.fromEntries(values) });
      if (input) return input;
    }
    return undefined;
  }

  /** An input whose fields have their defaults, which is how most games are told that a key was let go. */
  release(type: string): Input | undefined {
    return this.#valid({ type });
  }

  #valid(sent: object): Input | undefined {
    try {
      return readClientInput(this.#description, sent);
    } catch (error) {
      if (error instanceof TickreelError) return undefined;
      throw error;
    }
  }

  #value(field: FieldDescription): unknown {
    const axes = axesOf(field.type);
    if (axes) return Object.fromEntries(axes.map((axis) => [axis, this.#number(field)]));
    switch (field.type) {
      case "boolean":
        return this.#chance.flip(0.5);
      case "string":
        return this.#word(field.maxLength) ?? field.default;
      case "json":
        return this.#json(field.default);
      case "bigint":
        return BigInt(this.#number(field));
      default:
        return this.#number(field);
    }
  }

  #number(field: Pick<FieldDescription, "type" | "min" | "max" | "finite">): number {
    const chance = this.#chance;
    const whole = field.type === "int" || field.type === "bigint";
    const [min, max] = [Number(field.min ?? -Infinity), Number(field.max ?? Infinity)];
    if (field.finite === false && chance.flip(0.02)) return chance.pick([NaN, Infinity, -Infinity]) ?? 0;
    if (whole && max - min <= MAX_CHOICES) return Math.ceil(min) + chance.below(Math.floor(max - min) + 1);
    const fits = (value: number): boolean => Number.isFinite(value) && value >= min && value <= max;
    const known = (): number => chance.pick((chance.flip(0.5) ? this.#code : this.#world).numbers) ?? 0;
    const draws = [
      () => chance.below(3) - 1,
      () => chance.below(3) - 1,
      () => chance.pick([min, max]) ?? 0,
      () => (whole ? chance.below(10) : 2 * chance.fraction() - 1),
      () => min + chance.fraction() * (max - min),
      () =>
        max - min < Infinity ? min + chance.fraction() * (max - min) : known() * (3 * chance.fraction() - 1),
      known,
    ];
    for (let attempt = 0; attempt < 4 * ATTEMPTS; attempt++) {
      const drawn = chance.pick(draws)?.() ?? 0;
      const value = whole ? Math.round(drawn) + 0 : drawn;
      if (fits(value)) return value;
    }
    return [min, max].find(fits) ?? 0;
  }

  #word(maxLength = Infinity): string | undefined {
    const { words } = this.#chance.flip(0.2) ? this.#world : this.#code;
    for (let attempt = 0; attempt < 4 * ATTEMPTS; attempt++) {
      const word = this.#chance.pick(words);
      if (word !== undefined && word.length <= maxLength) return word;
    }
    return undefined;
  }

  /** A value with the shape of `model`. Where that says nothing, it holds a word or a number. */
  #json(model: unknown): unknown {
    if (typeof model === "boolean") return this.#chance.flip(0.5);
    if (typeof model === "number") return this.#number({ type: this.#chance.flip(0.7) ? "int" : "number" });
    if (typeof model === "string") return this.#word() ?? model;
    if (typeof model !== "object" || model === null) return this.#json(this.#chance.pick([0, ""]));
    if (!Array.isArray(model))
      return Object.fromEntries(Object.entries(model).map(([key, part]) => [key, this.#json(part)]));
    const items = model.length > 0 ? model : Array(this.#chance.below(4)).fill(this.#chance.pick([0, ""]));
    return items.map((item) => this.#json(item));
  }
}
