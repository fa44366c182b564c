import fc from "fast-check";
import { expect, test } from "vitest";
import { withPinnedMethods } from "../../../../room/engine/pinned/methods.ts";

test("with a consistent comparator it gives the engine's own stable order, undefined and holes last", () => {
  const item = fc.option(fc.record({ key: fc.nat(5), label: fc.nat() }), { nil: undefined });
  fc.assert(
    fc.property(fc.sparseArray(item, { maxLength: 120, size: "max" }), (items) => {
      const byKey = (a, b) => a.key - b.key;
      const sorted = withPinnedMethods(() => [items.slice().sort(byKey), items.toSorted(byKey)]);
      expect(sorted).toStrictEqual([items.slice().sort(byKey), items.toSorted(byKey)]);
    }),
    { seed: 1 },
  );
});

test("typed arrays, and arrays with no comparator, sort as usual", () => {
  const sorted = withPinnedMethods(() => [
    Int8Array.of(1, 10, 9).toSorted((a, b) => b - a),
    Int8Array.of(10, 9).sort(),
    [9, 10].sort(),
  ]);
  expect(sorted).toEqual([Int8Array.of(10, 9, 1), Int8Array.of(9, 10), [10, 9]]);
});

test("the comparisons are those of an insertion sort, whatever the engine would make", () => {
  const asked = [];
  withPinnedMethods(() => [3, 2, 1].sort((a, b) => asked.push([a, b]) && a - b));
  expect(asked).toEqual([
    [2, 3],
    [1, 3],
    [1, 2],
  ]);
});

test("the host has its own methods back afterwards, even after an error", () => {
  const methods = () => [Array.prototype.sort, String.prototype.localeCompare, Error.stackTraceLimit];
  const before = methods();
  expect(() => withPinnedMethods(() => [1, 2].sort(() => JSON.parse("{")))).toThrow(SyntaxError);
  expect(methods()).toEqual(before);
});
