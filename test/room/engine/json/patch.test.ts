import fc from "fast-check";
import { expect, test } from "vitest";
import { applyJsonPatch, diffJson, pathText } from "../../../../room/engine/json/patch.ts";
import { parseExact, stringifyExact } from "../../../../room/exact-json.ts";

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

test.each([
  [
    {
      grid: [
        [0, 0],
        [0, 0],
      ],
    },
    {
      grid: [
        [0, 0],
        [0, 7],
      ],
    },
    [{ path: ["grid", 1, 1], set: 7 }],
  ],
  [
    { a: 1, b: 2 },
    { b: 2, c: 3 },
    [
      { path: ["a"], delete: true },
      { path: ["c"], set: 3 },
    ],
  ],
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, [{ path: [], set: { b: 2, a: 1 } }]],
  [{ 5: 1 }, { 2: 1, 5: 1 }, [{ path: ["2"], set: 1 }]],
  [[1, 2, 3], [1, 3], [{ path: [], at: 1, remove: 1, insert: [] }]],
  [
    range(0, 50),
    range(1, 51),
    [
      { path: [], at: 50, remove: 0, insert: [50] },
      { path: [], at: 0, remove: 1, insert: [] },
    ],
  ],
  [[Number.NaN, 0], [Number.NaN, -0], [{ path: [1], set: -0 }]],
])("the patch from %j to %j names only what changed", (before, after, patch) => {
  expect(diffJson(before, after)).toEqual(patch);
});

test("a patch, sent as text, turns any value into any other and leaves the first as it was", () => {
  const key = fc.constantFrom("a", "b", "2", "10", "__proto__");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, -0, Number.NaN, "$", null),
      fc.array(tie("value"), { maxLength: 14 }),
      fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
    ),
  }));
  const property = fc.property(value, value, (before, after) => {
    const text = stringifyExact(before);
    const patch = parseExact(stringifyExact(diffJson(before, after)));
    expect(stringifyExact(applyJsonPatch(before, patch))).toBe(stringifyExact(after));
    expect(stringifyExact(before)).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a patch for another value is an error that names the path", () => {
  expect(() => applyJsonPatch({}, [{ path: ["red team", 0, "hp"], set: 1 }])).toThrow('["red team"][0].hp');
  expect(pathText([])).toBe("");
});
