import { lengthOf, readItem, spliceValues, willRearrange } from "./access.ts";
import { originalOf, reorder } from "./edit.ts";
import { Edge, type Item, type JsonNode, nodeOf } from "./node.ts";

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** An index as array methods read it: one below zero counts from the end. */
function clampIndex(given: unknown, length: number): number {
  const index = Math.trunc(Number(given)) || 0;
  return index < 0 ? Math.max(0, length + index) : Math.min(index, length);
}

/** Whether an item is `value`, or the copy that this stage made of it. */
function isCopyOf(item: Item, value: unknown): boolean {
  if (!(item instanceof Edge)) return false;
  const wanted = nodeOf(value);
  for (let node: JsonNode | undefined = item.node; node; node = originalOf(node)) {
    if (node === wanted || node.follower?.source === value) return true;
  }
  return false;
}

/** What a node was copied from in this stage, or else the node. Places that would share one plain object have the same. */
function sourceOf(node: JsonNode): object {
  const original = originalOf(node);
  return original ? sourceOf(original) : (node.follower?.source ?? node);
}

/** For each item, whether it is `value`. If none is, a copy finds what it was made from, and its fellow copies. */
function matchesOf(list: Item[], value: object): boolean[] {
  const matches = list.map((item) => isCopyOf(item, value));
  const node = nodeOf(value);
  if (!node || matches.includes(true)) return matches;
  const source = sourceOf(node);
  return list.map((item) => item instanceof Edge && sourceOf(item.node) === source);
}

function search(
  name: "indexOf" | "lastIndexOf" | "includes",
  node: JsonNode,
  [value, ...from]: unknown[],
): unknown {
  node.follower?.pull();
  const { list = [] } = node;
  if (typeof value !== "object" || value === null) return Reflect.apply(list[name], list, [value, ...from]);
  const matches = matchesOf(list, value);
  return Reflect.apply(matches[name], matches, [true, ...from]);
}

/**
 * The array methods that work on a node at once. Through a proxy, the built-in ones would move each item with a write
 * of its own, and could not find an object that was just stored. `show` gives an item as the game sees it.
 */
export function arrayMethods(show: (item: Item) => unknown): Map<string, Method> {
  const methods: Record<string, (node: JsonNode, args: unknown[], self: unknown) => unknown> = {
    indexOf: (node, args) => search("indexOf", node, args),
    lastIndexOf: (node, args) => search("lastIndexOf", node, args),
    includes: (node, args) => search("includes", node, args),
    push(node, values) {
      spliceValues(node, lengthOf(node), 0, values);
      return lengthOf(node);
    },
    unshift(node, values) {
      spliceValues(node, 0, 0, values);
      return lengthOf(node);
    },
    pop(node) {
      const count = Math.min(1, lengthOf(node));
      return show(spliceValues(node, lengthOf(node) - count, count, [])[0]);
    },
    shift: (node) => show(spliceValues(node, 0, Math.min(1, lengthOf(node)), [])[0]),
    splice(node, args) {
      const length = lengthOf(node);
      const start = clampIndex(args[0], length);
      const asked = args.length === 1 ? length : Math.trunc(Number(args[1])) || 0;
      return spliceValues(node, start, Math.max(0, Math.min(asked, length - start)), args.slice(2)).map(show);
    },
    reverse(node, _args, self) {
      willRearrange(node);
      reorder(node, [...(node.list?.keys() ?? [])].reverse());
      return self;
    },
    sort(node, [compare], self) {
      willRearrange(node);
      const values = Array.from({ length: lengthOf(node) }, (_, index) => show(readItem(node, index)));
      const places = new Map<unknown, number[]>();
      for (const [index, value] of values.entries())
        places.get(value)?.push(index) ?? places.set(value, [index]);
      for (const indexes of places.values()) indexes.reverse();
      Reflect.apply(values.sort, values, [compare]);
      if (values.length !== lengthOf(node)) {
        throw new TypeError(`an array in ${node.slot.label} changed its length while it was being sorted`);
      }
      reorder(
        node,
        values.map((value) => places.get(value)?.pop() ?? 0),
      );
      return self;
    },
  };
  const bind = ([name, method]: [string, (typeof methods)[string]]): [string, Method] => [
    name,
    function (...args) {
      const node = nodeOf(this);
      // A library may borrow a method for another array, and a frozen proxy is no longer its node's.
      if (node?.list && node.proxy === this) return method(node, args, this);
      return Reflect.apply(Reflect.get(Array.prototype, name), this, args);
    },
  ];
  return new Map(Object.entries(methods).map(bind));
}
