/** Node's and workerd's `console.log` show what a function under this key gives. */
export const INSPECT = Symbol.for("nodejs.util.inspect.custom");

/** Without it, `console.log` shows each field as "[Getter/Setter]". */
const INSPECTABLE = {
  value(this: object): object {
    return { ...this };
  },
};

/**
 * Gives a function that makes empty objects whose prototype is `Object.prototype`. Those of one function share a hidden
 * class, which keeps property access fast: objects that all begin as `{}` lose theirs once their accessors differ.
 */
export function blankMaker(): () => object {
  function Blank(): void {}
  Blank.prototype = Object.prototype;
  // TypeScript does not know that any `function` is a constructor.
  return () => new (Blank as unknown as new () => object)();
}

class Host {
  constructor(blank: object) {
    // biome-ignore lint/correctness/noConstructorReturn: a subclass then adds its private fields to this object.
    return blank;
  }
}

/**
 * The base of entities and vectors: objects with private state that libraries take for plain data, since they do not
 * inherit from their class. A subclass can therefore have only private and static methods.
 */
export class Facade extends Host {
  #stored = true;

  constructor(blank: object) {
    super(blank);
    Object.defineProperty(this, INSPECT, INSPECTABLE);
  }

  /** Whether `value` is an entity, or a vector that a field holds. */
  static isStored(value: object): boolean {
    return #stored in value && value.#stored;
  }

  protected static setStored(facade: Facade, stored: boolean): void {
    facade.#stored = stored;
  }
}
