import { MAX_ARRAY_HOLES } from "../../limits.ts";
import { isJsonPrimitive, Misfit } from "../values.ts";
import { requireWritable } from "../write-guard.ts";
import { resize, setItem, spliceItems, takeItem } from "./edit.ts";
import { Insertion } from "./insertion.ts";
import { Edge, type Item, type JsonNode, type Key, nodeOf } from "./node.ts";

/* The game's reads and writes of one node, each with what it must pull and check first. */

export function readItem(node: JsonNode, key: Key): Item {
  node.follower?.pullKey(key);
  return takeItem(node, key);
}

export function hasItem(node: JsonNode, key: Key): boolean {
  node.follower?.pullKey(key);
  return node.items[key] !== undefined;
}

export function lengthOf(node: JsonNode): number {
  node.follower?.pullKey(0);
  return node.list?.length ?? 0;
}

/** Throws unless the running code may change an array's length or order. */
export function willRearrange(node: JsonNode): void {
  requireWritable("change", node.slot.label);
  node.follower?.willEdit();
}

/** `node[key] = value`. On an object, `undefined` removes the key, as it does in JSON. */
export function writeValue(node: JsonNode, key: Key, value: unknown): void {
  requireWritable("change", node.slot.label);
  if (typeof key === "number" && key >= lengthOf(node)) {
    writeLength(node, key);
    spliceValues(node, key, 0, [value]);
    return;
  }
  node.follower?.willEdit(key);
  const old = node.items[key];
  const same = old instanceof Edge ? old.node === nodeOf(value) : Object.is(old, value);
  if (same) return;
  if (isJsonPrimitive(value)) {
    setItem(node, key, value);
    return;
  }
  const insertion = new Insertion(node);
  setItem(node, key, value === undefined && !node.list ? undefined : insertion.item(value));
  insertion.commit();
}

/** `array.length = length`. */
export function writeLength(node: JsonNode, length: unknown): void {
  const { label } = node.slot;
  requireWritable("change", label);
  if (length === lengthOf(node)) return;
  if (typeof length !== "number" || length >>> 0 !== length) {
    throw new RangeError(`an array in ${label} cannot have the length ${String(length)}`);
  }
  if (length - lengthOf(node) > MAX_ARRAY_HOLES) {
    throw new Misfit(
      `${label} must be plain data, but an array in it would get over ${MAX_ARRAY_HOLES} holes`,
    );
  }
  willRearrange(node);
  resize(node, length);
}

/** Puts values in place of `count` items of an array, and gives those. The range must be within the array. */
export function spliceValues(
  node: JsonNode,
  start: number,
  count: number,
  values: readonly unknown[],
): readonly Item[] {
  willRearrange(node);
  if (count === 0 && values.length === 0) return [];
  // The game gets what is removed, so it must not be a link to something that stays.
  for (let index = start; index < start + count; index++) takeItem(node, index);
  const insertion = new Insertion(node);
  const removed = spliceItems(
    node,
    start,
    count,
    values.map((value) => insertion.item(value)),
  );
  insertion.commit();
  return removed;
}
