import fc from "fast-check";
import { expect, test } from "vitest";
import { field } from "../../../room/engine/index.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { why } from "../../../room/replay/why.ts";
import { input } from "../../support/engine.ts";
import { at, recorded, walkers, withUnreadable } from "./games.ts";

const hit = (tick, damage = 1) => input(tick, "a", { type: "hit", damage });

test("finds the last hit at or before any tick, on either side of keyframes", async () => {
  const tick = fc.oneof(fc.integer({ min: 2, max: 300 }), fc.constantFrom(99, 100, 101, 200, 300));
  const property = fc.asyncProperty(fc.uniqueArray(tick, { maxLength: 5 }), tick, async (ticks, asked) => {
    const hits = ticks.toSorted((a, b) => a - b);
    const session = await recorded(walkers(), { cues: hits.map((when) => hit(when)) });
    const past = hits.filter((when) => when <= asked);
    expect(await why({ ...session, id: 2, field: "hp", tick: asked })).toMatchObject(
      past.length === 0
        ? { tick: 1, type: "spawn", system: "onJoin", player: "a", input: null, before: null, after: 10 }
        : {
            tick: past.at(-1),
            system: "onInput",
            input: { type: "hit", damage: 1 },
            before: 11 - past.length,
            after: 10 - past.length,
          },
    );
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });
});

test("a write of the same value is no change, but 0 to -0 is, and NaN to NaN is not", async () => {
  const systems = {
    sign: at(20, (walker) => (walker.pos.x = -0)),
    spoil: (world) => (world.all("walker")[0].pos.y = world.tick >= 30 ? Number.NaN : 0),
  };
  const session = await recorded(walkers({ systems }), { cues: [hit(10), hit(50, 0)] });
  const ask = (field) => why({ ...session, id: 2, field, tick: 300 });
  expect((await ask("hp")).tick).toBe(10);
  expect(await ask("pos_x")).toMatchObject({ tick: 20, before: 0, after: -0 });
  expect(await ask("pos.y")).toMatchObject({ tick: 30, field: "pos_y", after: Number.NaN });
  expect(await ask("pos")).toMatchObject({ tick: 30, before: [-0, 0], after: [-0, Number.NaN] });
});

test("names the last writer of a tick, and lists those before it", async () => {
  const session = await recorded(walkers({ systems: { clamp: at(40, (walker) => (walker.hp = 0)) } }), {
    cues: [hit(40, 25)],
  });
  expect(await why({ ...session, id: 2, field: "hp", tick: 99 })).toMatchObject({
    system: "clamp",
    before: -15,
    after: 0,
    earlier: [{ system: "onInput", before: 10, after: -15 }],
  });
});

test("explains JSON changed in place, owners, globals, setup and a despawn", async () => {
  const systems = {
    pack: at(5, (walker) => walker.bag.push("key")),
    give: at(6, (walker) => (walker.owner = "b")),
    next: at(150, (_, world) => world.globals.round++),
    take: at(100, (_, world) => world.despawn(world.get(1))),
  };
  const session = await recorded(walkers({ systems }));
  const ask = (id, field, tick = 300) => why({ ...session, id, field, tick });
  expect(await ask(2, "bag")).toMatchObject({ tick: 5, before: [], after: ["key"] });
  expect(await ask(2, "owner")).toMatchObject({ tick: 6, before: "a", after: "b" });
  expect(await ask(0, "round")).toMatchObject({ tick: 150, def: "globals", system: "next", after: 2 });
  expect(await ask(0, "round", 149)).toMatchObject({
    tick: 0,
    system: "setup",
    after: 1,
    message: "At tick 0, globals.round began at its default, 1.",
  });
  expect(await ask(1, "x", 0)).toMatchObject({ tick: 0, type: "spawn", system: "setup", after: 5 });
  expect(await ask(1, "x")).toMatchObject({
    tick: 100,
    type: "despawn",
    system: "take",
    before: 5,
    after: null,
  });
});

test("does not look past a gap, and says that it cannot know", async () => {
  const session = await recorded(walkers(), { cues: [hit(10), hit(120)] });
  for (const stream of [streamOf("w", session.segments.toSpliced(2, 1)), withUnreadable(session.stream, 2)]) {
    const ask = (tick) => why({ ...session, stream, id: 2, field: "hp", tick });
    expect(await ask(290)).toMatchObject({ tick: 200, type: "unknown", system: null, after: 8 });
    await expect(ask(170)).rejects.toMatchObject({ code: "out-of-range" });
  }
});

test("warns when the replay has left the recording", async () => {
  const session = await recorded(
    walkers({ systems: { jitter: at(5, (walker) => (walker.x = Math.random())) } }),
  );
  const { warnings } = await why({ ...session, id: 2, field: "x", tick: 50 });
  expect(warnings).toEqual([expect.stringContaining("tick 10")]);
});

test.each([
  [{ id: 9 }, "unknown-entity", "coin 1, walker 2"],
  [{ tick: 0 }, "unknown-entity", "by tick 0"],
  [{ field: "hpp" }, "unknown-field", "it has hp,"],
  [{ field: "constructor" }, "unknown-field", "constructor"],
  [{ id: 1 }, "unknown-field", "coin 1 has no field"],
  [{ tick: 301 }, "out-of-range", "0 to 300"],
])("refuses %o as %s", async (wrong, code, words) => {
  const asked = why({ ...(await recorded(walkers())), id: 2, field: "hp", tick: 50, ...wrong });
  await expect(asked).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
});

test("an input's vectors are arrays, as in every answer", async () => {
  const game = walkers({
    inputs: { leap: { to: field.vec2(), note: field.json() } },
    onInput(world, _, { to }) {
      world.all("walker")[0].pos = to;
    },
  });
  const cues = [input(5, "a", { type: "leap", to: { x: 1, y: -0 }, note: { x: 2, y: 3 } })];
  const answer = await why({ ...(await recorded(game, { cues })), id: 2, field: "pos", tick: 9 });
  expect(answer.input).toEqual({ type: "leap", to: [1, -0], note: { x: 2, y: 3 } });
});

test("a change in a large value is shown as the part that changed", async () => {
  const grid = Array.from({ length: 40 }, () => Array(40).fill(0));
  const systems = {
    fill: at(5, (walker) => (walker.bag = { grid, "a note": "x".repeat(500) })),
    mark: at(10, (walker) => (walker.bag.grid[31][7] = 2)),
    sign: at(20, (walker) => (walker.bag["a note"] += "!")),
    grow: at(30, (walker) => walker.bag.grid[39].push(5, 6)),
  };
  const session = await recorded(walkers({ systems }), { ticks: 40 });
  const ask = async (tick) => (await why({ ...session, id: 2, field: "bag", tick })).message;
  expect(await ask(10)).toBe("At tick 10, mark changed bag.grid[31][7] of walker 2 from 0 to 2.");
  const tail = "x".repeat(20);
  expect(await ask(20)).toContain(`bag["a note"] of walker 2 from …"${tail}" to …"${tail}!"`);
  expect(await ask(30)).toContain("bag.grid[39][40] of walker 2 from nothing to 5, and 1 other part of it.");
});
