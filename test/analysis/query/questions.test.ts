import fc from "fast-check";
import { defineGame, field } from "tickreel";
import { describe, expect, test } from "vitest";
import { findEvents } from "../../../analysis/query/events.ts";
import { listInputs } from "../../../analysis/query/inputs.ts";
import { describeSession } from "../../../analysis/query/overview.ts";
import { MAX_PAGE_LENGTH } from "../../../analysis/query/page.ts";
import { listPhases } from "../../../analysis/query/phases.ts";
import { SessionReader } from "../../../analysis/query/reader.ts";
import { getSeries } from "../../../analysis/query/series.ts";
import { findState } from "../../../analysis/query/spans.ts";
import { getState, getWorld } from "../../../analysis/query/state.ts";
import { summarizeChange } from "../../../analysis/query/summary.ts";
import { plainSandbox, recordSession } from "../../support/engine.ts";
import { observed } from "../../support/observed.ts";

const entities = {
  car: {
    x: field.number(),
    pos: field.vec2(),
    serial: field.bigint(),
    on: field.boolean(),
    name: field.string(),
    load: field.json(),
  },
  cone: { x: field.number() },
};

/** `frames[0]` is tick 1. */
const sessionOf = (frames, options = {}) =>
  observed({ entities, ...options }, (recorder) => {
    for (const frame of frames) recorder.frame(frame);
  });

/** One car, whose `tag` has these values from tick 1. */
const carWith = (tag, values) => sessionOf(values.map((value) => [{ def: "car", id: 1, [tag]: value }]));

const ask = (query, session, question) => query(new SessionReader(session), question);

async function allPages(query, session, question, list) {
  const pages = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const answer = await ask(query, session, { ...question, cursor });
    pages.push(answer[list]);
    cursor = answer.cursor;
  }
  return pages;
}

const countTo = (length) => Array.from({ length }, (_, index) => index + 1);

describe("a moment", () => {
  test("in seconds is the tick that SQL gives that time, whatever the rounding", async () => {
    const session = await carWith("x", countTo(130));
    for (const tick of countTo(130)) {
      expect((await ask(getState, session, { key: "car_1", t: tick / 30 })).values.x).toBe(tick);
    }
    expect((await ask(getState, session, { key: "car_1", t: 4.1 })).tick).toBe(123);
    expect((await ask(getState, session, { key: "car_1", t: 4.13 })).tick).toBe(123);
  });

  test("is refused outside the session, given twice, or as a period that runs backwards", async () => {
    const session = await carWith("x", countTo(60));
    const car = { key: "car_1", tag: "x" };
    await expect(ask(getWorld, session, { t: 3 })).rejects.toThrow(/ticks 0 to 60 \(0 s to 2 s\)/);
    await expect(ask(getWorld, session, { t: 1, tick: 30 })).rejects.toThrow(/t and tick/);
    await expect(ask(getSeries, session, { ...car, from: 2, toTick: 30 })).rejects.toThrow(
      /starts after it ends/,
    );
    await expect(ask(getSeries, session, { ...car, fromTick: 61 })).rejects.toMatchObject({
      code: "out-of-range",
    });
  });

  test("after the session's end has no events or inputs, and the answer says where it ends", async () => {
    const game = defineGame({ name: "still", tickRate: 30, entities });
    const sandbox = plainSandbox(game);
    const session = { ...(await recordSession(sandbox, { ticks: 60 })), sandbox };
    const hint = expect.stringMatching(/from tick 90 is outside .* ticks 0 to 60/);
    expect(await ask(findEvents, session, { from: 3 })).toMatchObject({ events: [], hint });
    expect(await ask(listInputs, session, { from: 3 })).toMatchObject({ inputs: [], hint });
  });

  test("late in a session reads no more segments than one as far from its keyframe early on", async () => {
    const session = await carWith("x", countTo(9400));
    async function reads(tick) {
      const read = [];
      const segment = (seq) => read.push(seq) && session.stream.segment(seq);
      const state = await ask(
        getState,
        { ...session, stream: { ...session.stream, segment } },
        { key: "car_1", tick },
      );
      expect(state.values.x).toBe(tick);
      return read.length;
    }
    expect(await reads(9000 + 320)).toBe(await reads(320));
  });
});

describe("a name", () => {
  test("that is not a tag fails the whole question, and lists the real ones", async () => {
    const answer = ask(getState, await carWith("x", [1]), { key: "car_1", tags: ["x", "seriall"] });
    await expect(answer).rejects.toThrow(/no tag "seriall"; it has serial, .*pos_x/);
  });

  test("of an entity that is gone says when it lived, and a wrong one names the nearest", async () => {
    const cone = (id) => ({ def: "cone", id });
    const session = await sessionOf([[], [cone(7), { def: "car", id: 90 }], [cone(7), cone(20)], []]);
    await expect(ask(getState, session, { key: "cone_7" })).rejects.toThrow(
      /first seen at tick 2, and last at tick 3/,
    );
    await expect(ask(getState, session, { key: "cone_19" })).rejects.toThrow(
      /nearest are cone_20, cone_7, car_90/,
    );
    await expect(ask(getState, session, { key: "car_7", tick: 2 })).rejects.toThrow(
      /nearest are cone_7, car_90/,
    );
    await expect(ask(findEvents, session, { key: "cone_8" })).rejects.toThrow(/nearest are cone_7/);
  });

  test.each(["constructor", "__proto__"])("such as %s is no kind and no tag", async (name) => {
    const session = await carWith("x", [1]);
    await expect(ask(getWorld, session, { def: name })).rejects.toMatchObject({ code: "unknown-entity" });
    await expect(ask(getSeries, session, { key: "car_1", tag: name })).rejects.toMatchObject({
      code: "unknown-field",
    });
  });
});

describe("a summary", () => {
  const summaryOf = async (tag, values, asked = tag) =>
    ask(summarizeChange, await carWith(tag, values), { key: "car_1", tag: asked });

  test("weighs a value by how long it held, over only the ticks that the entity lived", async () => {
    const frames = [
      [],
      [],
      ...[0, 0, 0, 0, 0, 0, 0, 0, 0, 10].map((x) => [{ def: "car", id: 1, x }]),
      [],
      [],
    ];
    expect(await ask(summarizeChange, await sessionOf(frames), { key: "car_1", tag: "x" })).toEqual({
      ...{ fromTick: 3, toTick: 12, ticks: 10, start: 0, end: 10, delta: 10, changes: 1 },
      ...{ min: 0, max: 10, mean: 1, tickOfMin: 3, tickOfMax: 12 },
    });
  });

  test("says where NaN began, keeps the real extremes, and counts a run of NaN as one change", async () => {
    expect(await summaryOf("x", [NaN, 2, NaN, NaN, -4])).toMatchObject({
      ...{ min: -4, max: 2, tickOfMin: 5, tickOfMax: 2, mean: NaN, delta: NaN, changes: 3 },
      nan: { ticks: 3, firstTick: 1, meanOfOthers: -1 },
    });
    expect(await summaryOf("x", [NaN, NaN])).toMatchObject({ min: NaN, max: NaN, changes: 0 });
    expect(await summaryOf("x", [1, Infinity, 1])).toMatchObject({ max: Infinity, mean: Infinity, delta: 0 });
  });

  test("of a constant has that constant as its mean", async () => {
    expect((await summaryOf("x", [0.1, 0.1, 0.1])).mean).toBe(0.1);
  });

  test("of a vector is of each component", async () => {
    const path = [
      { x: 1, y: 9 },
      { x: 3, y: 9 },
      { x: 2, y: 0 },
    ];
    expect(await summaryOf("pos", path)).toMatchObject({
      min: [1, 0],
      mean: [2, 6],
      tickOfMax: [2, 1],
      changes: 2,
    });
    expect(await summaryOf("pos", path, "pos.y")).toMatchObject({ start: 9, delta: -9, mean: 6, changes: 1 });
  });

  test("is exact for a bigint, gives a boolean's share of time, and finds no order in text", async () => {
    const big = 76561198000000001n;
    expect(await summaryOf("serial", [big, big + 2n, big + 1n])).toMatchObject({ max: big + 2n, delta: 1n });
    expect(await summaryOf("on", [true, false, true, true])).toMatchObject({ mean: 0.75, changes: 2 });
    expect(await summaryOf("load", [[1], [1], { a: 2 }])).toMatchObject({
      end: { a: 2 },
      min: null,
      changes: 1,
    });
  });
});

describe("a series", () => {
  test("comes whole across pages, each of a bounded size", async () => {
    const values = countTo(5000).map((tick) => Math.sin(Math.floor(tick / 2)));
    const pages = await allPages(getSeries, await carWith("x", values), { key: "car_1", tag: "x" }, "points");
    const changes = values.flatMap((value, at) => (value === values[at - 1] ? [] : [[at + 1, value]]));
    expect(pages.flat().map(({ tick, value }) => [tick, value])).toEqual(changes);
    expect(pages.length).toBeGreaterThan(2);
    for (const page of pages) expect(JSON.stringify(page).length).toBeLessThanOrEqual(MAX_PAGE_LENGTH + 1);
  });

  test("with maxPoints comes in one answer, though it is longer than a page", async () => {
    const values = countTo(3000).map(Math.sin);
    const answer = await ask(getSeries, await carWith("x", values), {
      key: "car_1",
      tag: "x",
      maxPoints: 3000,
    });
    expect([answer.points.map(({ value }) => value), answer.cursor]).toEqual([values, null]);
  });

  test("that is thinned keeps its extremes and real points only, and its ends and NaN where they fit", async () => {
    const value = fc.oneof({ weight: 30, arbitrary: fc.integer() }, fc.constant(NaN));
    const values = fc.array(value, { minLength: 1, maxLength: 300, size: "max" });
    const property = fc.asyncProperty(values, fc.integer({ min: 2, max: 60 }), async (all, maxPoints) => {
      const { points, thinned } = await ask(getSeries, await carWith("x", all), {
        key: "car_1",
        tag: "x",
        maxPoints,
      });
      const changes = all.filter((x, at) => !Object.is(x, all[at - 1]));
      const kept = points.map((point) => point.value);
      const real = (list) => list.filter((x) => !Number.isNaN(x));
      expect(points.map(({ tick }) => all[tick - 1])).toEqual(kept);
      expect(kept.length).toBeLessThanOrEqual(maxPoints);
      expect(thinned).toBe(changes.length > maxPoints);
      expect([Math.min(...real(kept)), Math.max(...real(kept))]).toEqual([
        Math.min(...real(all)),
        Math.max(...real(all)),
      ]);
      if (maxPoints < 5) return;
      expect([kept[0], kept.at(-1), kept.includes(NaN)]).toEqual([all[0], all.at(-1), all.includes(NaN)]);
    });
    await fc.assert(property, { seed: 6, numRuns: 60 });
  });
});

describe("spans", () => {
  test("are the same, in any size of page, as a walk over every tick finds", async () => {
    const cell = fc.constantFrom(null, 0, 1, 1, 1);
    const grid = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 40 });
    const property = fc.asyncProperty(grid, fc.integer({ min: 1, max: 5 }), async (ticks, limit) => {
      const frames = ticks.map((xs) =>
        xs.flatMap((x, at) => (x === null ? [] : { def: "cone", id: at + 1, x })),
      );
      const expected = ticks.flatMap((xs, row) =>
        xs.flatMap((x, at) => {
          if (x !== 1 || ticks[row - 1]?.[at] === 1) return [];
          const length = [...ticks.slice(row), []].findIndex((later) => later[at] !== 1);
          return { key: `cone_${at + 1}`, fromTick: row + 1, toTick: row + length };
        }),
      );
      const question = { def: "cone", tag: "x", op: ">", value: 0, limit };
      expect((await allPages(findState, await sessionOf(frames), question, "spans")).flat()).toEqual(
        expected,
      );
    });
    await fc.assert(property, { seed: 6, numRuns: 40 });
  });

  test("run on across the windows of a long replay, even once the page is full", async () => {
    const frames = countTo(700).map((tick) =>
      countTo(100).map((id) => ({ def: "cone", id, x: tick <= 600 + id ? 1 : 0 })),
    );
    const { spans } = await ask(findState, await sessionOf(frames), {
      def: "cone",
      tag: "x",
      op: "=",
      value: 1,
      limit: 2,
    });
    expect(spans).toEqual([1, 2].map((id) => ({ key: `cone_${id}`, fromTick: 1, toTick: 600 + id })));
  });

  test.each([
    ["x", [1, NaN, 3], "=", "NaN", [2]],
    ["x", [1, NaN, 3], ">", 0, [1, 3]],
    ["x", [1, NaN, 1], "!=", 1, [2]],
    ["x", [1, -0, 1], "=", 0, [2]],
    ["x", [1, Infinity], ">=", "Infinity", [2]],
    ["serial", [76561198000000000n, 76561198000000001n], "=", "76561198000000001", [2]],
    ["on", [false, true], "=", true, [2]],
    ["name", ["b", "a"], "<", "b", [2]],
    ["load", [[1], [2]], "=", [2], [2]],
    ["load", [{ a: 1 }, { b: { d: 1, c: 2 }, a: 1 }], "=", { a: 1, b: { c: 2, d: 1 } }, [2]],
    ["owner", ["ann", null], "=", null, [2]],
  ])("of %s in %o with %s %o begin at %o", async (tag, values, op, value, ticks) => {
    const { spans } = await ask(findState, await carWith(tag, values), { def: "car", tag, op, value });
    expect(spans.map(({ fromTick }) => fromTick)).toEqual(ticks);
  });

  test("are refused for a whole vector, or a value of another type", async () => {
    const session = await carWith("x", [1]);
    const find = (tag, value) => ask(findState, session, { def: "car", tag, op: "<", value });
    await expect(find("pos", 0)).rejects.toThrow(/one component: pos_x, pos_y/);
    await expect(find("x", "fast")).rejects.toThrow(/cannot be compared with "fast"/);
  });
});

test("entities, events and a world come whole across pages", async () => {
  const session = await observed({ entities }, (recorder) => {
    for (const tick of countTo(3)) {
      const cones = countTo(800).map((n) => ({ def: "cone", id: 3000 - 800 * tick + n }));
      recorder.frame(cones);
      for (const { id } of cones) recorder.log("placed", {}, { entity: id });
    }
  });
  const keys = async (query, list) => (await allPages(query, session, {}, list)).flat().map(({ key }) => key);
  const all = countTo(2400).map((n) => `cone_${600 + n}`);
  expect(await keys(describeSession, "objects")).toEqual(all);
  expect(await keys(getWorld, "objects")).toEqual(all.slice(0, 800));
  expect(await keys(findEvents, "events")).toEqual([
    ...all.slice(1600),
    ...all.slice(800, 1600),
    ...all.slice(0, 800),
  ]);
  await expect(ask(getWorld, session, { cursor: "next" })).rejects.toThrow(/not a cursor/);
});

test("an event about an id that was used again has the key that the id had then", async () => {
  const session = await observed({ entities }, (recorder) => {
    for (const def of ["car", "cone"]) {
      recorder.frame([{ def, id: 1 }]);
      recorder.log("seen", {}, { entity: 1 });
    }
  });
  expect((await ask(findEvents, session, { key: "cone_1" })).events).toMatchObject([
    { tick: 2, key: "cone_1" },
  ]);
});

test("rounds begun at ticks 30 and 60 and never ended are two unfinished phases", async () => {
  const session = await observed({ entities }, (recorder) => {
    for (const tick of countTo(90)) {
      recorder.frame([]);
      if (tick === 30 || tick === 60) recorder.beginPhase("round");
    }
  });
  expect((await ask(listPhases, session, {})).segments).toMatchObject([
    { type: "round", index: 1, tMin: 1, tMax: 2, unfinished: true },
    { type: "round", index: 2, tMin: 2, tMax: 3, unfinished: true },
  ]);
});

test("a damaged segment breaks a span, refuses its ticks, and is warned of even where only the log is read", async () => {
  const whole = await sessionOf(Array(600).fill([{ def: "cone", id: 1 }]), { keyframeSeconds: 10 });
  const segment = async (seq) => (seq === 1 ? undefined : whole.stream.segment(seq));
  const session = { ...whole, stream: { ...whole.stream, segment } };
  const { spans } = await ask(findState, session, { def: "cone", tag: "x", op: "=", value: 0 });
  expect(spans).toMatchObject([
    { fromTick: 1, toTick: 150 },
    { fromTick: 300, toTick: 600 },
  ]);
  await expect(ask(getWorld, session, { tick: 200 })).rejects.toThrow(/in a gap/);
  const reader = new SessionReader(session);
  await findEvents(reader, {});
  expect(await reader.warnings()).toEqual([expect.stringContaining("no state for ticks 151 to 299")]);
});

test.each([
  [getState, { key: "cone_1", tick: 105 }],
  [summarizeChange, { key: "cone_1", tag: "x", fromTick: 101, toTick: 105 }],
])("%o warns of a drift that only the checksum after its last tick shows", async (query, question) => {
  const sandbox = plainSandbox(() => {
    let outsideTheWorld = 0;
    return defineGame({
      ...{ name: "forgetful", tickRate: 10, keyframeSeconds: 10, entities },
      setup: (world) => void world.spawn("cone"),
      systems: {
        count(world) {
          for (const cone of world.all("cone")) cone.x = ++outsideTheWorld;
        },
      },
    });
  });
  const reader = new SessionReader({ ...(await recordSession(sandbox, { ticks: 150 })), sandbox });
  await query(reader, question);
  expect(await reader.warnings()).toEqual([
    expect.stringMatching(/diverges .* tick 110 \(it last matched at 100/),
  ]);
});

test("a very long value is cut, unless it is asked for by name", async () => {
  const name = "x".repeat(100_000);
  const session = await carWith("name", [name]);
  const cut = { truncated: true, length: 100_000 };
  expect((await ask(getWorld, session, {})).objects[0].values.name).toMatchObject(cut);
  expect((await ask(getSeries, session, { key: "car_1", tag: "name" })).points[0].value).toMatchObject(cut);
  expect((await ask(getState, session, { key: "car_1", tags: ["name"] })).values).toEqual({ name });
});
