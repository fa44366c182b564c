import type { Follower } from "../follower.ts";
import type { Slot } from "../layout.ts";

/** A name in an object, or an index in an array. */
export type Key = string | number;

/** What an object or an array holds under a key. `undefined` is nothing: no such key, or a hole in an array. */
export type Item = string | number | boolean | null | Edge | undefined;

/** One place where a node is held. */
export class Edge {
  readonly parent: JsonNode;
  node: JsonNode;
  /** Where in the parent it was last seen. Use `keyOf`, since an array's items move. */
  key: Key = 0;

  constructor(parent: JsonNode, node: JsonNode) {
    this.parent = parent;
    this.node = node;
  }
}

/** What a tree needs of the field at its top. */
export interface Root {
  readonly alive: boolean;
  /** Told where each change is made, once frames are made of the field. */
  readonly changes: { note(node: JsonNode, key: Key | undefined): void } | undefined;
  /** Told before each change. `site` is the line to blame, where that is not the running one. */
  willChange(site: Error | undefined): void;
}

/** The follower of an object or an array that the game stored in this stage. */
export interface NodeFollower extends Follower {
  /** Pulls what a read of this key needs. */
  pullKey(key: Key): void;
  /** Told before a write through the field: to one key, or without one to an array's length or order. */
  willEdit(key?: Key): void;
}

/** A running total over a node's items, less those under the `stale` keys. See `measures.ts`. */
export interface Sum {
  total: number;
  stale: Set<Key> | undefined;
}

/** Has no `__proto__` setter and no inherited names. Unlike `null` itself, it leaves its heirs fast. */
const NO_KEYS: object = Object.create(null);

/** An empty record in which every string is an ordinary key. */
export function emptyRecord<T>(): Record<Key, T> {
  return Object.create(NO_KEYS);
}

/** One object or array of a `json` value. The game sees it through a proxy. */
export class JsonNode {
  readonly items: Record<Key, Item>;
  /** The same as `items`, for an array. */
  readonly list: Item[] | undefined;
  /** The field that holds it, or that last did. */
  slot: Slot;
  /**
   * The places in the world that hold it; a node that has left the world may hold others freely, and is not counted.
   * The first is its own. The rest are links, which are moves or copies by the time the stage ends.
   */
  readonly edges: Edge[] = [];
  /** Set on the array of one item that holds a field's value. */
  root: Root | undefined;
  proxy: object | undefined;
  follower: NodeFollower | undefined;
  /** Whether it, or something in it, may have a follower. */
  mayFollow = false;
  /* Caches, which are kept only in the world, where a change can find every node above it. */
  plain: object | undefined;
  hashSum: Sum | undefined;
  lengthSum: Sum | undefined;
  keysHash: number | undefined;

  constructor(slot: Slot, list?: Item[]) {
    this.slot = slot;
    this.list = list;
    // An array is read and written by key too.
    this.items = (list as Record<number, Item> as Record<Key, Item> | undefined) ?? emptyRecord();
  }

  get inWorld(): boolean {
    return this.edges.length > 0 || (this.root?.alive ?? false);
  }

  /** How many nodes are above it, with the field's own array. Outside the world, as few as there can be. */
  get depth(): number {
    return this.root ? 0 : 1 + (this.edges[0]?.parent.depth ?? 0);
  }

  keys(): Iterable<Key> {
    return this.list?.keys() ?? Object.keys(this.items);
  }

  values(): readonly Item[] {
    return this.list ?? Object.values(this.items);
  }
}

const nodes = new WeakMap<object, JsonNode>();

/** Notes that the game knows `node` as `proxy`. */
export function registerProxy(proxy: object, node: JsonNode): void {
  nodes.set(proxy, node);
  node.proxy = proxy;
}

/** The node behind `value`, if it is a proxy of one. */
export function nodeOf(value: unknown): JsonNode | undefined {
  return typeof value === "object" && value !== null ? nodes.get(value) : undefined;
}

/** The key under which an edge is in its parent. */
export function keyOf(edge: Edge): Key {
  const { parent } = edge;
  if (parent.items[edge.key] === edge) return edge.key;
  for (const key of parent.keys()) {
    const item = parent.items[key];
    if (item instanceof Edge) item.key = key;
  }
  return edge.key;
}

/** Plain data that is known to fit, as an item for `parent`. */
export function itemFrom(value: unknown, parent: JsonNode): Item {
  // It is known to fit.
  if (typeof value !== "object" || value === null) return value as Item;
  const node = new JsonNode(parent.slot, Array.isArray(value) ? [] : undefined);
  if (Array.isArray(value)) for (const part of value) node.list?.push(itemFrom(part, node));
  else for (const [key, part] of Object.entries(value)) node.items[key] = itemFrom(part, node);
  return new Edge(parent, node);
}

/** A deep copy, outside the world. `copied` is told of each node and its copy. */
export function copyNode(node: JsonNode, copied?: (original: JsonNode, copy: JsonNode) => void): JsonNode {
  const copy = new JsonNode(node.slot, node.list?.slice());
  for (const key of node.keys()) {
    const item = node.items[key];
    copy.items[key] = item instanceof Edge ? new Edge(copy, copyNode(item.node, copied)) : item;
  }
  copied?.(node, copy);
  return copy;
}

function mapItems({ list, items }: JsonNode, map: (item: Item) => unknown): object {
  return list?.map(map) ?? Object.fromEntries(Object.entries(items).map(([key, item]) => [key, map(item)]));
}

/** An item as plain data of its own. */
export function plainCopy(item: Item): unknown {
  return item instanceof Edge ? mapItems(item.node, plainCopy) : (item ?? null);
}

/** An item as plain data that nobody may change. Parts that have not changed are the same objects as last time. */
export function plainVersion(item: Item): unknown {
  if (!(item instanceof Edge)) return item ?? null;
  const { node } = item;
  if (!node.inWorld) return plainCopy(item);
  node.plain ??= mapItems(node, plainVersion);
  return node.plain;
}
