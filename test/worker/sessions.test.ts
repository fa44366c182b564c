import { describe, expect, test } from "vitest";
import { sessionPageSchema } from "../../room/protocol/session.ts";
import { openRecording } from "../../room/recording/file.ts";
import { linesOf, refused } from "../support/ingest.ts";
import { startWithHopper } from "./setting.ts";

const { platform, api, build, segments, bucket, keysOf } = await startWithHopper();

const DAY = 86_400_000;
const NOW = Date.now();
const entry = (tick, kind, more = {}) => ({
  ...{ tick, kind, severity: "info", by: "game", source: "s", entity: null, facts: "{}", ...more },
});
/** A whole session in one segment. */
const brief = (more = {}) => [{ ...segments[0], header: { ...segments[0].header, final: true }, ...more }];
const at = (startedAt) => ({ startedAt });

describe("the list", async () => {
  const report = entry(9, "report", { by: "room", facts: '{"player":"a","text":"<i>fell</i>","at":7}' });
  const failure = {
    tick: 5,
    kind: "invariant",
    system: "s",
    message: "out",
    file: null,
    line: null,
    fatal: false,
  };
  await api.store(brief({ log: [entry(1, "100%_'goal")] }), "l-old", {
    game: "list",
    header: at(NOW - 9 * DAY),
  });
  await api.store([{ ...segments[0], log: [report, entry(10, "report")], failures: [failure] }], "l-new", {
    ...{ game: "list", room: "arena", header: at(NOW) },
  });
  await api.store(
    brief({ cues: [] }).map((each) => ({ ...each, header: segments[0].header })),
    "l-mid",
    {
      ...{ game: "list", header: { ...at(NOW - DAY), build: "e".repeat(64) } },
    },
  );

  test.each([
    ["", ["l-new", "l-mid", "l-old"]],
    ["room=arena", ["l-new"]],
    ["player=a", ["l-new", "l-old"]],
    ["player=Ada%20%3Cb%3E", ["l-new", "l-old"]],
    ["player=a&event=report", ["l-new"]],
    [`event=${encodeURIComponent("100%_'goal")}`, ["l-old"]],
    ["event=100", []],
    [`build=${"e".repeat(64)}`, ["l-mid"]],
    ["build=eeeeeeee", ["l-mid"]],
    ["build=eeeeeeed", []],
    ["build=EEEEEEE", ["l-mid"]],
    ["build=eeeee", ["l-mid"]],
    ["player=ada", ["l-new", "l-old"]],
    ["player=%25", []],
    [`until=${new Date(NOW).toISOString().slice(0, 10)}`, ["l-new", "l-mid", "l-old"]],
    ["flagged", ["l-new"]],
    ["flagged=false", ["l-mid", "l-old"]],
    ["since=7d", ["l-new", "l-mid"]],
    [`since=${NOW - DAY}&until=${new Date(NOW - 1).toISOString()}`, ["l-mid"]],
  ])("filters by ?%s, newest first", async (query, ids) => {
    expect(await api.ids(`game=list&${query}`)).toEqual(ids);
  });

  test("flags failures and players' reports, but not a game's entry of the same kind", async () => {
    expect((await api.get("/sessions/l-new")).flags).toEqual([
      { tick: 5, kind: "invariant", message: "out" },
      { tick: 7, kind: "report", message: "<i>fell</i>", player: "a" },
    ]);
  });

  test.each(["", "&player=b"])(
    "pages through equal start times with no repeat or loss (%s)",
    async (filter) => {
      const ids = ["p1", "p2", "p3", "p4", "p5"];
      for (const id of ids) await api.store(brief(), id, { game: "paged" });
      const pages = [];
      for (let cursor = ""; cursor !== undefined; ) {
        const page = sessionPageSchema.parse(await api.get(`/sessions?game=paged&limit=2${filter}${cursor}`));
        pages.push(page.sessions.map(({ id }) => id));
        cursor = page.cursor ? `&cursor=${page.cursor}` : undefined;
      }
      expect(pages).toEqual([["p5", "p4"], ["p3", "p2"], ["p1"]]);
    },
  );

  test.each(["limit=0", "limit=x", "since=soon", "cursor=abc", "flagged=maybe"])(
    "refuses ?%s by name",
    async (query) => {
      expect(await api.get(`/sessions?${query}`)).toEqual(
        refused(400, "invalid-request", `at ${query.split("=")[0]}`),
      );
    },
  );
});

test("a recording holds its manifest, its build, its source and its segments, a gzip member each", async () => {
  await api.store(segments, "whole", { room: "attic" });
  const bytes = await api.bytes("/sessions/whole/recording");
  const [manifest, buildLine, sourceLine, ...rest] = linesOf(bytes);
  expect(manifest).toEqual({
    format: "tickreel-recording/2",
    game: "hopper",
    session: "whole",
    room: "attic",
  });
  expect(buildLine.build).toBe(build.info.hash);
  expect(Object.keys(sourceLine.contents.files)).toEqual(["game.ts"]);
  expect(rest.map(({ header }) => header.seq)).toEqual([0, 1, 2, 3, 4, 5]);
  for (const method of ["GET", "HEAD"]) {
    const { headers } = await platform.fetch("/sessions/whole/recording", { method });
    expect(headers.get("Content-Length")).toBe(`${bytes.length}`);
  }
  const cut = await openRecording(bytes.subarray(0, -20));
  expect(cut.stream.index).toHaveLength(5);
  expect(cut.build?.bytes).toEqual(build.bytes);
});

test("a recording whose segment the bucket has lost still gives the others", async () => {
  await api.store([segments[1]], "holed");
  await bucket.delete(await keysOf("holed"));
  await api.store([segments[0], segments[2]], "holed");
  const { stream, damagedPlaces } = await openRecording(await api.bytes("/sessions/holed/recording"));
  expect([stream.index.map(({ seq }) => seq), damagedPlaces]).toEqual([[0, 2], 1]);
});

test("a stored log is given whole, or filtered", async () => {
  const logs = [
    [entry(0, "a"), entry(30, "b", { severity: "error" })],
    [],
    [entry(330, "a", { severity: "warning" })],
  ];
  await api.store(
    logs.map((log, seq) => ({ ...segments[seq], log })),
    "logged",
    { query: "?import" },
  );
  const ticks = async (query) =>
    (await api.get(`/sessions/logged/log?${query}`)).entries.map(({ tick }) => tick);
  expect(await api.get("/sessions/logged/log?tail=1")).toEqual({
    ...{ status: 200, total: 3, dropped: 0, kinds: ["a", "b"] },
    entries: [{ tick: 330, t: 11, kind: "a", severity: "warning", source: "s", entity: null, facts: "{}" }],
  });
  expect(await ticks("")).toEqual([0, 30, 330]);
  expect(await ticks("since=1")).toEqual([30, 330]);
  expect(await ticks("kind=a")).toEqual([0, 330]);
  expect(await ticks("severity=WARNING")).toEqual([30, 330]);
  expect(await ticks("kind=none")).toEqual([]);
  expect(await api.get("/sessions/logged/log?severity=loud")).toEqual(
    refused(400, "invalid-request", "debug.*error"),
  );
});

describe("retention", () => {
  const setCaps = (game, caps) => api.call("PUT", `/games/${game}/retention`, caps);
  /** Stitching is asked for after the sweep that a session's end causes, so this waits for both. */
  async function storeEnded(game, ids, header = () => ({})) {
    for (const id of ids) await api.store(brief(), id, { game, header: header(id) });
    const database = await platform.miniflare.getD1Database("DB");
    await expect
      .poll(() => database.prepare("select id from jobs where id = ?").bind(`sweep:${game}`).first())
      .toBeNull();
  }

  test("has local defaults, and a PUT changes only what it names", async () => {
    const defaults = { status: 200, maxSessions: 20, maxBytes: 3 * 1024 ** 3, maxAgeDays: null };
    expect(await api.get("/games/caps/retention")).toEqual(defaults);
    await setCaps("caps", { maxAgeDays: 3 });
    expect(await setCaps("caps", { maxSessions: 5 })).toEqual({ ...defaults, maxSessions: 5, maxAgeDays: 3 });
    expect(await setCaps("caps", { maxAgeDays: null })).toEqual({ ...defaults, maxSessions: 5 });
    for (const caps of [{ maxSessions: 0 }, { maxBytes: "1" }, { maxSesions: 1 }]) {
      expect(await setCaps("caps", caps)).toEqual(refused(400, "invalid-request", Object.keys(caps)[0]));
    }
  });

  test("removes those that arrived first, and spares the kept, the live and the newest, which still count", async () => {
    await api.store([segments[0]], "c-live", { game: "count" });
    await storeEnded("count", ["c-kept", "c1", "c2", "c3", "c-newest"]);
    expect(await api.call("PUT", "/sessions/c-kept/keep")).toMatchObject({ kept: true });
    await setCaps("count", { maxSessions: 4 });
    const sweeps = await Promise.all([1, 2, 3].map(() => api.call("POST", "/sweep?game=count")));
    expect(sweeps.flatMap(({ removed }) => removed)).toEqual(["c1", "c2"]);

    await setCaps("count", { maxSessions: 1 });
    expect(await api.call("POST", "/sweep?game=count")).toMatchObject({
      removed: ["c3"],
      games: [
        {
          game: "count",
          removed: 1,
          remaining: { sessions: 3 },
          retention: { maxSessions: 1 },
          unfinished: null,
        },
      ],
    });
    expect(await api.call("DELETE", "/sessions/c-kept/keep")).toMatchObject({ kept: false });
    expect((await api.call("POST", "/sweep")).removed).toEqual(["c-kept"]);
    await expect
      .poll(async () => (await Promise.all(["c1", "c2", "c3", "c-kept"].map(keysOf))).flat())
      .toEqual([]);
  });

  test("removes no more than the byte cap needs", async () => {
    await storeEnded("size", ["s1", "s2", "s3", "s4"]);
    const sizes = (await api.get("/sessions?game=size")).sessions.map(({ bytes }) => bytes);
    const maxBytes = sizes[0] + sizes[1];
    await setCaps("size", { maxBytes });
    expect((await api.call("POST", "/sweep?game=size")).removed).toEqual(["s1", "s2"]);
    expect((await api.get("/games")).games).toContainEqual({
      ...{ game: "size", build: null, usage: { sessions: 2, bytes: maxBytes } },
      retention: { maxSessions: 20, maxBytes, maxAgeDays: null },
      builds: { count: 0, bytes: 0 },
    });
  });

  test("removes by age, but not an old recording that has just arrived", async () => {
    const ages = { a40: 40, a2: 2, a50: 50, a1: 1, a60: 60 };
    await storeEnded("age", Object.keys(ages), (id) => at(NOW - ages[id] * DAY));
    await setCaps("age", { maxAgeDays: 30 });
    expect((await api.call("POST", "/sweep?game=age")).removed).toEqual(["a40", "a50"]);
  });

  test("runs by itself when a session ends, and says what it removed", async () => {
    await setCaps("auto", { maxSessions: 2 });
    await storeEnded("auto", ["u1", "u2", "u3"]);
    await expect.poll(() => api.ids("game=auto")).toEqual(["u3", "u2"]);
    await expect.poll(() => platform.printed).toContain("swept from auto: u1");
  });
});
