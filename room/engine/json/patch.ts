/** The keys and indexes that lead to a part of a JSON value. The value itself is `[]`. */
export type JsonPath = (string | number)[];

/** One step of a patch, as plain data. */
export type JsonEdit =
  | { path: JsonPath; set: unknown }
  | { path: JsonPath; delete: true }
  /** In the array at `path`, puts `insert` in place of `remove` items from the index `at` on. */
  | { path: JsonPath; at: number; remove: number; insert: unknown[] };

/** The edits that turn one JSON value into another, in order. */
export type JsonPatch = JsonEdit[];

/** Past this many edits of its own items, and half of them, an array or an object is shorter when it is set whole. */
const FEW_EDITS = 8;

type Parts = Record<string | number, unknown>;

function isContainer(value: unknown): value is Parts {
  return typeof value === "object" && value !== null;
}

/** Whether two JSON values are the same, down to the order of their keys. NaN equals NaN, and -0 differs from 0. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (Array.isArray(a) || Array.isArray(b)) {
    return (
      Array.isArray(a) &&
      Array.isArray(b) &&
      a.length === b.length &&
      a.every((item, index) => sameJson(item, b[index]))
    );
  }
  if (!isContainer(a) || !isContainer(b)) return false;
  const keys = Object.keys(a);
  return sameJson(keys, Object.keys(b)) && keys.every((key) => sameJson(a[key], b[key]));
}

function diffArrays(before: unknown[], after: unknown[], path: JsonPath): JsonPatch {
  const shorter = Math.min(before.length, after.length);
  let tail = 0;
  if (before.length !== after.length) {
    let head = 0;
    while (head < shorter && sameJson(before[head], after[head])) head++;
    while (head + tail < shorter && sameJson(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  }
  const at = shorter - tail;
  const changed: number[] = [];
  for (let index = 0; index < at; index++) if (!sameJson(before[index], after[index])) changed.push(index);
  const many = changed.length > Math.max(FEW_EDITS, after.length / 2);
  const slid = many ? diffQueues(before, after, path) : undefined;
  if (slid) return slid;
  if (many && !changed.some((index) => isContainer(after[index]))) return [{ path, set: after }];
  const edits = changed.flatMap((index) => diffJson(before[index], after[index], [...path, index]));
  if (before.length === after.length) return edits;
  return [
    ...edits,
    { path, at, remove: before.length - shorter, insert: after.slice(at, after.length - tail) },
  ];
}

/** The patch for a queue, such as a chat or a trail, that lost a few items at its front and gained some at its end. */
function diffQueues(before: unknown[], after: unknown[], path: JsonPath): JsonPatch | undefined {
  for (let lost = 1; lost <= FEW_EDITS; lost++) {
    const kept = before.slice(lost);
    if (!sameJson(kept, after.slice(0, kept.length))) continue;
    return [
      { path, at: before.length, remove: 0, insert: after.slice(kept.length) },
      { path, at: 0, remove: lost, insert: [] },
    ];
  }
  return undefined;
}

function diffObjects(before: Parts, after: Parts, path: JsonPath): JsonPatch {
  const [oldKeys, keys] = [Object.keys(before), Object.keys(after)];
  const added = keys.filter((key) => !Object.hasOwn(before, key));
  const patchedKeys = [...oldKeys.filter((key) => Object.hasOwn(after, key)), ...added];
  // Edits cannot put keys in another order than the one that an object gives them.
  const ordered =
    sameJson(patchedKeys, keys) ||
    sameJson(Object.keys(Object.fromEntries(patchedKeys.map((key) => [key, 0]))), keys);
  if (!ordered) return [{ path, set: after }];
  const edits = oldKeys.flatMap((key): JsonPatch => {
    if (!Object.hasOwn(after, key)) return [{ path: [...path, key], delete: true }];
    return Object.is(before[key], after[key]) ? [] : diffJson(before[key], after[key], [...path, key]);
  });
  return [...edits, ...added.map((key) => ({ path: [...path, key], set: after[key] }))];
}

/** What changed between two JSON values, which lie at `path`. Parts that are the same object in both are not looked into. */
export function diffJson(before: unknown, after: unknown, path: JsonPath = []): JsonPatch {
  if (Object.is(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) return diffArrays(before, after, path);
  const objects =
    isContainer(before) && isContainer(after) && !Array.isArray(before) && !Array.isArray(after);
  return objects ? diffObjects(before, after, path) : [{ path, set: after }];
}

/** Sets a key. It is defined rather than assigned, so that "__proto__" is a key like any other. */
export function putPart(parts: object, key: string | number, value: unknown): void {
  if (Array.isArray(parts)) Reflect.set(parts, key, value);
  else Object.defineProperty(parts, key, { value, writable: true, enumerable: true, configurable: true });
}

/** The value that a patch leads to. `value` is left as it is, and shares with the result every part that is unchanged. */
export function applyJsonPatch(value: unknown, patch: JsonPatch): unknown {
  const copies = new Set<unknown>();

  function edited(part: unknown, edit: JsonEdit, depth: number): unknown {
    const key = edit.path[depth];
    if (key === undefined && "set" in edit) return edit.set;
    if (key === undefined && "at" in edit && Array.isArray(part)) {
      return [...part.slice(0, edit.at), ...edit.insert, ...part.slice(edit.at + edit.remove)];
    }
    if (key === undefined || !isContainer(part)) {
      throw new TypeError(
        `the patch names ${pathText(edit.path) || "a part"}, which the value does not have`,
      );
    }
    const copy: object = copies.has(part) ? part : Array.isArray(part) ? part.slice() : { ...part };
    copies.add(copy);
    if ("delete" in edit && depth === edit.path.length - 1) Reflect.deleteProperty(copy, key);
    else putPart(copy, key, edited(Object.hasOwn(part, key) ? part[key] : undefined, edit, depth + 1));
    return copy;
  }

  return patch.reduce((result, edit) => edited(result, edit, 0), value);
}

/** A path as JavaScript writes it after a name, such as `.rows[3]["red team"]`. */
export function pathText(path: JsonPath): string {
  const step = (key: string | number): string =>
    typeof key === "string" && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return path.map(step).join("");
}
