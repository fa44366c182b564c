import { stringifyExact, toPlainJson } from "../exact-json.ts";
import { copyJson, Misfit } from "./values.ts";

/** The array methods that change their array, and the index of the first argument that they insert. */
const ARRAY_WRITERS = new Map<string | symbol, number>([
  ["push", 0],
  ["unshift", 0],
  ["splice", 2],
  ["pop", Number.POSITIVE_INFINITY],
  ["shift", Number.POSITIVE_INFINITY],
  ["reverse", Number.POSITIVE_INFINITY],
  ["sort", Number.POSITIVE_INFINITY],
]);

/**
 * The value of a `json` field. The game sees it through proxies, so that it can be changed in place while
 * every write is still checked and traced. What is put in is copied, so no part of it is ever in two places:
 * a snapshot could not keep that.
 */
export class JsonCell {
  readonly value: unknown;
  readonly #label: string;
  readonly #write: (apply: () => void) => void;
  #proxies: WeakMap<object, object> | undefined;
  #exactText: string | undefined;
  #answerText: string | undefined;

  /** `write` is handed each change in place, to allow and to make. */
  constructor(value: unknown, label: string, write: (apply: () => void) => void) {
    this.value = value;
    this.#label = label;
    this.#write = write;
  }

  get exactText(): string {
    this.#exactText ??= stringifyExact(this.value);
    return this.#exactText;
  }

  get answerText(): string {
    this.#answerText ??= JSON.stringify(toPlainJson(this.value));
    return this.#answerText;
  }

  /** What the game gets when it reads the field. */
  get guarded(): unknown {
    return this.#guard(this.value, 0);
  }

  #change<T>(apply: () => T): T {
    let result: T | undefined;
    this.#write(() => {
      this.#exactText = this.#answerText = undefined;
      result = apply();
    });
    // `write` either applies the change or throws.
    return result as T;
  }

  #guard(part: unknown, depth: number): unknown {
    if (typeof part !== "object" || part === null) return part;
    this.#proxies ??= new WeakMap();
    const proxy = this.#proxies.get(part) ?? new Proxy(part, this.#traps(depth + 1));
    this.#proxies.set(part, proxy);
    return proxy;
  }

  #traps(depth: number): ProxyHandler<object> {
    return {
      get: (target, key) => {
        const found: unknown = Reflect.get(target, key);
        if (Object.hasOwn(target, key)) return this.#guard(found, depth);
        if (!Array.isArray(target) || !ARRAY_WRITERS.has(key)) return found;
        return (...args: unknown[]) => this.#callWriter(target, key, args, depth);
      },
      set: (target, key, value) => this.#change(() => this.#set(target, key, value, depth)),
      deleteProperty: (target, key) =>
        this.#change(() =>
          // JSON has no holes.
          Array.isArray(target) && Object.hasOwn(target, key)
            ? this.#set(target, key, null, depth)
            : Reflect.deleteProperty(target, key),
        ),
      defineProperty: () => false,
      preventExtensions: () => false,
      setPrototypeOf: () => false,
    };
  }

  #set(target: object, key: string | symbol, value: unknown, depth: number): boolean {
    if (typeof key === "symbol")
      throw new Misfit(`${this.#label} is plain data, and cannot have a symbol as a key`);
    if (Array.isArray(target)) {
      const index = key === "length" ? value : /^(0|[1-9]\d*)$/.test(key) && Number(key);
      if (typeof index !== "number" || index > target.length) {
        throw new Misfit(
          `${this.#label} is plain data, and setting [${key}] would leave an array with holes or names`,
        );
      }
      return Reflect.set(target, key, copyJson(value, this.#label, depth));
    }
    if (value === undefined) return Reflect.deleteProperty(target, key);
    // Defined rather than assigned, so that "__proto__" is a key like any other.
    const copy = copyJson(value, this.#label, depth);
    return Reflect.defineProperty(target, key, {
      value: copy,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }

  /** Runs on the array itself, so that items which only move keep their identity. */
  #callWriter(array: unknown[], method: string | symbol, args: unknown[], depth: number): unknown {
    const firstItem = ARRAY_WRITERS.get(method) ?? 0;
    const given = args.map((arg, index) => (index < firstItem ? arg : copyJson(arg, this.#label, depth)));
    const [compare] = args;
    if (method === "sort" && typeof compare === "function") {
      given[0] = (a: unknown, b: unknown) => compare(this.#guard(a, depth), this.#guard(b, depth));
    }
    const result: unknown = this.#change(() => Reflect.apply(Reflect.get(array, method), array, given));
    if (result === array) return this.#guard(array, depth - 1);
    if (method === "splice" && Array.isArray(result)) return result.map((item) => this.#guard(item, depth));
    return this.#guard(result, depth);
  }
}
