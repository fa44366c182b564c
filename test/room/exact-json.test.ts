import fc from "fast-check";
import { expect, test } from "vitest";
import packageJson from "../../package.json";
import { parseExact, stringifyExact, toPlainJson } from "../../room/exact-json.ts";
import { ENGINE_VERSION } from "../../room/version.ts";

const special = [Number.NaN, -0, Infinity, -Infinity, 76561198000000001n];

test("what JSON lacks is written as the format says", () => {
  expect(stringifyExact([...special, Uint8Array.of(1, 2, 3), "$5", "NaN"])).toBe(
    '["$NaN","$-0","$Infinity","$-Infinity","$n:76561198000000001","$b:AQID","$$5","NaN"]',
  );
  expect(toPlainJson(special)).toEqual(["NaN", "-0", "Infinity", "-Infinity", "76561198000000001"]);
});

test("any plain data survives, also when another JSON tool writes it again", () => {
  const values = [
    fc.constantFrom(...special, null, "$NaN", "$n:1", "$$"),
    fc.double(),
    fc.bigInt(),
    fc.string({ unit: "binary" }),
    fc.uint8Array(),
  ];
  fc.assert(
    fc.property(fc.anything({ values }), (value) => {
      expect(parseExact(JSON.stringify(JSON.parse(stringifyExact(value)), null, 1))).toEqual(value);
    }),
    { seed: 20261225, numRuns: 500 },
  );
});

test("JSON nested past the limit is refused, not followed", () => {
  expect(() => parseExact(`${"[".repeat(5000)}${"]".repeat(5000)}`)).toThrow(/nested over/);
});

test("the engine's version is the package's", () => {
  expect(ENGINE_VERSION).toBe(packageJson.version);
});

test("bytes whose base64 lacks its padding are refused", () => {
  expect(parseExact('"$b:AQ=="')).toEqual(Uint8Array.of(1));
  expect(() => parseExact('"$b:AQ"')).toThrow(/padding/i);
});
