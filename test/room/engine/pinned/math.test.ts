import fc from "fast-check";
import { expect, test } from "vitest";
import { pinnedMath } from "../../../../room/engine/pinned/math.ts";

const pinned = pinnedMath(() => 0.25);
const FUNCTIONS = Object.getOwnPropertyNames(Math).filter(
  (name) => typeof Math[name] === "function" && name !== "random",
);
const EDGES = [
  NaN,
  0,
  -0,
  1,
  -1,
  2,
  -2,
  3,
  -3,
  0.5,
  -0.5,
  Infinity,
  -Infinity,
  Number.MIN_VALUE,
  Number.MAX_VALUE,
  -Number.MAX_VALUE,
];

/** Zeros, infinities and NaN must be the very same; the rest may differ in the last few bits. */
function expectClose(name, ...args) {
  const [found, native] = [pinned[name](...args), Math[name](...args)];
  const tolerance =
    Number.isFinite(native) && native !== 0 ? Math.abs(native) * 1e-15 + Number.MIN_VALUE : -1;
  if (!Object.is(found, native)) {
    expect(Math.abs(found - native), `${name}(${args}) is ${found}, not ${native}`).toBeLessThanOrEqual(
      tolerance,
    );
  }
}

test.each(FUNCTIONS)("%s agrees with the engine's own, at the edges and between them", (name) => {
  for (const x of [...EDGES, "4", null, undefined, true]) for (const y of EDGES) expectClose(name, x, y);
  const number = fc.oneof(
    fc.double(),
    fc.integer({ min: -1e7, max: 1e7 }).map((whole) => whole / 1e6),
  );
  fc.assert(
    fc.property(number, number, (x, y) => expectClose(name, x, y)),
    { seed: 1, numRuns: 1000 },
  );
});

test("results that are whole numbers are exact", () => {
  for (let power = 0; power <= 22; power++) {
    expect(pinned.pow(10, power)).toBe(Number(`1e${power}`));
    expect(pinned.log10(Number(`1e${power}`))).toBe(power);
    expect(pinned.pow(3, power)).toBe(Number(3n ** BigInt(power)));
  }
  for (let power = 0; power < 1000; power++) expect(pinned.log2(Number(1n << BigInt(power)))).toBe(power);
  expect([
    pinned.hypot(5, 12),
    pinned.hypot(2, 3, 6),
    pinned.hypot(-4),
    pinned.hypot(),
    pinned.cbrt(27),
  ]).toEqual([13, 7, 4, 0, 3]);
});

test("pow takes two bigints, since ** becomes a call to it, but not one alone", () => {
  expect(pinned.pow(2n, 64n)).toBe(18446744073709551616n);
  expect(() => pinned.pow(2n, 2)).toThrow(TypeError);
});
