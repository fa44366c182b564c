import { describe, expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode, loadPredictorInNode } from "../../../cli/sandbox/node.ts";
import { publicDescription } from "../../../room/abi/public-description.ts";
import { parseExact } from "../../../room/exact-json.ts";
import { shippedPredictor } from "../../../room/sandbox/build.ts";
import { COUNTER_WASM, folderWith, SPINNING_WASM } from "../../support/game-folder.ts";

/* Whatever a client must not get has SECRET in it, or the number 987654. */

const IMPORT = 'import { defineGame, field } from "tickreel";';
const BASICS = 'name: "probe", tickRate: 10, entities: {}, globals: { out: field.json() }';

/** Builds a game, and checks that its predictor holds no secret and leaves in `out` what the room does. */
async function buildAndCompare(files) {
  const build = await buildGame(folderWith(files));
  const sent = JSON.stringify([shippedPredictor(build), publicDescription(build.info.description)]);
  expect(build.code).toMatch(/SECRET/);
  expect(sent.match(/.{0,40}(SECRET|987654).{0,40}/g)).toBeNull();
  const simulation = loadInNode(build).create(1);
  const predictor = loadPredictorInNode(build, { player: "a" });
  predictor.reset(parseExact(simulation.visibleTo([{ player: "a" }])[0]));
  const { entities, failure } = predictor.run(1, []);
  expect([failure, simulation.run({ toTick: 1, cues: [] }).failures]).toEqual([null, []]);
  expect(entities[0].out).toEqual(simulation.snapshot().globals.out);
  return { build, out: entities[0].out };
}

test("no planted secret, and no system that predict does not name, reaches a client", async () => {
  const { build, out } = await buildAndCompare({
    "game.ts": `${IMPORT}
      import config from "./config.json";
      import { next } from "./counter.wasm";
      import { spin } from "./spin.wasm";
      import { stride, judgeSECRET } from "./shared.ts";
      import { loot } from "./SECRET-loot.ts";
      // A SECRET in a comment.
      const SPEED = 2, ANSWER = "SECRET answer";
      const WORDS = "SECRET list of words".split(" ");
      const INDEX = new Map(WORDS.map((word) => [word, SPEED]));
      const RULES = { reach: 3, password: "SECRET property", cheat() { return "SECRET method"; } };
      const LIMITS = Object.freeze({ most: 4, motto: "SECRET frozen" });
      const { most } = LIMITS;
      const CONFIG = { tank: { speed: 6, armor: { front: 7, weakSpot: "SECRET nested" }, luck: 987654 } };
      const { front, weakSpot } = CONFIG.tank.armor;
      const seeded = (state) => ({ next: () => (state = (state * 7) % 11) }), dice = seeded(1);
      const roll = () => dice.next();
      const HILLS = [roll()], TREASURE = [roll(), "SECRET drawn after the hills"];
      const TRAPS = [];
      for (const word of WORDS) TRAPS.push(word + "SECRET trap" + stride(1));
      const MAP = [[1]];
      for (const row of MAP) TRAPS.push("SECRET placed on a shared map" + row.length);
      const swap = (list) => { [list[0], list[1]] = [list[1], list[0]]; return list; };
      const DECK = swap([...MAP, "SECRET shuffled"]);
      enum Card { Low = 1, SECRET = 987654 }
      class Dealer { static stock = "SECRET class"; }
      function reward(): string { return "SECRET named block"; }
      export const exported = "SECRET export";
      export default defineGame({
        name: "probe", tickRate: 10, predict: ["move"],
        entities: {
          chest: { code: field.int(987654, { visible: "none" }), hint: field.string("SECRET own", { visible: "owner" }) },
          mine: { label: field.string("SECRET of an invisible kind"), fuseSECRET: field.int(0, { visible: "none" }) },
        },
        globals: { out: field.json(), answer: field.string(ANSWER, { visible: "none", maxLength: 987654 }) },
        options: { word: field.string("SECRET option", { visible: "none" }) },
        saved: { pin: field.json({ a: "SECRET saved" }, { visible: "owner" }) },
        resources: { vault: { create: () => "SECRET resource", save: (text) => text, load: (text) => text } },
        setup(world) { world.log("SECRET setup", [INDEX.size, LIMITS.motto, DECK, TRAPS, Card[1], Dealer.stock, config.key, RULES.password, CONFIG, weakSpot, TREASURE]); },
        onJoin: (world) => world.log("SECRET join", RULES.cheat()),
        onLeave: (world) => spin("SECRET leave"),
        onWake: (world) => world.log("SECRET wake"),
        onInput(world, player) {
          /* SECRET block comment */
          world.onServer(() => world.log("SECRET block", loot));
          world.onServer(function () { world.onServer(() => "SECRET nested"); });
          const odds = { win: 987654 };
          function rigged() { return "SECRET local" + odds.win; }
          world.onServer(() => rigged());
          world["onServer"]?.(reward);
          const { onServer } = world;
          onServer(() => "SECRET destructured");
          return world.globals.answer + world.options.word + world.all("chest")[0].code;
        },
        systems: {
          dealSECRET(world) { world.log("SECRET system"); },
          move(world) { world.globals.out = [stride(SPEED), RULES.reach, config.speed, next(), Card.Low, MAP, most, CONFIG.tank.speed, front, HILLS]; },
          judgeSECRET,
        },
        invariants: { fairSECRET: () => false && "SECRET invariant" },
        visible: (world, player) => player !== "SECRET visible",
        bot: () => [{ type: "SECRET bot" }],
      });`,
    "config.json": '{ "speed": 5, "key": "SECRET json" }',
    "shared.ts": `/*! SECRET legal comment */
      export const stride = (speed) => speed * 10;
      export function judgeSECRET(world) { world.log("SECRET beside shared code"); }`,
    "SECRET-loot.ts": 'export const loot = ["SECRET loot"].map((name) => name.toUpperCase()); console.debug;',
    "counter.wasm": COUNTER_WASM,
    "spin.wasm": SPINNING_WASM,
  });
  expect(out).toEqual([20, 3, 5, 1, 1, [[1]], 4, 6, 7, [7]]);
  expect(Object.values(shippedPredictor(build).wasm)).toEqual([COUNTER_WASM.toString("base64")]);
  expect(build.predictor.files).toEqual(["config.json", "counter.wasm", "game.ts", "shared.ts"]);
});

test("what modules do as they load to the things that predicted code needs is kept", async () => {
  const { build, out } = await buildAndCompare({
    "game.ts": `${IMPORT}
      import legacy from "legacy";
      import { WEAPONS } from "./registry.ts";
      import "./sword.ts";
      const GRID = [[0], [0]];
      for (let row = 0; row < 2; row++) GRID[row].push(row);
      const first = GRID[0];
      first[0] = 9;
      const border = (grid) => { grid.push(["edge"]); return grid.length; };
      const HEIGHT = border(GRID);
      let total = 0;
      [1, 2].forEach((each) => { total += each; });
      let ids = 0;
      const nextId = () => ++ids;
      const UNUSED = nextId(), USED = nextId();
      enum Team { Red, Blue }
      namespace Sizes { export const big = 4; }
      class Shape { static made = 0; #sides = 3; constructor() { Shape.made++; } sides() { return this.#sides; } }
      const spare = new Shape();
      function Old() {}
      Old.prototype.age = () => 80;
      const { width, depth = 2 } = { width: 6 };
      const TABLE = new Map();
      const row = TABLE.set("a", []).get("a");
      row.push("through an alias");
      const CELLS = [{ wall: false }];
      for (const cell of Object.values(CELLS)) cell.wall = true;
      const SECRET_ROLL = Math.random(), ROLL = Math.random();
      const MATHS = { half: (x) => x / 2, quarter(x) { return this.half(this.half(x)); } };
      function area() { return this.side ** 2; }
      const SHAPES = { square: { side: 3, area }, names: {}, other: "SECRET" };
      for (const names of [SHAPES.names]) names.late = true;
      function registry() { const list = []; return { define: (tile) => list.push(tile), all: () => list }; }
      const tiles = registry();
      const GRASS = tiles.define("grass"), COUNTED = tiles.all().length + "SECRET";
      export default defineGame({ ${BASICS}, predict: ["probe"], systems: {
        probe(world) {
          world.globals.out = [GRID, total, USED, Team[1], Sizes.big, Shape.made, new Shape().sides(), new Old().age(),
            width * depth, [...TABLE], CELLS, MATHS.quarter(8), Object.keys(WEAPONS), legacy.twice(4), ROLL < 1,
            SHAPES.square.area(), SHAPES.names, tiles.all()];
        },
        other(world) { world.log("SECRET", [HEIGHT, UNUSED, spare, SECRET_ROLL, GRASS, COUNTED]); },
      } });`,
    "registry.ts": "export const WEAPONS = {}; export function register(name) { WEAPONS[name] = true; }",
    "sword.ts": 'import { register } from "./registry.ts"; register("sword");',
    "node_modules/legacy/index.js": "exports.twice = (x) => x * 2;",
  });
  expect(out.slice(0, 4)).toEqual([[[9, 0], [0, 1], ["edge"]], 3, 2, "Blue"]);
  expect(build.predictor.files).toEqual(["game.ts", "legacy", "registry.ts", "sword.ts"]);
});

test("predicted code may write a hidden field whose name is not ASCII", async () => {
  const { out } = await buildAndCompare({
    "game.ts": `${IMPORT} export default defineGame({ name: "probe", tickRate: 10, entities: {}, predict: true,
      globals: { out: field.json(), größe: field.string("SECRET", { visible: "none" }) },
      systems: { grow({ globals }) { globals.größe = "big"; globals.out = globals.größe; } } });`,
  });
  expect(out).toBe("big");
});

describe("systems are told apart", () => {
  const MOVE = "(world) => { world.globals.out = 1; }";
  const DEAL = '(world) => world.log("SECRET")';
  test.each(
    Object.entries({
      "in a module's namespace": {
        "game.ts": `${IMPORT} import * as systems from "./systems.ts";
        export default defineGame({ ${BASICS}, predict: ["move"], systems });`,
        "systems.ts": `export const move = ${MOVE}; export const deal = ${DEAL};`,
      },
      "in spread constants, behind a re-export": {
        "game.ts": 'export { game as default } from "./rules.ts";',
        "rules.ts": `import * as tickreel from "tickreel"; const { field } = tickreel;
        const physics = Object.freeze({ "move": ${MOVE} }), hooks = { setup: ${DEAL} };
        const declaration = { ${BASICS}, ...hooks, predict: ["move"], systems: { ...physics, deal: ${DEAL} } } as const;
        export const game = tickreel.defineGame(declaration);`,
      },
      "when factories make them": {
        "game.ts": `${IMPORT} const setter = (value) => (world) => { world.globals.out = value; };
        const logger = (text) => (world) => world.log(text + "SECRET");
        export default defineGame({ ${BASICS}, predict: ["move"],
          systems: { first: setter("SECRET"), move: setter(1), deal: logger("SECRET") } });`,
      },
      "from those that are switched off, when all others are predicted": {
        "game.ts": `${IMPORT} let debug = Math.max(0) > 0; const move = "move";
        export default defineGame({ ${BASICS}, predict: true, systems: { first() {}, [move]: ${MOVE},
          ...(debug ? { deal: ${DEAL} } : {}), ...(debug && { cheat: ${DEAL}, first() {} }) } });`,
      },
      "from the hooks, when all are predicted": {
        "game.ts": `${IMPORT} export default defineGame({ ${BASICS}, predict: true, setup: ${DEAL},
        systems: Object.fromEntries([["move", ${MOVE}]]) });`,
      },
    }),
  )("%s", async (_, files) => {
    expect((await buildAndCompare(files)).out).toBe(1);
  });
});

test.each([
  [
    "a declaration from a function",
    "const make = () => defineGame({ BASICS, predict: true });\nexport default make();",
    "not a plain defineGame",
  ],
  [
    "systems from a call",
    'export default defineGame({ BASICS, predict: ["a"],\nsystems: Object.assign({ a() {} }, { b() {} }) });',
    "systems is put together",
  ],
  [
    "a computed name",
    'const b = "b"; export default defineGame({ BASICS, predict: ["a"], systems: { a() {},\n[b]() {} } });',
    "systems is put together",
  ],
  [
    "onServer passed around",
    "export default defineGame({ BASICS, predict: true, onInput(world) {\nconst run = world.onServer; run(() => 1); } });",
    "onServer cannot be kept",
  ],
  [
    "onServer given a local function",
    "export default defineGame({ BASICS, predict: true, onInput(world) { const work = () => 1;\nworld.onServer(work); } });",
    "onServer cannot be kept",
  ],
  [
    "predicted code that uses the declaration",
    "const game = defineGame({ BASICS, predict: true, onInput() {\nreturn game.name; } }); export default game;",
    "uses game",
  ],
  [
    "a system added afterwards",
    'const systems = { a() {}, b() {} };\nsystems.c = () => 1; export default defineGame({ BASICS, predict: ["a"], systems });',
    "uses systems",
  ],
  [
    "a table that holds another system",
    'const all = { a() {},\nb() { return 1; } }; export default defineGame({ BASICS, predict: ["a"], systems: { a: (world) => all[world.tick]?.(), b: all.b } });',
    "systems.b is not predicted",
  ],
  [
    "a constant that is changed by way of another",
    "export default defineGame({ BASICS, predict: true, onInput: () => String(CELLS[0].wall) });\nconst CELLS = [{}], some = CELLS.filter(Boolean); some[0].wall = true;",
    "needs CELLS",
  ],
  [
    "an object that holds a hidden field's default",
    'const ALL = { riddle: { word: "x" } }; export default defineGame({ BASICS, predict: true, onInput: () => ALL.riddle.hint,\nsaved: { word: field.string(ALL.riddle.word, { visible: "none" }) } });',
    "ALL.riddle.word is this hidden field's default",
  ],
  [
    "a hidden field's default",
    'const WORD = "x"; export default defineGame({ BASICS, predict: true, onInput: () => WORD,\nsaved: { word: field.string(WORD, { visible: "none" }) } });',
    "WORD is this hidden field's default",
  ],
])("the build refuses %s, at its line", async (_, source, words) => {
  const built = buildGame(folderWith({ "game.ts": IMPORT + source.replace("BASICS", BASICS) }));
  await expect(built).rejects.toThrow(new RegExp(`^game\\.ts:2: .*${words}`));
});

test("a game that does not predict has no predictor", async () => {
  const build = await buildGame(
    folderWith({ "game.ts": `${IMPORT} export default defineGame({ ${BASICS} });` }),
  );
  expect(shippedPredictor(build)).toBeUndefined();
});
