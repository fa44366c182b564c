/** Rebuilds arrays, maps, sets and objects, since the native function refuses the proxies that watch `json` fields. */
export function clone(value: unknown, copies = new Map<unknown, unknown>()): unknown {
  if (typeof value === "function" || typeof value === "symbol") return structuredClone(value);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);

  function keep<T>(copy: T): T {
    copies.set(value, copy);
    return copy;
  }

  if (value instanceof Map) {
    const copy = keep(new Map());
    for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
    return copy;
  }
  if (value instanceof Set) {
    const copy = keep(new Set());
    for (const item of value) copy.add(clone(item, copies));
    return copy;
  }
  // The native copy of a date would be in the host's time zone.
  if (value instanceof Date) return keep(Reflect.construct(value.constructor, [value.getTime()]));
  const isArray = Array.isArray(value);
  if (!isArray && Object.prototype.toString.call(value) !== "[object Object]")
    return keep(structuredClone(value));
  const copy = keep(isArray ? new Array(value.length) : {});
  for (const [key, item] of Object.entries(value)) {
    // Assignment would take a key named `__proto__` as the prototype.
    Object.defineProperty(copy, key, {
      value: clone(item, copies),
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
  return copy;
}
