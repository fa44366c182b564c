import { expect, test } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { migrateSnapshot } from "../../../room/engine/migration.ts";
import { schemaChanges } from "../../../room/engine/schema.ts";
import { input, join, loadPlain } from "../../support/engine.ts";

const load = (entities, rest = {}) =>
  loadPlain(defineGame({ name: "duel", tickRate: 10, entities, ...rest }));

const old = load(
  { knight: { hp: field.int(100), pos: field.vec3() }, coin: { worth: field.int() } },
  {
    globals: { round: field.int() },
    setup(world) {
      world.spawn("knight", { hp: 37, pos: { x: 1, y: 2, z: 3 } });
      world.spawn("coin", { worth: 5 });
      world.globals.round = 4;
    },
  },
);
const stored = old.create(1).snapshot();
const pos = field.vec3();
const coin = { worth: field.int() };

test("a field that says what it was keeps its values, and a live room can go on", () => {
  const renamed = load(
    { knight: { life: field.int(100, { was: ["health", "hp"] }), pos }, coin },
    { globals: { level: field.int(0, { was: "round" }) } },
  );
  const { entities, globals } = renamed.restore(stored).snapshot();
  expect(entities[0]).toEqual({ id: 1, def: "knight", owner: null, life: 37, pos: { x: 1, y: 2, z: 3 } });
  expect(globals).toEqual({ level: 4 });
  expect(schemaChanges(old.describe(), renamed.describe())).toEqual([
    { message: "field globals.round is now field globals.level", breaking: false },
    { message: "field knight.hp is now field knight.life", breaking: false },
  ]);
});

test.each([
  [{ knight: { health: field.int(100), pos }, coin }, 'declare health with { was: "hp" }'],
  [{ knight: { health: field.int(100, { was: "hpp" }), pos }, coin }, "knight has lost hp and gained health"],
  [{ knight: { hat: field.int(), health: field.int(), pos }, coin }, 'its new name with { was: "hp" }'],
  [{ knight: { hp: field.string(), pos }, coin }, "knight.hp must be a string, but got 37"],
  [{ knight: { hp: field.int(), pos }, gem: coin }, "the kind coin seems to be gem now"],
])("a restore that would reset a value is refused: %#", (entities, message) => {
  expect(() => load(entities).restore(stored)).toThrow(
    expect.objectContaining({ code: "schema-mismatch", message: expect.stringContaining(message) }),
  );
});

test("what the code has no place for is listed", () => {
  const game = load({ knight: { mana: field.int(9, { was: [] }), pos: field.vec2() } });
  expect(migrateSnapshot(game.describe(), stored).dropped).toEqual([
    "globals.round",
    "knight.hp",
    "knight.pos.z",
    "entities of the kind coin",
  ]);
  expect(game.restore(stored).snapshot().entities).toMatchObject([{ mana: 9 }]);
});

test("a recorded input reaches its renamed field", () => {
  const seen = [];
  const inputs = { hit: { force: field.int(0, { was: "damage" }) } };
  const game = load({}, { inputs, onInput: (_world, _player, sent) => void seen.push(sent) });
  game.create(1).run({ toTick: 1, cues: [join(1, "a"), input(1, "a", { type: "hit", damage: 3 })] });
  expect(seen).toEqual([{ type: "hit", force: 3 }]);
});

test.each([["pos"], ["id"], [""], [7]])("was: %j is not a declaration", (was) => {
  expect(() => load({ knight: { hp: field.int(0, { was }), pos } }).describe()).toThrow(
    "knight.hp cannot have was",
  );
});
