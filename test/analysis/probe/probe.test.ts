import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { placeSchema, splitPlace } from "../../../analysis/probe/place.ts";
import { probe } from "../../../analysis/probe/probe.ts";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { workerdSandbox } from "../../../cli/sandbox/workerd.ts";
import { openRecording } from "../../../room/recording/file.ts";
import { localSandbox } from "../../../room/sandbox/local.ts";
import { fixtureGame } from "../../support/cli.ts";
import { recordSession } from "../../support/engine.ts";
import { folderWith } from "../../support/game-folder.ts";

const GAME = `import { defineGame, field } from "tickreel";
import { twice as double, STEP as THEIR_STEP } from "./rules/math.ts";
import * as math from "./rules/math.ts";
import pad from "pad";

const STEP: number = 3;
let calls = 0;

export default defineGame({
  name: "probed",
  tickRate: 10,
  keyframeSeconds: 2,
  entities: { box: { x: field.int(), spare: field.int(), pos: field.vec2(), bag: field.json([]) } },
  setup(world) {
    for (const x of [1, 2]) world.spawn("box", { x });
  },
  systems: {
    move(world) {
      for (const box of world.all("box")) {
        const gain = double(STEP) + math.half(THEIR_STEP) + pad(0);
        box.x += gain;
        box.spare = 0;
        // Only a remark.
        if (world.tick === 5) box.bag.push(5);
        else if (world.tick === 6)
          box.bag.push(6);
        const goal = { x: 0, y: 0 };
        box.pos = goal;
        goal.x = world.tick;
        switch (world.tick) {
          case 7:
            break;
        }
      }
      const far = world
        .all("box")
        .filter(({ x }) => x > 1000);
      outer: while (far.length > 0) continue outer;
    },
  },
  bot: () => {
    calls++;
    return [];
  },
});
`;
const MATH = `export const STEP = 8;
export const twice = (value: number) => value * 2;
export function half(value: number) {
  return value / 2;
}
`;
const folder = folderWith({
  "game.ts": GAME,
  "rules/math.ts": MATH,
  "node_modules/pad/index.js": "module.exports = (n) => n;",
});
const build = await buildGame(folder);
const inNode = (made) => ({ ...localSandbox(loadInNode(made), made.info), close: async () => {} });
const sandbox = inNode(build);
const { stream } = await recordSession(sandbox, { ticks: 50, cues: [] });

const lineOf = (text) => GAME.split("\n").findIndex((line) => line.includes(text)) + 1;
const ask = (text, print, options = {}) =>
  probe({ stream, sandbox, build, isolate: inNode, file: "game.ts", line: lineOf(text), print, ...options });
const valuesOf = async (text, print, tick, options = {}) => {
  const { hits, faithful } = await ask(text, print, { fromTick: tick, toTick: tick, ...options });
  expect(faithful).toBe(true);
  return hits.map(({ value }) => value);
};

test("a line gives a value each time that it runs, from just before it, and every checksum matches", async () => {
  const result = await ask("box.x += gain", "box.x");
  const expected = Array.from({ length: 50 }, (_, index) =>
    [1, 2].map((start) => ({ tick: index + 1, value: start + 10 * index })),
  );
  expect(result).toMatchObject({ hits: expected.flat(), faithful: true, checksums: 5, warnings: [] });
});

test.each([
  ["what the line declares", "const gain", "gain", 1, [10, 10]],
  ["a loop's variable", "for (const box", "box.id", 1, [1, 2]],
  ["a function's head", "move(world)", "world.tick", 20, [20]],
  ["the tick after a keyframe", "move(world)", "world.tick", 21, [21]],
  ["setup", "for (const x", "x", 0, [1, 2]],
  ["the top level", "let calls", "STEP", 0, [3]],
  ["a branch with no braces", "push(6)", "box.bag", 6, [[5], [5]]],
  ["a branch that is not taken", "push(6)", "box.bag", 7, []],
  ["an else", "else if", "1", 5, []],
  ["a case", "case 7", "box.id", 7, [1, 2]],
  ["a callback in the middle of a statement", ".filter(", "x", 1, [11, 12]],
  ["a labelled loop", "outer:", "far", 1, [[]]],
  ["names that the bundle changed", "outer:", "{ STEP, THEIR_STEP }", 1, [{ STEP: 3, THEIR_STEP: 8 }]],
  ["imports of every kind", "outer:", "[double(2), math.half(2), math.STEP, pad(7)]", 1, [[4, 1, 8, 7]]],
  [
    "a vector that follows the object it was given",
    "switch (",
    "box.pos",
    3,
    [3, 3].map((x) => ({ x, y: 0 })),
  ],
  [
    "what JSON lacks",
    "outer:",
    "[NaN, -0, 2n, new Set([1]), double] // why",
    1,
    [[Number.NaN, -0, 2n, [1], "[function twice]"]],
  ],
])("it reads %s", async (_what, text, print, tick, values) => {
  expect(await valuesOf(text, print, tick)).toEqual(values);
});

test("another file has its own names, and may call the function that is probed", async () => {
  const place = { file: "math.ts", line: 4 };
  expect(await valuesOf("", "[value, STEP, half(2)]", 1, place)).toEqual([
    [8, 8, 1],
    [8, 8, 1],
  ]);
});

test("what an expression throws stays out of the game, and a line that never runs says so", async () => {
  const thrown = await ask("box.x += gain", "box.bag[0].toFixed()");
  expect(thrown.hits[0]).toMatchObject({ tick: 1, value: null, error: expect.stringContaining("toFixed") });
  expect(thrown.hits.at(-1)).toEqual({ tick: 50, value: "5" });
  expect(thrown).toMatchObject({ faithful: true, warnings: [expect.stringContaining("threw 10 times")] });
  expect((await ask("calls++", "calls")).warnings[0]).toContain("did not run in ticks 0 to 50");
});

test.each([
  ["box.x++", /checksum at tick 10/],
  ["world.random()", /checksum at tick 10/],
  ["box.bag.push(1)", /checksum at tick 10/],
  ["box.spare = 1", /wrote to the world at tick 1/],
])("%s is caught changing the run", async (print, warning) => {
  const result = await ask("box.x += gain", print, { toTick: 3 });
  expect(result).toMatchObject({ faithful: false, warnings: [expect.stringMatching(warning)] });
});

test("a session that diverges by itself is not blamed on the probe", async () => {
  const altered = await buildGame(folderWith({ "rules/math.ts": MATH.replace("8", "10") }, folder));
  const result = await ask("box.x += gain", "gain", { build: altered, sandbox: inNode(altered) });
  expect(result).toMatchObject({
    faithful: false,
    warnings: [expect.stringContaining("also without the probe")],
  });
});

test.each([
  ["box.x + * 2", "at column 9 of the expression: unexpected token\n  box.x + * 2\n          ^"],
  ["box.x +", "at column 8 of the expression: it ends too early"],
  ["1), evil(), (2", "at column 2 of the expression: expected the expression's end"],
  ["1 +\n gian", /line 2, column 2 of the expression: gian is not defined at game.ts:21, which has gain/],
  ["1 +\r\n gian\r\n", /line 2, column 2 .*\n {3}gian\n {3}\^$/],
  ["game_defualt", /which has (?!.*game_)/],
  ["goal", `goal has no value until line ${lineOf("const goal")} has run`],
  ['import("x")', "sees only what the game's code sees"],
])("a bad expression gets its position: %j", async (print, message) => {
  await expect(ask("box.x += gain", print)).rejects.toThrow(message);
});

test.each([
  ["game.ts:32:5", "game.ts"],
  ["C:\\games\\game.ts:32", "C:\\games\\game.ts"],
])("the place %s is read as an editor means it", (place, file) => {
  expect(splitPlace(placeSchema.parse(place))).toEqual({ file, line: 32 });
});

test("an expression of absurd length is refused", async () => {
  await expect(ask("box.x += gain", "1+".repeat(1001))).rejects.toThrow("over the limit of 2000");
});

test("a wrong place names the right ones, and a missing source its reason", async () => {
  await expect(ask("Only a remark", "1")).rejects.toThrow("game.ts:23; try line 22 or 24");
  await expect(ask("", "1", { line: 99 })).rejects.toThrow("game.ts has 45 lines");
  await expect(ask("", "1", { file: "gmae.ts" })).rejects.toThrow("it has game.ts, rules/math.ts");
  await expect(ask("", "1", { build: { ...build, source: undefined } })).rejects.toThrow(
    "only the game's owner",
  );
});

test("a build of the first release says that it has no source", async () => {
  const old = await openRecording(readFileSync(fixtureGame("../frozen/0.1.0/sumo.tickreel")));
  await expect(ask("", "1", old)).rejects.toThrow("has no source, since an older Tickreel made it");
});

describe("is stopped, and says so,", () => {
  test("at too many values, too many bytes or too much time", async () => {
    const many = await ask("box.x += gain", "1", { maxHits: 7 });
    expect(many).toMatchObject({ hits: { length: 7 }, stopped: { tick: 4 }, faithful: true });
    const heavy = await ask("box.x += gain", "Array(9000).fill(0)");
    expect(heavy.stopped?.reason).toContain("over 16 MB");
    const slow = await ask("box.x += gain", "1", { maxSeconds: -1 });
    expect(slow.stopped).toMatchObject({ tick: 1 });
    expect((await ask("box.x += gain", "Array(1e6).fill(0)", { toTick: 1 })).hits[0]?.error).toContain(
      "too large",
    );
  });

  test("in an endless loop", async () => {
    const isolate = (made) => workerdSandbox(made, 1500);
    await expect(ask("box.x += gain", "(() => { for (;;); })()", { isolate })).rejects.toThrow(
      "ran too long",
    );
  });
});
