import { atStageEnd, StageMap } from "../stage.ts";
import { Misfit, tooLong } from "../values.ts";
import { edgeTo, isLink, release, retain, topOf } from "./edges.ts";
import { forgetKey, forgetNode, textLength } from "./measures.ts";
import { copyNode, Edge, type Item, type JsonNode, type Key, keyOf } from "./node.ts";

/*
 * Every change to a tree. Storing a part of the world somewhere else makes a link to it. If its old place lets go,
 * that was a move, and it keeps its identity. If it is changed first, or is read through the link, or the stage ends,
 * the link is split off as a copy.
 */

/** Past this many keys, weighing an array again whole costs less than noting each. */
const MAX_STALE_KEYS = 64;

/** For each copy that was split off in this stage, the node that it was copied from. */
const originals = new StageMap<JsonNode, JsonNode>();
/** The copy of a node, while neither has changed. If the node then leaves the world, writes to it go on to the copy. */
const twins = new StageMap<JsonNode, JsonNode>();
/** The link to a node that was split off by a write to it, until the link is read. The node may yet move there. */
const vacancies = new StageMap<JsonNode, Edge>();
/** Linked nodes that the game has read again from their old place, and so means to keep there. */
const kept = new StageMap<JsonNode, true>();
/** Arrays that have had holes in this stage. */
const holed = new StageMap<JsonNode, true>();

/** The node that this one was split off from in this stage. */
export function originalOf(node: JsonNode): JsonNode | undefined {
  return originals.get(node);
}

/** Pulls the edits of every source that something in `node` follows. */
export function pullDeep(node: JsonNode): void {
  if (!node.mayFollow && node.inWorld) return;
  node.follower?.pull();
  node.mayFollow = node.follower !== undefined;
  for (const item of node.values()) {
    if (!(item instanceof Edge)) continue;
    pullDeep(item.node);
    node.mayFollow ||= item.node.mayFollow;
  }
}

function split(link: Edge, copied?: (original: JsonNode, copy: JsonNode) => void): void {
  const copy = copyNode(link.node, (original, made) => {
    if (holed.has(original)) noteHoles(made);
    copied?.(original, made);
  });
  release(link);
  link.node = copy;
  retain(link);
}

/** A place may have let go of the node in its source, and not yet have heard. */
function pullHolders(node: JsonNode): void {
  for (const edge of [...node.edges]) edge.parent.follower?.pullKey(keyOf(edge));
}

/** Splits off every link to a node that is about to change, and to the nodes above it. */
export function unshare(node: JsonNode): void {
  if (node.edges.length > 1) pullHolders(node);
  if (node.edges[0]) unshare(node.edges[0].parent);
  if (node.edges.length < 2) return;
  const links = node.edges.slice(1);
  for (const link of links) split(link, (original, copy) => originals.set(copy, original));
  const [link] = links;
  if (!link || links.length > 1 || kept.has(node)) return;
  vacancies.set(node, link);
  atStageEnd("move", () => fillVacancy(link));
}

/** In `hand.push(card); card.faceUp = true; deck.shift()`, the card itself takes the place of its copy. */
function fillVacancy(link: Edge): void {
  const original = originals.get(link.node);
  if (!original || vacancies.get(original) !== link) return;
  vacancies.delete(original);
  if (original.inWorld || !link.node.edges.includes(link)) return;
  pullDeep(original);
  setItem(link.parent, keyOf(link), edgeTo(original, link.parent));
}

/** The item under a key, as the game may hold it: a node that it gives is in no other place. */
export function takeItem(node: JsonNode, key: Key): Item {
  const first = node.items[key];
  if (!(first instanceof Edge)) return first;
  if (vacancies.size > 0) fillVacancy(first);
  const held = node.items[key];
  if (!(held instanceof Edge) || held.node.edges.length < 2) return held;
  pullHolders(held.node);
  const item = node.items[key];
  if (item instanceof Edge && isLink(item)) {
    split(item, (original, copy) => {
      originals.set(copy, original);
      twins.set(original, copy);
    });
  } else if (item instanceof Edge) kept.set(item.node, true);
  return item;
}

/** Clears what is cached about the way down to `node`, from the top. */
function forgetPath(node: JsonNode): void {
  const [edge] = node.edges;
  node.plain = undefined;
  if (!edge) return;
  const { parent } = edge;
  forgetPath(parent);
  node.slot = parent.slot;
  if (parent.hashSum || parent.lengthSum) forgetKey(parent, keyOf(edge));
}

interface Change {
  /** The one key that is written, if it is only one. */
  key?: Key;
  added: readonly Item[];
  /** Changes the items, and gives those that it removed. */
  apply(): readonly Item[];
  /** Changes them back, if the value has grown past its `maxLength`. */
  undo?(removed: readonly Item[]): void;
  /** Makes the same change to another node. */
  repeat(twin: JsonNode): void;
}

function change(
  node: JsonNode,
  site: Error | undefined,
  { key, added, apply, undo, repeat }: Change,
): readonly Item[] {
  unshare(node);
  const twin = twins.size > 0 ? partTwins(node) : undefined;
  if (!node.inWorld) {
    const removed = apply();
    if (twin?.inWorld) {
      repeat(twin);
      twins.set(node, twin);
    }
    return removed;
  }
  const top = topOf(node);
  const { maxLength } = top.slot.field;
  top.root?.willChange(site);
  top.root?.changes?.note(node, key);
  forgetPath(node);
  const removed = apply();
  const length = maxLength === undefined || !undo ? 0 : textLength(top.items[0]);
  if (maxLength !== undefined && length > maxLength) {
    // `onInput` may fault and the room play on, so what does not fit must not stay.
    forgetPath(node);
    undo?.(removed);
    throw tooLong(top.slot.label, maxLength, length);
  }
  recount(node, added, removed);
  return removed;
}

/** Ends the likeness of a node and its copy, since one of them is changing. Gives the node's copy. */
function partTwins(node: JsonNode): JsonNode | undefined {
  const original = originals.get(node);
  if (original && twins.get(original) === node) twins.delete(original);
  const twin = twins.get(node);
  twins.delete(node);
  return twin;
}

function recount(node: JsonNode, added: readonly Item[], removed: readonly Item[]): void {
  const links: Edge[] = [];
  // In this order, what only moves never leaves the world.
  for (const item of added) retain(item, links);
  for (const item of removed) release(item);
  for (const link of links.filter(isLink)) {
    kept.delete(link.node);
    vacancies.delete(link.node);
    atStageEnd("split", () => splitLinks(link.node));
  }
  if (!added.some((item) => item instanceof Edge)) return;
  for (let above: JsonNode | undefined = node; above; above = above.edges[0]?.parent) above.mayFollow = true;
}

function splitLinks(node: JsonNode): void {
  for (const link of node.edges.slice(1)) split(link);
}

function itemFor(parent: JsonNode, item: Item): Item {
  return item instanceof Edge ? edgeTo(item.node, parent) : item;
}

function put(node: JsonNode, key: Key, item: Item): Item[] {
  const old = node.items[key];
  forgetKey(node, key);
  if (old === undefined || item === undefined) node.keysHash = undefined;
  if (item === undefined && !node.list) delete node.items[key];
  else node.items[key] = item;
  if (item instanceof Edge) item.key = key;
  return [old];
}

/** Sets or removes an object's key, or sets an index that an array has. */
export function setItem(node: JsonNode, key: Key, item: Item, site?: Error): void {
  if (item === undefined && node.list) noteHoles(node);
  change(node, site, {
    key,
    added: [item],
    apply: () => put(node, key, item),
    undo: item === undefined ? undefined : ([old]) => put(node, key, old),
    repeat: (twin) => setItem(twin, key, itemFor(twin, item), site),
  });
}

function replaceRange(node: JsonNode, start: number, count: number, items: readonly Item[]): Item[] {
  const { list = [] } = node;
  const end = count === items.length ? start + count : list.length + Math.max(0, items.length - count);
  if (end - start > MAX_STALE_KEYS) forgetNode(node);
  else for (let index = start; index < end; index++) forgetKey(node, index);
  for (const [index, item] of items.entries()) if (item instanceof Edge) item.key = start + index;
  if (items.length <= MAX_STALE_KEYS) return list.splice(start, count, ...items);
  // A call takes only so many arguments.
  const tail = list.splice(start + count);
  const removed = list.splice(start);
  for (const item of items.concat(tail)) list.push(item);
  return removed;
}

/** Puts `items` in place of `count` items of an array, and gives those. The range must be within the array. */
export function spliceItems(
  node: JsonNode,
  start: number,
  count: number,
  items: readonly Item[],
  site?: Error,
): readonly Item[] {
  if (items.includes(undefined)) noteHoles(node);
  return change(node, site, {
    added: items,
    apply: () => replaceRange(node, start, count, items),
    undo: items.length === 0 ? undefined : (removed) => replaceRange(node, start, items.length, removed),
    repeat: (twin) =>
      spliceItems(
        twin,
        start,
        count,
        items.map((item) => itemFor(twin, item)),
        site,
      ),
  });
}

/** Cuts an array short, or adds holes to it. */
export function resize(node: JsonNode, length: number, site?: Error): void {
  const now = node.list?.length ?? 0;
  if (length < now) spliceItems(node, length, now - length, [], site);
  else if (length > now) spliceItems(node, now, 0, Array.from({ length: length - now }), site);
}

/** Rearranges an array: its item `n` becomes the one that was at `order[n]`. */
export function reorder(node: JsonNode, order: readonly number[]): void {
  change(node, undefined, {
    added: [],
    apply() {
      const items = order.map((index) => node.items[index]);
      replaceRange(node, 0, items.length, items);
      return [];
    },
    repeat: (twin) => reorder(twin, order),
  });
}

/** JSON has no holes, but an array may have them on its way to being filled. One that is left is a fault. */
export function noteHoles(node: JsonNode): void {
  if (holed.has(node)) return;
  holed.set(node, true);
  // Made now, so that its stack names the line.
  const fault = new Misfit(
    `${node.slot.label} must be plain data, but an array in it was left with holes; fill them, or use null`,
  );
  atStageEnd("check", () => {
    const holes = [...node.keys()].filter((key) => node.items[key] === undefined);
    for (const key of holes)
      change(node, fault, { added: [], apply: () => put(node, key, null), repeat() {} });
    if (holes.length > 0 && node.inWorld) throw fault;
  });
}
