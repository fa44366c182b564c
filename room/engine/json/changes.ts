import type { JsonCell } from "./cell.ts";
import { Edge, type Item, type JsonNode, type Key, keyOf, plainVersion } from "./node.ts";
import { diffJson, type JsonPatch, type JsonPath, putPart } from "./patch.ts";

/** Past this many of an array's items, and half of them, comparing it whole costs less than noting each. */
const FEW_KEYS = 8;

/** A part of a value that may have changed. */
interface Mark {
  /** Its parts that may have, unless any of them may. An object's new keys are in the order that it has them. */
  keys: Map<Key, Mark> | undefined;
  /** Its key was added to an object, and so comes last there. */
  isAdded?: true;
}

/**
 * Finds the edits of a `json` field since it was last asked. It is told where the value is written, and compares
 * only those places, so its cost does not grow with the value. What was written and then undone leaves no trace.
 */
export class JsonChanges {
  #cell: JsonCell;
  /** The value as it last was. It shares parts with the cell's versions, and changes only those that are `#own`. */
  #before: unknown;
  readonly #own = new WeakSet<object>();
  /** For the array that holds the value. */
  #top: Mark | undefined;

  constructor(cell: JsonCell) {
    this.#cell = cell;
    this.#before = cell.version;
    cell.changes = this;
  }

  /** Notes a write that is about to be made: to one key of a node in the field, or without one to any. */
  note(node: JsonNode, key: Key | undefined): void {
    const mark = this.#markOf(node);
    if (key === undefined) {
      if (mark) mark.keys = undefined;
      return;
    }
    const isNew = !node.list && node.items[key] === undefined;
    if (isNew) mark?.keys?.delete(String(key));
    const written = this.#markIn(mark, node, key);
    if (!written) return;
    written.keys = undefined;
    if (isNew) written.isAdded = true;
  }

  /** The edits that lead to the value in `cell`, which is the field's cell now. */
  take(cell: JsonCell): JsonPatch {
    const mark =
      cell === this.#cell ? this.#top && (this.#top.keys?.get(0) ?? this.#top) : { keys: undefined };
    this.#cell = cell;
    this.#top = undefined;
    cell.changes = this;
    const edits: JsonPatch[] = [];
    if (mark) this.#before = this.#compare(this.#before, cell.item, mark, [], edits);
    return edits.flat();
  }

  /** A node's mark, unless one above it stands for it. */
  #markOf(node: JsonNode): Mark | undefined {
    const [edge] = node.edges;
    if (edge) return this.#markIn(this.#markOf(edge.parent), edge.parent, keyOf(edge));
    this.#top ??= { keys: new Map() };
    return this.#top;
  }

  #markIn(above: Mark | undefined, { list }: JsonNode, key: Key): Mark | undefined {
    if (above?.keys && list && above.keys.size > Math.max(FEW_KEYS, list.length / 2)) above.keys = undefined;
    if (!above?.keys) return undefined;
    const name = list ? Number(key) : String(key);
    const mark = above.keys.get(name) ?? { keys: new Map() };
    above.keys.set(name, mark);
    return mark;
  }

  /** Adds the edits of one part, and gives that part as it is now. */
  #compare(before: unknown, item: Item, { keys }: Mark, path: JsonPath, edits: JsonPatch[]): unknown {
    if (!keys || !(item instanceof Edge)) {
      const now = plainVersion(item);
      edits.push(diffJson(before, now, path));
      return now;
    }
    const { items, list } = item.node;
    const parts = this.#owned(Object(before));
    for (const [key, mark] of keys) {
      const inner = [...path, key];
      const isThere = list !== undefined || items[key] !== undefined;
      if (Object.hasOwn(parts, key) && (!isThere || mark.isAdded)) {
        edits.push([{ path: inner, delete: true }]);
        Reflect.deleteProperty(parts, key);
      }
      const part = Object.hasOwn(parts, key) ? Reflect.get(parts, key) : undefined;
      if (isThere) putPart(parts, key, this.#compare(part, items[key], mark, inner, edits));
    }
    return parts;
  }

  #owned(parts: object): object {
    if (this.#own.has(parts)) return parts;
    const copy = Array.isArray(parts) ? parts.slice() : { ...parts };
    this.#own.add(copy);
    return copy;
  }
}
