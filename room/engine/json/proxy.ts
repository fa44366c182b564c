import { INSPECT } from "../facade.ts";
import { Misfit, showValue } from "../values.ts";
import { hasItem, lengthOf, readItem, writeLength, writeValue } from "./access.ts";
import { arrayMethods } from "./array-methods.ts";
import { Edge, type Item, type JsonNode, type Key, nodeOf, registerProxy } from "./node.ts";

const ARRAY_METHODS = arrayMethods(showItem);

/** An item as the game sees it. */
export function showItem(item: Item): unknown {
  if (!(item instanceof Edge)) return item;
  const { node } = item;
  if (!node.proxy) {
    // The target stays empty, but for what `console.log` needs, which looks past the traps.
    const target = Object.assign(node.list ? [] : {}, { [INSPECT]: inspect });
    registerProxy(new Proxy(target, new Traps(node)), node);
  }
  return node.proxy;
}

function inspect(this: object): object {
  return Array.isArray(this) ? [...this] : { ...this };
}

function dataProperty(value: unknown): PropertyDescriptor {
  return { value, writable: true, enumerable: true, configurable: true };
}

/**
 * Makes a node look like a plain object or array, while every write is checked and traced.
 *
 * A keyframe cannot keep that a value is frozen or sealed. So the proxy becomes a frozen or sealed picture of the
 * node, with real properties in its target, and the field gives a new proxy from then on.
 */
class Traps implements ProxyHandler<object> {
  readonly #node: JsonNode;
  #fixed = false;

  constructor(node: JsonNode) {
    this.#node = node;
  }

  get(target: object, name: string | symbol, receiver: unknown): unknown {
    if (this.#fixed) return Reflect.get(target, name, receiver);
    const node = this.#node;
    const key = this.#keyOf(name);
    const item = key === undefined ? undefined : readItem(node, key);
    if (item !== undefined) return showItem(item);
    if (!node.list) return Reflect.get(Object.prototype, name, receiver);
    if (name === "length") return lengthOf(node);
    return ARRAY_METHODS.get(String(name)) ?? Reflect.get(Array.prototype, name, receiver);
  }

  has(target: object, name: string | symbol): boolean {
    if (this.#fixed) return name in target;
    const key = this.#keyOf(name);
    return (key !== undefined && hasItem(this.#node, key)) || (name !== INSPECT && name in target);
  }

  ownKeys(target: object): (string | symbol)[] {
    if (this.#fixed) return Reflect.ownKeys(target);
    const { follower, items, list } = this.#node;
    follower?.pull();
    const names = Object.keys(items);
    return list ? [...names.filter((name) => items[name] !== undefined), "length"] : names;
  }

  getOwnPropertyDescriptor(target: object, name: string | symbol): PropertyDescriptor | undefined {
    if (this.#fixed) return Reflect.getOwnPropertyDescriptor(target, name);
    const node = this.#node;
    if (node.list && name === "length") return { value: lengthOf(node), writable: true };
    const key = this.#keyOf(name);
    const item = key === undefined ? undefined : readItem(node, key);
    return item === undefined ? undefined : dataProperty(showItem(item));
  }

  set(target: object, name: string | symbol, value: unknown, receiver: unknown): boolean {
    // An object that only inherits from the proxy gets a property of its own.
    if (nodeOf(receiver) !== this.#node) return Reflect.set({}, name, value, receiver);
    if (this.#fixed && !Reflect.set(target, name, value)) return false;
    this.#write(name, value);
    return true;
  }

  defineProperty(target: object, name: string | symbol, descriptor: PropertyDescriptor): boolean {
    if (this.#fixed) {
      if (!Reflect.defineProperty(target, name, descriptor)) return false;
      if ("value" in descriptor) this.#write(name, descriptor.value);
      return true;
    }
    const { value, ...flags } = { ...this.getOwnPropertyDescriptor(target, name), ...descriptor };
    if (!flags.writable || !flags.enumerable || !flags.configurable || flags.get || flags.set) {
      throw this.#misfit(`${showValue(name)} would be a getter, hidden or read-only`);
    }
    this.#write(name, value);
    return true;
  }

  deleteProperty(target: object, name: string | symbol): boolean {
    const node = this.#node;
    if ((this.#fixed || name === "length") && !Reflect.deleteProperty(target, name)) return false;
    const key = this.#keyOf(name);
    // JSON writes a hole as null.
    if (key !== undefined && hasItem(node, key)) writeValue(node, key, node.list ? null : undefined);
    return true;
  }

  preventExtensions(target: object): boolean {
    if (this.#fixed) return true;
    for (const name of this.ownKeys(target)) {
      Reflect.defineProperty(target, name, this.getOwnPropertyDescriptor(target, name) ?? {});
    }
    Reflect.deleteProperty(target, INSPECT);
    this.#fixed = true;
    this.#node.proxy = undefined;
    return Reflect.preventExtensions(target);
  }

  setPrototypeOf(target: object, prototype: object | null): boolean {
    if (prototype === Object.getPrototypeOf(target)) return true;
    throw this.#misfit("it was given a prototype");
  }

  /** The key that a property's name stands for, if plain data can have it. */
  #keyOf(name: string | symbol): Key | undefined {
    if (typeof name === "symbol") return undefined;
    if (!this.#node.list) return name;
    const index = name.charCodeAt(0) <= 57 ? Number(name) >>> 0 : undefined;
    return index !== undefined && String(index) === name ? index : undefined;
  }

  #write(name: string | symbol, value: unknown): void {
    const key = this.#keyOf(name);
    if (key !== undefined) writeValue(this.#node, key, value);
    else if (name === "length") writeLength(this.#node, value);
    else
      throw this.#misfit(
        typeof name === "symbol"
          ? "a symbol cannot be a key"
          : `an array cannot have the key ${showValue(name)}`,
      );
  }

  #misfit(cause: string): Misfit {
    return new Misfit(`${this.#node.slot.label} must be plain data, but ${cause}`);
  }
}
