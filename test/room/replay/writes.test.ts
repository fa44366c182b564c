import { expect, test } from "vitest";
import { listWrites } from "../../../room/replay/writes.ts";
import { input } from "../../support/engine.ts";
import { at, recorded, walkers, withUnreadable } from "./games.ts";

const game = walkers({
  systems: {
    blink: at(150, (walker) => {
      walker.hp = 0;
      walker.hp = 7;
    }),
    slide: at(30, (walker) => {
      walker.pos.x = 1;
      walker.pos.y = 2;
    }),
    vanish: at(280, (walker, world) => world.despawn(walker)),
  },
});
const hit = (tick, damage) => input(tick, "a", { type: "hit", damage });
const { stream, sandbox } = await recorded(game, {
  cues: [hit(100, 1), hit(101, 2), hit(101, 0), hit(200, 4)],
});
const ask = (options) => listWrites({ stream, sandbox, id: 2, field: "hp", tick: 300, ...options });
const rowsOf = ({ writes }) =>
  writes.map(({ tick, type, system, before, after }) => [tick, type, system, before, after]);

const ALL = [
  [1, "spawn", "onJoin", null, 10],
  [100, "write", "onInput", 10, 9],
  [101, "write", "onInput", 9, 7],
  [150, "write", "blink", 7, 0],
  [150, "write", "blink", 0, 7],
  [200, "write", "onInput", 7, 3],
  [280, "despawn", "vanish", 3, null],
];

test("every write is listed once, across keyframes, also those that a tick undoes", async () => {
  const list = await ask({});
  expect(rowsOf(list)).toEqual(ALL);
  expect(list).toMatchObject({ def: "walker", fromTick: 0, toTick: 300, cut: false, warnings: [] });
  expect(list.writes[2]).toMatchObject({ player: "a", input: { type: "hit", damage: 2 } });
});

test.each([
  [0, 0],
  [1, 99],
  [100, 100],
  [101, 200],
  [201, 300],
])("ticks %i to %i have just their own writes", async (fromTick, tick) => {
  const id = tick === 0 ? 1 : 2;
  const expected =
    tick === 0 ? [[0, "spawn", "setup", null, 5]] : ALL.filter(([at]) => at >= fromTick && at <= tick);
  expect(rowsOf(await ask({ fromTick, tick, id, field: tick === 0 ? "x" : "hp" }))).toEqual(expected);
});

test("a limit keeps the latest writes, and never splits a tick", async () => {
  const list = await ask({ limit: 3 });
  expect(rowsOf(list)).toEqual(ALL.slice(3));
  expect(list).toMatchObject({ cut: true, fromTick: 150 });
  expect((await ask({ limit: ALL.length })).cut).toBe(false);
});

test("a component has only its own writes, and a global begins at its default", async () => {
  expect(rowsOf(await ask({ field: "pos.y", fromTick: 2, tick: 50 }))).toEqual([
    [30, "write", "slide", 0, 2],
  ]);
  expect(rowsOf(await ask({ id: 0, field: "round" }))).toEqual([[0, "spawn", "setup", null, 1]]);
});

test.each([
  ["is missing", { ...stream, index: stream.index.filter(({ seq }) => seq !== 2) }],
  ["turns out to be damaged", withUnreadable(stream, 2)],
])("the writes around a segment that %s are listed, and the gap is named", async (_how, holed) => {
  const list = await ask({ stream: holed });
  expect(rowsOf(list)).toEqual([...ALL.slice(0, 2), [200, "unknown", null, null, 3], ALL.at(-1)]);
  expect(list.warnings).toEqual(["Ticks 101 to 199 are missing, and so are their writes."]);
});

test("an unknown entity or field is refused", async () => {
  await expect(ask({ id: 9 })).rejects.toMatchObject({ code: "unknown-entity" });
  await expect(ask({ field: "hq" })).rejects.toMatchObject({ code: "unknown-field" });
});
