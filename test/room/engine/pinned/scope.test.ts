import { expect, test } from "vitest";
import { loadInNode } from "../../../../cli/sandbox/node.ts";
import { buildProbe } from "../../../support/game-folder.ts";

process.env.TZ = "Asia/Tokyo";

/** Each expression, and its value at tick 15 of 10 a second. */
const VALUES = {
  "[Date.now(), +new Date(), performance.now(), globalThis.Date.now()]": [1500, 1500, 1500, 1500],
  "new Date().constructor.name": "Date",
  "Date()": "Thu Jan 01 1970 00:00:01 GMT+0000 (Coordinated Universal Time)",
  "[new Date(0).getHours(), new Date(0).getTimezoneOffset(), new Date(0).setHours(1)]": [0, 0, 3_600_000],
  "new Date(2030, 0, 31, 12).toISOString()": "2030-01-31T12:00:00.000Z",
  '[Date.parse("1970-01-01T01:00"), Date.parse("1970-01-01T01:00+01:00"), Date.parse("1970-01-02")]': [
    3_600_000, 0, 86_400_000,
  ],
  "[new Date() instanceof Date, structuredClone(new Date(0)).getHours(), new (class extends Date {})().getTime()]":
    [true, 0, 1500],
  '["z", "ä", "a", "B"].sort((a, b) => a.localeCompare(b))': ["a", "ä", "B", "z"],
  '"a10".localeCompare("a9", undefined, { numeric: true })': 1,
  '[(1234.5).toLocaleString(), Intl.NumberFormat("en").format(1e3), [1e3].toLocaleString()]': [
    "1,234.5",
    "1,000",
    "1,000",
  ],
  "String(2n ** 64n)": "18446744073709551616",
  "[Math === globalThis.Math, Math === self.Math, self.Object === Object]": [true, true, true],
  '[typeof window, typeof process, "document" in globalThis, process.env.NODE_ENV]': [
    "undefined",
    "undefined",
    false,
    "production",
  ],
  '[(() => {}) instanceof Function, globalThis.atob("YQ==")]': [true, "a"],
  "((globalThis.leftBehind = 4), leftBehind)": 4,
  "((world.globals.out = { a: [1, { b: 2 }] }), structuredClone(world.globals.out))": { a: [1, { b: 2 }] },
  "((loop) => (loop.set(1, loop), (loop = structuredClone(loop)).get(1) === loop))(new Map())": true,
};

/** Each expression, and the name that its refusal must give. */
const REFUSED = {
  "setTimeout(() => {}, 1)": "setTimeout",
  "globalThis.setInterval(() => {}, 1)": "setInterval",
  'fetch("data:,")': "fetch",
  'eval("1")': "eval",
  'new Function("return Math")': "new Function",
  "new WebAssembly.Module(new Uint8Array())": "new WebAssembly.Module",
  "new Date().toLocaleTimeString()": "toLocaleTimeString",
  'new Date("Jan 5 2030")': 'the date "Jan 5 2030"',
  "new Intl.DateTimeFormat()": "Intl.DateTimeFormat",
  '"a".localeCompare("b", "sv")': 'localeCompare with the locale "sv"',
};

const DRAWS = "[Math.random(), crypto.randomUUID(), ...crypto.getRandomValues(new Uint8Array(8))]";
const expressions = [
  ...Object.keys(VALUES),
  ...Object.keys(REFUSED),
  DRAWS,
  "world.random()",
  "Math.random()",
];
const game = loadInNode(
  await buildProbe(
    `if (world.tick === 15) world.globals.out = [${expressions.map((text) => `() => ${text}`)}][Number(world.players[0])]();`,
  ),
);

function evaluate(expression, seed = 1) {
  const simulation = game.create(seed);
  const player = String(expressions.indexOf(expression));
  const { failures } = simulation.run({ toTick: 15, cues: [{ tick: 1, type: "join", player, name: "" }] });
  return { failures, value: simulation.snapshot().globals.out };
}

test.each(Object.entries(VALUES))("in a game, %s has one value on any host", (expression, value) => {
  expect(evaluate(expression)).toEqual({ failures: [], value });
});

test.each(Object.entries(REFUSED))("%s is refused by name, at the author's line", (expression, name) => {
  const message = expect.stringContaining(`${name} cannot be used in a game`);
  expect(evaluate(expression).failures).toMatchObject([{ message, file: "game.ts", line: 4 }]);
});

test("Math.random and crypto draw from the world's seeded generator", () => {
  expect(evaluate("Math.random()")).toEqual(evaluate("world.random()"));
  expect(evaluate(DRAWS, 1)).toEqual(evaluate(DRAWS, 1));
  expect(evaluate(DRAWS, 1).value[1]).not.toEqual(evaluate(DRAWS, 2).value[1]);
  expect(evaluate(DRAWS).value[1]).toMatch(
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
  );
});
