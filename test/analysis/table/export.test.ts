import { parquetMetadata } from "hyparquet";
import { describe, expect, test } from "vitest";
import { exportTable } from "../../../analysis/table/export.ts";
import { warningsOf } from "../../../analysis/table/warnings.ts";
import { defineGame, field } from "../../../room/engine/index.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { query } from "../../support/duckdb.ts";
import { input, join, leave, plainSandbox, recordSession } from "../../support/engine.ts";
import { exported, parquet, storedReport } from "../../support/parquet.ts";

const walking = ({
  step = () => 1,
  inputs = { shout: { word: field.string() } },
  fields = {},
  endAt = -1,
} = {}) =>
  defineGame({
    name: "walking",
    tickRate: 10,
    keyframeSeconds: 10,
    entities: { walker: { x: field.number(), ...fields } },
    inputs,
    setup: (world) => void world.spawn("walker"),
    systems: {
      walk(world) {
        for (const walker of world.all("walker")) {
          walker.x += step(world.tick);
          if (world.tick % 100 === 50) world.log("milestone", { x: walker.x }, { entity: walker });
        }
        if (world.tick === endAt) world.end();
      },
    },
  });

const sandbox = plainSandbox(walking(), "recorded");
const cues = [
  join(1, "a"),
  ...[20, 120, 170, 260].map((tick) => input(tick, "a", { type: "shout", word: `w${tick}` })),
  leave(290, "a"),
];
// Six segments of 50 ticks, with keyframes at ticks 0, 100 and 200.
const { segments, stream } = await recordSession(sandbox, { ticks: 300, cues });
const without = (...lost) =>
  streamOf(
    "walking",
    segments.filter((_, seq) => !lost.includes(seq)),
  );
const damaged = (bad) => ({ ...stream, segment: async (seq) => (seq === bad ? undefined : segments[seq]) });

const span = (from, to, x = (tick) => tick) =>
  Array.from({ length: to - from + 1 }, (_, n) => ({ tick: from + n, x: x(from + n) }));
const positions = ({ file }) => query("SELECT tick, x FROM t ORDER BY tick", { t: file });

test("a faithful export says so in its report, which the file holds too", async () => {
  const result = await exported({ stream, sandbox });
  expect(await positions(result)).toEqual(span(0, 300));
  expect(result.report).toEqual({
    ...{ session: "test", tickRate: 10, rows: 301, columns: 6, inputs: 4, faithful: true },
    ...{ gaps: [], divergences: [], reanchors: [], unsupported: 0, schemaChanged: false },
    ...{ recordedBuild: "recorded", replayBuild: "recorded" },
    ...{ recordedEngine: sandbox.info.engine, replayEngine: sandbox.info.engine },
  });
  expect(storedReport(result.file)).toEqual(result.report);
  expect([...result.warnings, ...warningsOf(result.report)]).toEqual([]);
});

describe("a range", () => {
  test("holds both its ends, in every table", async () => {
    const options = { stream, sandbox, range: { fromTick: 120, toTick: 170 } };
    const state = await exported(options);
    expect(await positions(state)).toEqual(span(120, 170));
    expect(state.report).toMatchObject({ rows: 51, inputs: 2, faithful: true });
    const ticks = async (table) =>
      (await query("SELECT tick FROM t", { t: (await exported({ ...options, table })).file })).map(
        ({ tick }) => tick,
      );
    expect([await ticks("inputs"), await ticks("events")]).toEqual([[120, 170], [150]]);
  });

  test("is cut to the session", async () => {
    expect(
      await positions(await exported({ stream, sandbox, range: { fromTick: 299, toTick: 9999 } })),
    ).toEqual(span(299, 300));
  });

  test("outside the session, or inside a gap, is refused before any byte", () => {
    const open = (source, range) => () =>
      exportTable({ table: "state", parquet, sandbox, stream: source, range });
    expect(open(stream, { fromTick: 301 })).toThrow(
      "tick 301 is outside session test, which has ticks 0 to 300",
    );
    expect(open(without(2), { fromTick: 110, toTick: 120 })).toThrow("ticks 101 to 199 are missing");
  });

  test("is faithful when the gap lies elsewhere", async () => {
    const { report } = await exported({ stream: without(2), sandbox, range: { fromTick: 200 } });
    expect(report).toMatchObject({ faithful: true, gaps: [] });
  });
});

describe("a session with losses", () => {
  test.each([
    ["missing", without(2)],
    ["damaged", damaged(2)],
  ])("has no rows from a %s segment to the next keyframe", async (_, source) => {
    const result = await exported({ stream: source, sandbox });
    expect(await positions(result)).toEqual([...span(0, 100), ...span(200, 300)]);
    expect(result.report).toMatchObject({
      faithful: false,
      inputs: 3,
      gaps: [{ fromTick: 101, toTick: 199 }],
    });
    expect(result.warnings).toEqual([expect.stringContaining("ticks 101 to 199")]);
  });

  test("starts at its next keyframe when the first segment never arrived", async () => {
    const result = await exported({ stream: without(0), sandbox });
    expect(await positions(result)).toEqual(span(100, 300));
    expect(result.report.gaps).toEqual([{ fromTick: 0, toTick: 99 }]);
  });

  test("has a gap at its end when the last segment is damaged", async () => {
    const { report } = await exported({ stream: damaged(5), sandbox });
    expect(report).toMatchObject({ rows: 251, faithful: false, gaps: [{ fromTick: 251, toTick: 300 }] });
  });

  test("is never faithful without its final segment", async () => {
    const { report, warnings } = await exported({ stream: without(5), sandbox });
    expect(report).toMatchObject({ rows: 251, faithful: false, gaps: [] });
    expect(warnings).toEqual([expect.stringContaining("incomplete")]);
    expect(warningsOf(report)).toEqual(warnings);
  });
});

describe("on other code", () => {
  const other = (changes) => plainSandbox(walking(changes), "changed");
  const stumbling = other({ step: (tick) => (tick === 137 ? 2 : 1) });

  test("the rows are that code's own run, straight through the keyframes", async () => {
    const result = await exported({ stream, sandbox, other: stumbling });
    expect(await positions(result)).toEqual(span(0, 300, (tick) => (tick >= 137 ? tick + 1 : tick)));
    expect(result.report).toMatchObject({ faithful: false, divergences: [{ tick: 140 }], reanchors: [] });
    const late = await exported({ stream, sandbox, other: stumbling, range: { fromTick: 250 } });
    expect(await positions(late)).toEqual(span(250, 300, (tick) => tick + 1));
  });

  test("with reanchor a drift lasts until the next keyframe, and the warning claims no more", async () => {
    const result = await exported({ stream, sandbox, other: stumbling, reanchor: true });
    expect(await positions(result)).toEqual(
      span(0, 300, (tick) => (tick >= 137 && tick < 200 ? tick + 1 : tick)),
    );
    expect(result.report).toMatchObject({
      faithful: false,
      divergences: [{ tick: 140 }],
      reanchors: [{ tick: 200 }],
    });
    expect(result.warnings).toEqual([
      "the session was recorded on build recorded, but is replayed on build changed",
      "the replay diverges from the recording at tick 140 (it last matched at 130) until the re-anchor at 200",
    ]);
  });

  test.each([
    [130, []],
    [138, [{ tick: 140 }]],
    [145, [{ tick: 140 }]],
  ])("a range that ends at tick %i is judged by the next checksum", async (toTick, divergences) => {
    const { report } = await exported({ stream, sandbox, other: stumbling, range: { toTick } });
    expect(report).toMatchObject({ rows: toTick + 1, divergences, faithful: divergences.length === 0 });
  });

  test("a drift that only a keyframe finds is over by then", async () => {
    const { warnings } = await exported({
      stream,
      sandbox,
      other: other({ step: (tick) => (tick === 195 ? 2 : 1) }),
      reanchor: true,
    });
    expect(warnings[1]).toContain("up to the re-anchor at tick 200 (it last matched at 190)");
  });

  test("events are the new code's, with the room's own among them", async () => {
    const report = {
      tick: 160,
      kind: "report",
      severity: "info",
      by: "room",
      source: "room",
      entity: null,
      facts: "{}",
    };
    const noted = segments.map((segment, seq) => (seq === 3 ? { ...segment, log: [report] } : segment));
    const { file } = await exported({
      table: "events",
      stream: streamOf("walking", noted),
      sandbox,
      other: stumbling,
    });
    const rows = await query("SELECT tick, kind, facts->>'x' AS x FROM t", { t: file });
    expect(rows.map(Object.values)).toEqual([
      [1, "join", null],
      [50, "milestone", "50"],
      [150, "milestone", "151"],
      [160, "report", null],
      [250, "milestone", "251"],
      [290, "leave", null],
    ]);
  });

  test("a changed schema is known before the replay, and inputs that no longer exist are counted", async () => {
    const options = { stream, sandbox, other: other({ inputs: {}, fields: { hp: field.int(9) } }) };
    expect(exportTable({ table: "state", parquet, ...options }).warnings()[1]).toContain(
      "schema has changed",
    );
    const { file, report } = await exported(options);
    expect(report).toMatchObject({ schemaChanged: true, unsupported: 4, faithful: false });
    expect(await query("SELECT DISTINCT hp FROM t", { t: file })).toEqual([{ hp: 9 }]);
    const inputs = await exported({ ...options, table: "inputs" });
    expect(await query("SELECT min(word) AS word FROM t", { t: inputs.file })).toEqual([{ word: "w120" }]);
  });

  test("a new field is no divergence, and a change of play beside it is found at its own tick", async () => {
    const fields = { hp: field.int(9) };
    const same = await exported({ stream, sandbox, other: other({ fields }) });
    expect(same.report).toMatchObject({ schemaChanged: true, faithful: true, divergences: [] });
    const changed = other({ fields, step: (tick) => (tick === 137 ? 2 : 1) });
    for (const [toTick, divergences] of [
      [136, []],
      [300, [{ tick: 137 }]],
    ]) {
      const { report } = await exported({ stream, sandbox, other: changed, range: { toTick } });
      expect(report).toMatchObject({ divergences, faithful: divergences.length === 0 });
    }
  });

  test.each([
    [[], {}, []],
    [[37, 45, 237], {}, [37, 237]],
    [[37, 200, 237], { fromTick: 120, toTick: 236 }, [200]],
    [[137], { fromTick: 200 }, []],
  ])("with reanchor and a new field, changes at %j within %j diverge at %j", async (at, range, ticks) => {
    const changed = other({ fields: { hp: field.int(9) }, step: (tick) => (at.includes(tick) ? 2 : 1) });
    const { report } = await exported({ stream, sandbox, other: changed, reanchor: true, range });
    expect(report).toMatchObject({
      divergences: ticks.map((tick) => ({ tick })),
      faithful: ticks.length === 0,
    });
  });

  test("inputs that no longer exist are placed by their ticks, with the reason", async () => {
    const { warnings } = await exported({ stream, sandbox, other: other({ inputs: {} }) });
    expect(warnings.at(-1)).toMatch(
      /^4 recorded events .* first at tick 20 and the last at tick 260: .*shout/,
    );
  });

  test("a fault of the new code is named, and one that was recorded is not", async () => {
    const failing = (at) => other({ step: (tick) => (tick === at ? JSON.parse("{") : 1) });
    const { warnings } = await exported({ stream, sandbox, other: failing(120) });
    expect(warnings).toContainEqual(expect.stringMatching(/has a fault at tick 120 .* in walk: .*JSON/));
    const faulted = await recordSession(failing(20), { ticks: 50 });
    expect((await exported({ stream: faulted.stream, sandbox: failing(20) })).warnings).toEqual([]);
  });

  test("ticks after an early end have no rows, and are named", async () => {
    const straight = await exported({ stream, sandbox, other: other({ endAt: 120 }) });
    expect(await positions(straight)).toEqual(span(0, 120));
    expect(straight.warnings.at(-1)).toContain("no state for ticks 121 to 300");
    const result = await exported({ stream, sandbox, other: other({ endAt: 120 }), reanchor: true });
    expect(await positions(result)).toEqual([...span(0, 120), ...span(200, 300)]);
    expect(result.warnings.at(-1)).toContain("no state for ticks 121 to 199");
  });

  test("an observed session is refused, since it holds no inputs", async () => {
    const observed = { ...stream, header: { ...stream.header, build: "observed" } };
    await expect(exported({ stream: observed, sandbox, other: stumbling })).rejects.toMatchObject({
      code: "observed-session",
    });
  });

  test("a table that needs no replay still reports the truth", async () => {
    const { report } = await exported({ table: "inputs", stream, sandbox, other: stumbling });
    expect(report).toMatchObject({ rows: 4, faithful: false, divergences: [{ tick: 140 }] });
  });
});

describe("the work", () => {
  /** A sandbox that notes the methods called on its simulations. */
  function watched(calls) {
    const watch = (simulation) =>
      Object.fromEntries(
        ["run", "checksum", "collect", "columns", "close"].map((name) => [
          name,
          (...args) => calls.push(name) && simulation[name](...args),
        ]),
      );
    return { ...sandbox, create: async (seed) => watch(await sandbox.create(seed)) };
  }

  test("of inputs collects no state, and with a known report replays nothing", async () => {
    const calls = [];
    const { report } = await exported({ table: "inputs", stream, sandbox: watched(calls) });
    expect(new Set(calls)).toEqual(new Set(["run", "checksum", "close"]));
    calls.length = 0;
    const events = await exported({ table: "events", stream, sandbox: watched(calls), known: report });
    expect([calls, events.report]).toEqual([[], { ...report, rows: 5, columns: 8 }]);
  });

  test("ends with the error of its progress, and frees the simulation", async () => {
    const calls = [];
    const onProgress = (done) => (done > 0.4 ? Promise.reject(new Error("lease lost")) : undefined);
    await expect(exported({ stream, sandbox: watched(calls), onProgress })).rejects.toThrow("lease lost");
    expect(calls.at(-1)).toBe("close");
  });

  test("gives timers a turn between segments, and its progress rises to 1", async () => {
    const seen = [];
    let turns = 0;
    const onProgress = (done) => {
      seen.push([done, turns]);
      setTimeout(() => turns++);
    };
    await exported({ stream, sandbox, onProgress });
    expect(seen.map(([, turn]) => turn)).toEqual(seen.map((_, index) => index));
    expect([...new Set(seen.map(([done]) => Math.round(done * 6)))]).toEqual([0, 1, 2, 3, 4, 5, 6]);
  });

  test("hands over each window before it plays the next", async () => {
    const crowd = plainSandbox({
      ...walking(),
      setup: (world) => Array.from({ length: 1000 }, () => world.spawn("walker")),
    });
    const session = await recordSession(crowd, { ticks: 299 });
    let done = 0;
    const { bytes } = exportTable({
      table: "state",
      parquet,
      stream: session.stream,
      sandbox: crowd,
      onProgress(share) {
        done = share;
      },
    });
    const pieces = [];
    const shares = [];
    for await (const piece of bytes) shares.push(done) && pieces.push(piece);
    expect(shares[1]).toBeLessThan(0.35);
    const groups = parquetMetadata(Buffer.concat(pieces)).row_groups;
    expect(groups.map(({ num_rows }) => num_rows)).toEqual([90_000n, 90_000n, 90_000n, 30_000n]);
  });
});
