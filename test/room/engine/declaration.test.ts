import { describe, expect, test } from "vitest";
import { describeGame } from "../../../room/engine/declaration.ts";
import { defineGame, field } from "../../../room/engine/index.ts";
import { readInput } from "../../../room/engine/input.ts";
import { schemaChanges, schemaHash } from "../../../room/engine/schema.ts";

const base = { name: "game", tickRate: 30, entities: {} };

describe("defineGame refuses, naming the cause,", () => {
  test.each([
    ["a kind called globals", { entities: { globals: {} } }, /"globals"/],
    ["a reserved column", { entities: { a: { Tick: field.int() } } }, /a\.Tick .* reserved column "tick"/],
    ["a reserved input column", { inputs: { a: { player: field.int() } } }, /a\.player .* reserved/],
    [
      "names that differ in case",
      { entities: { a: { hp: field.int() }, b: { HP: field.int() } } },
      /a\.hp and b\.HP/,
    ],
    [
      "a vector's column",
      { entities: { a: { pos: field.vec2(), pos_x: field.number() } } },
      /a\.pos and a\.pos_x/,
    ],
    [
      "one name with two types",
      { entities: { a: { x: field.int() } }, globals: { x: field.string() } },
      /globals\.x is string but a\.x is int/,
    ],
    ["a field that is not one", { entities: { a: { x: 5 } } }, /a\.x must be a field/],
    ["a field maker that was not called", { entities: { a: { x: field.number } } }, /a\.x must be a field/],
    ["a default of the wrong type", { entities: { a: { x: field.int(1.5) } } }, /default of a\.x .* 1\.5/],
    ["a misspelt option", { entities: { a: { x: field.int(0, { visble: "owner" }) } } }, /visble/],
    ["a misspelt audience", { entities: { a: { x: field.int(0, { visible: "onwer" }) } } }, /"onwer"/],
    ["a misspelt part", { system: {} }, /no part called system/],
    ["a name that is no slug", { name: "My Game" }, /"My Game"/],
    ["a system named as a number", { systems: { move() {}, 2() {} } }, /system 2 would not run in the order/],
    ["a tick rate of 0", { tickRate: 0 }, /tickRate must be above 0/],
    ["a resource with no load", { resources: { r: { create() {}, save() {} } } }, /resources\.r\.load/],
  ])("%s", (_, parts, message) => {
    expect(() => defineGame({ ...base, ...parts })).toThrow(
      expect.objectContaining({ code: "invalid-game", message: expect.stringMatching(message) }),
    );
  });
});

describe("an input", () => {
  const description = describeGame({
    ...base,
    inputs: {
      move: { dx: field.number(0, { min: -1, max: 1 }) },
      say: { text: field.string("", { maxLength: 3 }) },
      odd: {
        n: field.number(),
        big: field.bigint(),
        at: field.vec2(),
        data: field.json(),
        count: field.int(7),
      },
    },
  });

  test("may be spelled as answers are, and takes defaults for what it leaves out", () => {
    expect(
      readInput(description, { type: "odd", n: "-0", big: "76561198000000001", at: [1, "NaN"] }),
    ).toEqual({
      type: "odd",
      n: -0,
      big: 76561198000000001n,
      at: { x: 1, y: Number.NaN },
      data: null,
      count: 7,
    });
  });

  test.each([
    [null, /is an object/],
    [{ type: "fly" }, /"fly" is not an input type; the game has move, say, odd/],
    [{ type: "constructor" }, /not an input type/],
    [{ type: "move", dy: 1 }, /no field "dy"/],
    [{ type: "move", dx: 1.01 }, /move\.dx must be at most 1/],
    [{ type: "move", dx: "NaN" }, /at least -1/],
    [{ type: "move", dx: "1" }, /must be a number/],
    [{ type: "move", dx: null }, /must be a number/],
    [{ type: "say", text: "four" }, /3 characters, but got 4/],
    [{ type: "odd", count: 2 ** 31 }, /32-bit/],
    [{ type: "odd", big: "9223372036854775808" }, /64-bit/],
    [{ type: "odd", at: [1] }, /odd\.at/],
    [{ type: "odd", data: JSON.parse(`${"[".repeat(65)}${"]".repeat(65)}`) }, /64 levels/],
  ])("%j is refused", (sent, message) => {
    expect(() => readInput(description, sent)).toThrow(
      expect.objectContaining({ code: "invalid-input", message: expect.stringMatching(message) }),
    );
  });
});

test("a schema is its kinds, fields and inputs, whatever their order and defaults", () => {
  const of = (entities, inputs = {}) => describeGame({ ...base, entities, inputs });
  const before = of({ a: { x: field.number(), y: field.int() } }, { jump: {} });
  const reordered = of({ a: { y: field.int(3), x: field.number() } }, { jump: {} });
  const after = of({ a: { x: field.string(), z: field.int() } });
  expect(schemaHash(reordered)).toBe(schemaHash(before));
  expect(schemaHash(after)).not.toBe(schemaHash(before));
  expect(schemaChanges(before, after)).toEqual([
    { message: "field a.x changed from number to string", breaking: true },
    { message: "field a.y was removed", breaking: true },
    { message: "input jump was removed", breaking: false },
    { message: "field a.z was added", breaking: false },
  ]);
});
