import { isPlainNumber, stringifyExact } from "../../exact-json.ts";
import { Hasher } from "../hasher.ts";
import { Edge, type Item, type JsonNode, type Key, type Sum } from "./node.ts";

/*
 * A value's hash and the length of its text. Each is a sum over a node's items, so that after a change only the
 * items along its path are weighed again, however large the value is.
 */

/** Sums wrap here, where a double still adds exactly. */
const MODULUS = 2 ** 52;

interface Measure {
  cache: "hashSum" | "lengthSum";
  weigh(key: Key, item: Item): number;
}

const hasher = new Hasher();

/** Tells the types apart in a hash. */
const TAGS = { number: 1, string: 2, literal: 3, node: 4 };

const HASH: Measure = {
  cache: "hashSum",
  weigh(key, item) {
    // This uses the hasher too, so it comes first.
    const inner = item instanceof Edge ? hashOfNode(item.node) : undefined;
    hasher.begin();
    if (typeof key === "number") hasher.words(key, 1);
    else hasher.text(key);
    if (inner !== undefined || typeof item === "number") {
      hasher.words(inner === undefined ? TAGS.number : TAGS.node, 0);
      hasher.number(inner ?? Number(item));
    } else {
      hasher.words(typeof item === "string" ? TAGS.string : TAGS.literal, 0);
      hasher.text(String(item));
    }
    // One more step than a checksum takes, since the weights of like items must not cancel out in the sum.
    hasher.words(0, 0);
    return hasher.integer();
  },
};

const LENGTH: Measure = {
  cache: "lengthSum",
  // Each item is followed by a comma or by the closing bracket.
  weigh: (key, item) => (typeof key === "string" ? JSON.stringify(key).length + 1 : 0) + textLength(item) + 1,
};

function add(sum: Sum, weight: number): void {
  const total = sum.total + weight;
  sum.total = total >= MODULUS ? total - MODULUS : total;
}

function sumOf(node: JsonNode, measure: Measure): number {
  const cached = node[measure.cache];
  const sum = cached ?? { total: 0, stale: undefined };
  for (const key of cached ? (cached.stale ?? []) : node.keys()) {
    const item = node.items[key];
    if (item !== undefined) add(sum, measure.weigh(key, item));
  }
  sum.stale = undefined;
  if (node.inWorld) node[measure.cache] = sum;
  return sum.total;
}

function subtract(node: JsonNode, measure: Measure, key: Key): void {
  const sum = node[measure.cache];
  if (!sum || sum.stale?.has(key)) return;
  const item = node.items[key];
  if (item !== undefined) add(sum, MODULUS - measure.weigh(key, item));
  sum.stale ??= new Set();
  sum.stale.add(key);
}

/** Takes one item out of a node's sums. Call it before the item changes, and for the nodes above before those below. */
export function forgetKey(node: JsonNode, key: Key): void {
  subtract(node, HASH, key);
  subtract(node, LENGTH, key);
}

/** Drops all that is cached about a node. */
export function forgetNode(node: JsonNode): void {
  node.plain = node.hashSum = node.lengthSum = node.keysHash = undefined;
}

/** A sum is blind to the order of an object's keys, which a game can see. */
function hashOfKeys(node: JsonNode): number {
  if (node.list) return -1 - node.list.length;
  if (node.keysHash !== undefined) return node.keysHash;
  hasher.begin();
  for (const key of Object.keys(node.items)) hasher.text(key);
  const hash = hasher.integer();
  if (node.inWorld) node.keysHash = hash;
  return hash;
}

/** A 52-bit hash of a node's value, whatever changes led to it. */
export function hashOfNode(node: JsonNode): number {
  const sum = sumOf(node, HASH);
  const keys = hashOfKeys(node);
  hasher.begin();
  hasher.number(sum);
  hasher.number(keys);
  return hasher.integer();
}

/** The length of an item's exact JSON text. */
export function textLength(item: Item): number {
  if (item instanceof Edge) return Math.max(2, 1 + sumOf(item.node, LENGTH));
  return (isPlainNumber(item) ? String(item) : stringifyExact(item ?? null)).length;
}
