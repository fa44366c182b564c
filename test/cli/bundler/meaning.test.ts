import { expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { describeViewError } from "../../../client/view/view-error.ts";
import { buildProbe, folderWith, gameSource } from "../../support/game-folder.ts";

const CHASE = "class Chase { static make() { return new Chase(); } }";
const FILES = {
  "node_modules/near/index.js": `export ${CHASE} export function aim() {} export const speed = 1;`,
  "node_modules/far/index.js": `export ${CHASE} export const aim = () => {}; export default function () {}`,
  "node_modules/old/index.js": "exports.pad = 1; exports.Body = class Body { static own = new Body(); };",
  "rules.ts": "export default { drag: 1 };",
};
const PREAMBLE = `import { Chase as Near, aim as aimNear, speed as slow } from "near"; import unnamed, * as far from "far"; \
import Old, { pad } from "old"; import rules from "./rules.ts"; ${CHASE} class Flee extends Near {} const speed = 2, size = 3; \
function aim() {} const early = (() => { try { return [late, second]; } catch (error) { return error.message; } })(); \
const first = 0, late = 1, second = 2;`;

/** Each body, and what it gives as plain modules. */
const VALUES = {
  "return [Chase.name, Chase.make().constructor.name, Near.name, far.Chase.name]": Array(4).fill("Chase"),
  "return [aim.name, aimNear.name, far.aim.name, unnamed.name]": ["aim", "aim", "aim", "default"],
  "return [Flee.name, Old.Body.own.constructor.name]": ["Flee", "Body"],
  "const aim = () => {}; class Flee {} function size() {} return [aim.name, Flee.name, size.name]": [
    "aim",
    "Flee",
    "size",
  ],
  "const speed = 5; return [speed, slow, { speed }]": [5, 1, { speed: 5 }],
  "const size = 7; const { size2 = size } = {}; return { size2, size3: size }": { size2: 7, size3: 7 },
  "class Chase extends Near { static own = Chase.name; } return [Chase.own, Chase.make() instanceof Near]": [
    "Chase",
    true,
  ],
  'return Object.keys({ "game.ts"() {}, "rules.ts"() {} })': ["game.ts", "rules.ts"],
  "return early": "Cannot access 'late' before initialization",
  "const seen = []; a: b: for (const x of [1, 2, 3]) for (;;) { if (x < 3) continue b; seen.push(x); break a; } return seen":
    [3],
  "let n = 0; if (n) while (n) n--; else do n++; while (n < 3); return [1].map((x) => ({ x, n }))": [
    { x: 1, n: 3 },
  ],
};

/** Each body, and the message that V8 gives for it as plain modules. */
const MESSAGES = {
  "Chase()": "Class constructor Chase cannot be invoked without 'new'",
  "Chase.absent()": "Chase.absent is not a function",
  "speed()": "speed is not a function",
  "const size = world.tick; size()": "size is not a function",
  "rules.absent()": "rules.absent is not a function",
  "pad()": "pad is not a function",
  "Old.absent()": "Old.absent is not a function",
  'throw new Error("speed2")': "speed2",
};

const bodies = [...Object.keys(VALUES), ...Object.keys(MESSAGES)];
const cases = bodies.map((body) => `() => { ${body} }`);
const game = loadInNode(
  await buildProbe(`world.globals.out = [${cases}][Number(world.players[0])]();`, PREAMBLE, FILES),
);

function evaluate(body) {
  const simulation = game.create(1);
  const join = { tick: 1, type: "join", player: String(bodies.indexOf(body)), name: "" };
  const { failures } = simulation.run({ toTick: 1, cues: [join] });
  return { messages: failures.map(({ message }) => message), value: simulation.snapshot().globals.out };
}

test.each(Object.entries(VALUES))("bundling leaves alone: %s", (body, value) => {
  expect(evaluate(body)).toEqual({ messages: [], value });
});

test.each(Object.entries(MESSAGES))("a fault has the names that were written: %s", (body, message) => {
  expect(evaluate(body).messages).toEqual([message]);
});

test("a view keeps its names, and its errors are placed without its source", async () => {
  const { view, source } = await buildGame(
    folderWith({
      "game.ts": gameSource(),
      "view.ts": `import { paint } from "./art/paint.ts"; // a private remark\n${CHASE}\nexport default (fails) => {\n  if (fails) paint(1);\n  return Chase.name;\n};`,
      "art/paint.ts": "export function paint(brush) {\n\n  brush.fill();\n}",
    }),
  );
  const loaded = new Function(`\n\nreturn ${view}`)();
  const thrown = await Promise.resolve(true)
    .then(loaded)
    .catch((error) => error);
  expect(loaded(false)).toBe("Chase");
  expect(describeViewError(thrown, loaded)).toEqual({
    message: "TypeError: brush.fill is not a function",
    stack: "at art/paint.ts:3\nat view.ts:4",
    file: "art/paint.ts",
    line: 3,
  });
  expect(view).not.toContain("a private remark");
  expect(Object.keys(source.files)).toEqual(["art/paint.ts", "game.ts", "view.ts"]);
  expect(source.files["game.ts"]).toBe(gameSource());
});

test("what a view throws as it loads is placed too", async () => {
  const { view } = await buildProbe("", "", { "view.ts": "export default () => {};\nnull.early;" });
  const loaded = new Function(`return ${view}`)();
  const thrown = await Promise.resolve()
    .then(loaded)
    .catch((error) => error);
  expect(describeViewError(thrown, loaded)).toMatchObject({ file: "view.ts", line: 2 });
});
