import fc from "fast-check";
import { parquetMetadata } from "hyparquet";
import { describe, expect, test } from "vitest";
import { MAX_MEASUREMENTS } from "../../../analysis/table/perf.ts";
import { defineGame, field } from "../../../room/engine/index.ts";
import { query } from "../../support/duckdb.ts";
import { input, join, plainSandbox, recordSession } from "../../support/engine.ts";
import { exported, readWithArrow } from "../../support/parquet.ts";

async function play(game, options = {}) {
  const sandbox = plainSandbox(defineGame({ name: "game", tickRate: 10, entities: {}, ...game }));
  const { stream, states } = await recordSession(sandbox, { ticks: 3, keepStates: true, ...options });
  const table = async (name, more = {}) =>
    (await exported({ table: name, stream: { ...stream, ...more }, sandbox })).file;
  return { table, states };
}

async function columnsOf(file) {
  const described = await query("DESCRIBE t", { t: file });
  return described.map(({ column_name, column_type }) => `${column_name} ${column_type}`).join(", ");
}

describe("the state table", () => {
  const VALUES = {
    number: fc.oneof(fc.double(), fc.constantFrom(-0, Number.NaN, Number.NEGATIVE_INFINITY)),
    int: fc.integer(),
    bigint: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    boolean: fc.boolean(),
    string: fc.string({ unit: "grapheme" }),
    vec2: fc.record({ x: fc.double(), y: fc.double() }),
    vec3: fc.record({ x: fc.double(), y: fc.double(), z: fc.double() }),
    json: fc.oneof(fc.constant(null), fc.array(fc.nat()), fc.record({ text: fc.string() })),
  };
  const TYPES = Object.keys(VALUES);
  const anyFields = fc
    .subarray(TYPES)
    .map((types) => Object.fromEntries(types.map((type) => [`a${type}`, field[type]()])));
  const anyValues = fc.record(Object.fromEntries(TYPES.map((type) => [`a${type}`, VALUES[type]])), {
    requiredKeys: [],
  });
  const anyAct = fc.record({
    tick: fc.integer({ min: 1, max: 60 }),
    act: fc.constantFrom("spawn", "spawn", "write", "write", "despawn", "globals"),
    pick: fc.nat(),
    owner: fc.option(fc.constantFrom("a", "b")),
    values: anyValues,
  });

  function cellsOf(name, value) {
    if (name.startsWith("avec"))
      return Object.entries(value).map(([axis, part]) => [`${name}_${axis}`, part]);
    return [[name, name === "ajson" ? JSON.stringify(value) : value]];
  }

  test("equals the live states, for any schema, spawns and writes", async () => {
    const property = fc.asyncProperty(
      fc.array(anyFields, { minLength: 1, maxLength: 4 }),
      anyFields,
      fc.array(anyAct, { minLength: 10, maxLength: 60 }),
      async (kinds, globals, acts) => {
        const entities = Object.fromEntries(kinds.map((fields, index) => [`kind${index}`, fields]));
        const defs = Object.keys(entities);
        const write = (target, fields, values) => {
          for (const name of Object.keys(fields)) if (name in values) target[name] = values[name];
        };
        const run = (world) => {
          for (const { act, pick, owner, values } of acts.filter(({ tick }) => tick === world.tick)) {
            const def = defs[pick % defs.length];
            const entity = act === "spawn" ? world.spawn(def, {}, { owner }) : world.all(def).at(-(pick % 2));
            if (act === "globals") write(world.globals, globals, values);
            else if (entity && act === "despawn") world.despawn(entity);
            else if (entity) write(entity, entities[def], values);
          }
        };
        const { table, states } = await play(
          { entities, globals, systems: { run }, keyframeSeconds: 2 },
          { ticks: 60 },
        );
        const live = states.flatMap(({ tick, entities: living, globals: values }) => {
          const all =
            Object.keys(globals).length > 0
              ? [{ id: 0, def: "globals", owner: null, ...values }, ...living]
              : living;
          return all.map((entity) =>
            Object.fromEntries(
              Object.entries({ session: "test", tick, ...entity }).flatMap(([name, value]) =>
                cellsOf(name, value),
              ),
            ),
          );
        });
        const filled = (row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell !== null));
        const rows = await query("FROM t ORDER BY tick, id", { t: await table("state") });
        expect(rows.map(filled)).toEqual(live.map(filled));
      },
    );
    await fc.assert(property, { seed: 11, numRuns: 25 });
  });

  test("has a column for each field name, in declared order", async () => {
    const { table } = await play({
      globals: { round: field.int() },
      entities: {
        car: { pos: field.vec2(), steamId: field.bigint(), hp: field.number() },
        crate: { hp: field.number(), open: field.boolean(), label: field.string(), loot: field.json() },
      },
    });
    expect(await columnsOf(await table("state"))).toBe(
      "session VARCHAR, tick INTEGER, def VARCHAR, id INTEGER, owner VARCHAR, round INTEGER, pos_x DOUBLE, pos_y DOUBLE, " +
        "steamId BIGINT, hp DOUBLE, open BOOLEAN, label VARCHAR, loot VARCHAR",
    );
  });

  test("keeps a bigint exact, and null on other kinds", async () => {
    const { table } = await play({
      entities: { user: { steamId: field.bigint(76561198000000001n) }, rock: {} },
      setup: (world) => [world.spawn("user"), world.spawn("rock")],
    });
    expect(
      await query("SELECT def, steamId FROM t WHERE tick = 3 ORDER BY id", { t: await table("state") }),
    ).toEqual([
      { def: "user", steamId: 76561198000000001n },
      { def: "rock", steamId: null },
    ]);
  });

  test("counts booleans exactly, on a kind that never spawns and across kinds of 3 and 13 rows", async () => {
    const { table } = await play(
      {
        entities: {
          few: { on: field.boolean() },
          ghost: { seen: field.boolean() },
          rock: {},
          many: { on: field.boolean() },
        },
        setup(world) {
          for (let n = 0; n < 3; n++) world.spawn("few", { on: n === 1 });
          for (let n = 0; n < 13; n++) world.spawn("many", { on: n % 3 === 0 });
          world.spawn("rock");
        },
      },
      { ticks: 0 },
    );
    const file = await table("state");
    expect(await columnsOf(file)).toContain("on BOOLEAN, seen BOOLEAN");
    for (const rows of [await query("FROM t", { t: file }), readWithArrow(file)]) {
      const counts = (name) =>
        [true, false, null].map((cell) => rows.filter((row) => row[name] === cell).length);
      expect([counts("on"), counts("seen")]).toEqual([
        [6, 10, 1],
        [0, 0, 17],
      ]);
    }
  });

  test.each([
    ["stands still is stored once", 1000, 1],
    ["keeps changing is cut into windows", 1, 3],
  ])("a long text that %s", async (_, ticksBetweenChanges, groups) => {
    const paint = (world) => {
      if (world.tick % ticksBetweenChanges === 0) world.globals.map = `${world.tick}`.padEnd(100_000);
    };
    const game = { globals: { map: field.string() }, setup: paint, systems: { paint } };
    const { table } = await play(game, { ticks: 400, keepStates: false });
    expect(parquetMetadata(await table("state")).row_groups).toHaveLength(groups);
  });

  test("shows an entity that is replaced by an equal one as two lifetimes", async () => {
    const { table } = await play({
      entities: { coin: { x: field.number(5) } },
      setup: (world) => void world.spawn("coin"),
      systems: {
        swap(world) {
          if (world.tick !== 2) return;
          world.despawn(world.get(1));
          world.spawn("coin");
        },
      },
    });
    expect(
      await query("SELECT id, list(tick ORDER BY tick) AS ticks FROM t GROUP BY id ORDER BY id", {
        t: await table("state"),
      }),
    ).toEqual([
      { id: 1, ticks: [0, 1] },
      { id: 2, ticks: [2, 3] },
    ]);
  });
});

test("a session with no entities, inputs, entries or tracks gives empty tables with their columns", async () => {
  const { table } = await play({
    entities: { coin: { x: field.number() } },
    inputs: { move: { dx: field.number() } },
  });
  const expected = {
    state: "def VARCHAR, id INTEGER, owner VARCHAR, x DOUBLE",
    inputs: "player VARCHAR, type VARCHAR, bot BOOLEAN, dx DOUBLE",
    events: "t DOUBLE, kind VARCHAR, severity VARCHAR, source VARCHAR, entity INTEGER, facts VARCHAR",
    perf: "producer VARCHAR, frameMs DOUBLE, drawMs DOUBLE, rttMs DOUBLE",
  };
  for (const [name, columns] of Object.entries(expected)) {
    const file = await table(name);
    expect(await columnsOf(file)).toBe(`session VARCHAR, tick INTEGER, ${columns}`);
    expect([await query("FROM t", { t: file }), readWithArrow(file)]).toEqual([[], []]);
  }
});

test("the inputs table has each input in order, with nulls for other types' fields", async () => {
  const inputs = {
    aim: { at: field.vec2(), power: field.number() },
    buy: { item: field.bigint(), cart: field.json() },
    wave: {},
  };
  const cues = [
    join(1, "a"),
    join(1, "b"),
    input(1, "a", { type: "aim", at: { x: -0, y: Number.POSITIVE_INFINITY }, power: Number.NaN }),
    input(1, "a", { type: "buy", item: 76561198000000001n, cart: { hats: [1] } }),
  ];
  const { table } = await play({ inputs, bot: () => [{ type: "wave" }] }, { cues, bots: ["b"], ticks: 2 });
  const rows = await query("FROM t", { t: await table("inputs") });
  expect(Object.keys(rows[0]).slice(5)).toEqual(["at_x", "at_y", "power", "item", "cart"]);
  expect(rows.map(Object.values)).toEqual([
    ["test", 1, "a", "aim", false, -0, Number.POSITIVE_INFINITY, Number.NaN, null, null],
    ["test", 1, "a", "buy", false, null, null, null, 76561198000000001n, '{"hats":[1]}'],
    ["test", 2, "b", "wave", true, null, null, null, null, null],
  ]);
});

test("the events table has the game's entries among the engine's", async () => {
  const { table } = await play(
    {
      tunables: { speed: 1 },
      setup: (world) => world.beginPhase("round"),
      systems: {
        watch: (world) =>
          world.tick === 3 && world.log("'hit\"", { by: "<b>" }, { severity: "warning", entity: 7 }),
      },
    },
    { cues: [join(1, "a"), { tick: 2, type: "tune", name: "speed", value: 2 }] },
  );
  const rows = await query("FROM t", { t: await table("events") });
  expect(rows.map(({ tick, kind }) => `${tick} ${kind}`)).toEqual([
    "0 phase-begin",
    "1 join",
    "2 tune",
    "3 'hit\"",
  ]);
  expect(rows[3]).toEqual({
    session: "test",
    tick: 3,
    t: 0.3,
    kind: "'hit\"",
    severity: "warning",
    source: "watch",
    entity: 7,
    facts: '{"by":"<b>"}',
  });
});

describe("the perf table", () => {
  async function perfOf(...tracks) {
    const { table } = await play({});
    const segments = tracks.map(([kind, producer, samples]) => ({
      header: { session: "test", kind, producer },
      samples,
    }));
    return query("FROM t", { t: await table("perf", { tracks: () => segments }) });
  }

  test("has each sample of the perf track, and a column for each measurement", async () => {
    const rows = await perfOf(
      ["perf", "a", [{ tick: 1, frameMs: 16.6, drawMs: 2, rttMs: null }]],
      ["audio", "a", [{ tick: 1, volume: 3 }]],
      ["perf", "b", [{ tick: 2, frameMs: 33, heapMb: 40 }]],
    );
    expect(rows).toEqual([
      { session: "test", tick: 1, producer: "a", frameMs: 16.6, drawMs: 2, rttMs: null, heapMb: null },
      { session: "test", tick: 2, producer: "b", frameMs: 33, drawMs: null, rttMs: null, heapMb: 40 },
    ]);
  });

  test("cannot be broken or widened without end by the names that a browser sends", async () => {
    const many = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`m${n}`, n]));
    const [row] = await perfOf([
      "perf",
      "a",
      [{ tick: 1, Session: 1, producer: 2, FRAMEMS: 3, "": 4, ...many }],
    ]);
    expect(Object.keys(row)).toHaveLength(3 + MAX_MEASUREMENTS);
    expect(row).toMatchObject({ session: "test", producer: "a", frameMs: null, m0: 0 });
  });
});
