import { Facade } from "../facade.ts";
import { Follower } from "../follower.ts";
import { isJsonPrimitive, requireJsonContainer } from "../values.ts";
import { edgeTo } from "./edges.ts";
import { noteHoles, pullDeep, resize, setItem, spliceItems, unshare } from "./edit.ts";
import { Edge, emptyRecord, type Item, JsonNode, type Key, type NodeFollower, nodeOf } from "./node.ts";

/** Up to this many keys, an object's source is pulled whole before each write, which keeps the order of new keys. */
const FEW_KEYS = 32;

/** A source, read by key. */
type Parts = Record<Key, unknown>;

/** Where in another source a source was found. */
interface Origin {
  holder: JsonFollower;
  key: Key;
}

/** Turns the values of one write into items. The game's own objects are copied, and parts of the world are linked. */
export class Insertion {
  readonly #target: JsonNode;
  readonly #followers: JsonFollower[] = [];

  /** `target` is the node that is being written. */
  constructor(target: JsonNode) {
    this.#target = target;
    unshare(target);
  }

  /** The item for a value. It throws a `Misfit` for what is not plain data, and then the world is as it was. */
  item(value: unknown, origin?: Origin): Item {
    return this.#item(value, this.#target, this.#target.depth + 1, origin);
  }

  /** Has the copies follow their sources. Call it once the items are in place. */
  commit(): void {
    for (const follower of this.#followers) follower.start();
  }

  #item(value: unknown, parent: JsonNode, depth: number, origin: Origin | undefined): Item {
    if (isJsonPrimitive(value)) return value;
    const existing = nodeOf(value) ?? JsonFollower.claim(value, origin);
    if (existing) {
      pullDeep(existing);
      return edgeTo(existing, parent, this.#target, depth);
    }
    requireJsonContainer(value, this.#target.slot.label, depth - 1);
    const node = new JsonNode(parent.slot, Array.isArray(value) ? [] : undefined);
    const holder = new JsonFollower(value, node, origin);
    if (!Facade.isStored(value)) this.#followers.push(holder);
    for (const key of holder.keysSeen()) {
      const part = holder.seen(key);
      if (isJsonPrimitive(part)) node.items[key] = part;
      else if (part !== undefined || (node.list && key in value)) {
        node.items[key] = this.#item(part, node, depth + 1, { holder, key });
      } else if (node.list) {
        node.list.push(undefined);
        noteHoles(node);
      }
    }
    node.mayFollow = true;
    return new Edge(parent, node);
  }
}

/** Keeps one node in step with the object or array that it was copied from. */
class JsonFollower extends Follower implements NodeFollower {
  readonly #node: JsonNode;
  readonly #parts: Parts;
  /** The source's own values when they were last pulled. */
  readonly #seen: Parts;
  #origin: Origin | undefined;
  /** The keys that were written through the field. */
  #edited: Set<Key> | undefined;
  /** Whether an array's length or order was changed through the field, so that its indexes are not the source's. */
  #rearranged = false;
  /** By key, what the node held before the first pull. For an array, its length then is under "length". */
  #unpulled: Map<Key, Item> | undefined;
  #pulling = false;
  #wide = false;

  constructor(source: object, node: JsonNode, origin: Origin | undefined) {
    super(source);
    this.#node = node;
    // Arrays and objects are both read by key.
    this.#parts = source as Parts;
    this.#seen = (Array.isArray(source) ? Array.from(source) : Object.assign(emptyRecord(), source)) as Parts;
    this.#origin = origin;
  }

  /** The copy of `value`, if the source that held it has let go: then it has moved, with what was written to it. */
  static claim(value: unknown, origin: Origin | undefined): JsonNode | undefined {
    const follower = Follower.of(Object(value));
    if (!(follower instanceof JsonFollower) || !follower.#origin) return undefined;
    const { holder, key } = follower.#origin;
    if (holder.#current(key) === value || !holder.active) return undefined;
    follower.#origin = origin;
    return follower.#node;
  }

  get inWorld(): boolean {
    return this.#node.inWorld;
  }

  keysSeen(): Iterable<Key> {
    return Array.isArray(this.#seen) ? this.#seen.keys() : Object.keys(this.#seen);
  }

  seen(key: Key): unknown {
    return this.#seen[key];
  }

  override start(): void {
    this.#node.follower = this;
    super.start();
  }

  pull(): void {
    this.#whilePulling(() => {
      if (this.#node.list) {
        this.#pullLength();
        for (const index of this.keysSeen()) this.#pullValue(index);
      } else this.#pullObject();
    });
  }

  pullKey(key: Key): void {
    const resized = this.#node.list && this.#parts.length !== this.#seen.length;
    if (!resized && Object.is(this.#current(key), this.#seen[key])) return;
    this.#whilePulling(() => {
      if (resized) this.#pullLength();
      this.#pullValue(key);
    });
  }

  willEdit(key?: Key): void {
    if (key === undefined) {
      if (!this.#rearranged) this.pull();
      this.#rearranged = true;
      this.#unpulled = undefined;
      return;
    }
    if (this.#node.list || this.#wide) this.pullKey(key);
    else this.pull();
    this.#edited ??= new Set();
    this.#edited.add(key);
    this.#unpulled?.delete(key);
    // An item that was pulled in and then written must stay.
    if (this.#node.list && Number(key) >= Number(this.#unpulled?.get("length"))) this.#unpulled = undefined;
  }

  protected revert(): void {
    const node = this.#node;
    const unpulled = this.#unpulled;
    if (!unpulled) return;
    if (node.list) resize(node, Number(unpulled.get("length")), this.site);
    for (const [key, item] of unpulled) {
      if (node.list && !(Number(key) < node.list.length)) continue;
      setItem(node, key, item instanceof Edge ? edgeTo(item.node, node) : item, this.site);
    }
  }

  protected close(): void {
    this.#node.follower = undefined;
  }

  #current(key: Key): unknown {
    return Object.hasOwn(this.#parts, key) ? this.#parts[key] : undefined;
  }

  /** A pull may split links, which pulls their holders, and this node may be one of them. */
  #whilePulling(work: () => void): void {
    if (this.#pulling || !this.active || Facade.isStored(this.source)) return;
    this.#pulling = true;
    try {
      work();
    } finally {
      this.#pulling = false;
    }
  }

  #remember(key: Key): void {
    const { list, items } = this.#node;
    this.#unpulled ??= new Map(list && [["length", list.length]]);
    if (!this.#unpulled.has(key)) this.#unpulled.set(key, items[key]);
  }

  #pullLength(): void {
    const [before, after] = [Number(this.#seen.length), Number(this.#parts.length)];
    if (before === after) return;
    if (this.#rearranged || this.#edited) throw this.conflict(this.#node.slot.label, "an array");
    for (let index = Math.min(before, after); index < Math.max(before, after); index++) this.#remember(index);
    if (after < before) {
      resize(this.#node, after, this.site);
      this.#seen.length = after;
    }
    for (let index = before; index < after; index++) this.#store(index, this.#current(index));
  }

  #pullValue(key: Key): void {
    const value = this.#current(key);
    if (Object.is(value, this.#seen[key])) return;
    if (this.#rearranged || this.#edited?.has(key)) {
      throw this.conflict(
        this.#node.slot.label,
        this.#node.list ? "an array" : `the key ${JSON.stringify(key)}`,
      );
    }
    this.#remember(key);
    this.#store(key, value);
  }

  #pullObject(): void {
    const node = this.#node;
    const keys = Object.keys(this.#parts);
    this.#wide = keys.length > FEW_KEYS;
    for (const key of [...Object.keys(this.#seen), ...keys]) this.#pullValue(key);
    // A key that the source deleted and set again has gone to the end.
    const order = Object.keys(this.#seen).filter((key) => this.#seen[key] !== undefined);
    let next = 0;
    for (const key of keys) {
      const [value, item] = [this.#seen[key], node.items[key]];
      if (value === undefined || item === undefined) continue;
      while (next < order.length && order[next] !== key) next++;
      if (next++ < order.length) continue;
      delete this.#seen[key];
      this.#seen[key] = value;
      setItem(node, key, undefined, this.site);
      setItem(node, key, item, this.site);
    }
  }

  #store(key: Key, value: unknown): void {
    const node = this.#node;
    const insertion = new Insertion(node);
    const absent = value === undefined && !(node.list && key in this.#parts);
    const item = absent ? undefined : insertion.item(value, { holder: this, key });
    if (key === node.list?.length) spliceItems(node, key, 0, [item], this.site);
    else setItem(node, key, item, this.site);
    if (absent && !node.list) delete this.#seen[key];
    else this.#seen[key] = value;
    insertion.commit();
  }
}
