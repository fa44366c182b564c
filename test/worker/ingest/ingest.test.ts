import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { MB } from "../../../room/limits.ts";
import { openRecording } from "../../../room/recording/file.ts";
import { encodeBuild } from "../../../room/sandbox/build.ts";
import { answerOf, linesOf, moved, refused, trackOf } from "../../support/ingest.ts";
import { startWithHopper } from "../setting.ts";

const { platform, api, build, segments, bucket, keysOf } = await startWithHopper();
await api.call("PUT", "/games/hopper/retention", { maxSessions: 1000 });

const postBody = (body, headers = {}) =>
  answerOf(platform.fetch("/sessions/ingest", { method: "POST", body, headers }));
const bodyOf = (segment) => JSON.stringify({ game: "hopper", room: "r", segment });
const storedSegments = async (id) =>
  linesOf(await api.bytes(`/sessions/${id}/recording`)).filter(
    (line) => line.header?.format === "tickreel-segment/2",
  );
const untilStitched = (id) =>
  expect
    .poll(async () =>
      (await keysOf(id)).filter((key) => key.includes("/pieces/")).map((key) => key.includes("stitched")),
    )
    .toEqual([true, true]);

describe("a segment", () => {
  test("is stored once, however often and however zipped it is sent", async () => {
    const segment = moved(segments[0], "repeat");
    const answers = [
      ...(await Promise.all([1, 2, 3, 4].map(() => api.post(segment)))),
      await postBody(gzipSync(bodyOf(segment)), { "Content-Encoding": "gzip" }),
      await postBody(gzipSync(bodyOf(segment))),
      await postBody(`\ufeff${bodyOf(segment)}\r\n`),
      await api.post(Object.fromEntries(Object.entries(segment).reverse())),
    ];
    for (const answer of answers)
      expect(answer).toEqual({ status: 200, stored: true, session: "repeat", seq: 0 });
    expect(await api.get("/sessions/repeat")).toMatchObject({
      segments: 1,
      inputs: 1,
      live: true,
      complete: false,
    });
    expect(await keysOf("repeat")).toHaveLength(1);
  });

  test("that contradicts the store gets 409 and changes nothing, before a stitch and after", async () => {
    const contradict = async () => {
      const second = moved(segments[1], "clash");
      expect(await api.post({ ...second, cues: [] })).toEqual(refused(409, "conflict", "segment 1 of clash"));
      expect(await api.post(second, { game: "other" })).toEqual(refused(409, "conflict", "another game"));
      expect(await api.post(moved(segments[2], "clash", { seq: 9, build: "f".repeat(64) }))).toEqual(
        refused(409, "conflict", build.info.hash),
      );
      expect(await api.post(second)).toMatchObject({ status: 200, stored: true });
    };
    await api.store(segments.slice(0, 2), "clash");
    await contradict();
    await api.store(segments.slice(2), "clash");
    await untilStitched("clash");
    await contradict();
    expect(await storedSegments("clash")).toEqual(segments.map((segment) => moved(segment, "clash")));
  });

  test("wins or loses whole when two contents race for one address", async () => {
    const rivals = [1, 2, 3, 4].map((seed) => ({ ...moved(segments[0], "race"), seed }));
    const statuses = (await Promise.all(rivals.map((rival) => api.post(rival)))).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 409, 409, 409]);
    expect(await storedSegments("race")).toEqual([rivals[statuses.indexOf(200)]]);
    expect(await keysOf("race")).toHaveLength(1);
  });

  test.each([
    [{ session: "Upper" }, "header.session"],
    [{ session: "../up" }, "header.session"],
    [{ session: "last" }, "reserved"],
    [{ session: "ingest" }, "reserved"],
    [{ seq: 1_000_000 }, "header.seq"],
    [{ seq: -1 }, "header.seq"],
    [{ seq: "1" }, "header.seq"],
    [{ startTick: 999 }, "before it starts"],
  ])("with %o in its header gets 400", async (header, cause) => {
    expect(await api.post(moved(segments[0], "bad", header))).toEqual(refused(400, "invalid-segment", cause));
    expect((await api.get("/sessions/bad")).status).toBe(404);
  });

  test("of a newer format asks for an upgrade", async () => {
    expect(await api.post(moved(segments[0], "bad", { format: "tickreel-segment/3" }))).toEqual(
      refused(400, "unsupported-format", "upgrade Tickreel"),
    );
  });

  test("in a body that is malformed, cut, too deep or too large is refused by its cause", async () => {
    const whole = gzipSync(bodyOf(moved(segments[0], "bad")));
    const deep = bodyOf({ ...moved(segments[0], "bad"), deep: 0 }).replace(
      '"deep":0',
      `"deep":${"[".repeat(2000)}${"]".repeat(2000)}`,
    );
    expect(await postBody("")).toEqual(refused(400, "invalid-request", "not JSON"));
    expect(await postBody("null")).toEqual(refused(400, "invalid-request", "expected object"));
    expect(await postBody('{"game":"hopper","room":"r"}')).toEqual(
      refused(400, "invalid-request", "at segment"),
    );
    expect(await postBody(whole.subarray(0, -9))).toEqual(refused(400, "invalid-request", "cut or damaged"));
    expect(await postBody(deep)).toEqual(refused(400, "invalid-segment", "nested"));
    expect(await postBody(gzipSync(Buffer.alloc(40 * MB, " ")))).toEqual(
      refused(413, "too-large", "once unzipped.*16 MB"),
    );
    expect(await postBody(Buffer.alloc(17 * MB, " "))).toEqual(refused(413, "too-large", "16 MB"));
  });
});

describe("a session", () => {
  test("is the same in whatever order its segments arrive", async () => {
    await api.store(segments, "forward");
    await api.store(segments.toReversed(), "backward");
    await Promise.all(segments.map((segment) => api.store([segment], "at-once")));
    for (const id of ["forward", "backward", "at-once"]) {
      expect(await api.get(`/sessions/${id}`)).toMatchObject({
        ...{
          game: "hopper",
          room: "r",
          startedAt: 1_798_000_000_000,
          startTick: 0,
          endTick: 900,
          tickRate: 30,
        },
        ...{
          durationMs: 30_000,
          players: ["b", "a"],
          names: { a: "Ada <b>", b: "b" },
          inputs: 3,
          segments: 6,
        },
        ...{ live: false, complete: true, watchable: true, kept: false, flagged: false, flags: [], gaps: [] },
        ...{ tracks: [], trackSegments: 0, build: build.info.hash, git: build.info.git, continues: null },
      });
      expect(await storedSegments(id)).toEqual(segments.map((segment) => moved(segment, id)));
    }
  });

  test("whose first segment never arrives is not watchable yet, then plays from its next keyframe", async () => {
    await api.store([segments[1]], "headless", { game: "headless" });
    expect(await api.get("/sessions/headless")).toMatchObject({ status: 200, watchable: false });
    expect(await api.get("/sessions/headless/export.parquet")).toEqual(
      refused(409, "not-watchable", "not watchable yet"),
    );
    expect(await api.get("/sessions/last?game=headless")).toEqual(refused(404, "not-found", "watchable yet"));
    await api.store(segments.slice(2), "headless", { game: "headless" });
    expect(await api.get("/sessions/last?game=headless")).toMatchObject({
      ...{ id: "headless", watchable: true, complete: false, gaps: [{ fromTick: 0, toTick: 299 }] },
    });
  });

  test("takes a late segment into its stitched file, which closes the gap", async () => {
    await api.store(segments.toSpliced(2, 1), "late");
    await untilStitched("late");
    expect((await api.get("/sessions/late")).gaps).toEqual([{ fromTick: 301, toTick: 599 }]);
    await api.store([segments[2]], "late");
    expect(await api.get("/sessions/late")).toMatchObject({ gaps: [], complete: true, segments: 6 });
    await untilStitched("late");
    expect(await storedSegments("late")).toEqual(segments.map((segment) => moved(segment, "late")));
  });

  test("without its build is stored, and is watchable and checked once that arrives", async () => {
    const { hash: _, ...manifest } = build.info;
    const { code, wasm, view, assets } = build;
    const later = await encodeBuild({ manifest, code: `${code} `, wasm, view, assets });
    const forged = segments.map((segment) => ({
      ...segment,
      checksums: segment.checksums.map((each) => (each.tick === 180 ? { ...each, checksum: "0" } : each)),
    }));
    await api.store(forged, "orphan", { header: { build: later.info.hash } });
    expect(await api.get("/sessions/orphan")).toMatchObject({ watchable: false, flagged: false });
    expect(await api.get("/sessions/orphan/export.parquet")).toEqual(
      refused(409, "build-missing", later.info.hash),
    );
    expect(await api.call("PUT", "/games/later", { build: later.info.hash })).toEqual(
      refused(409, "build-missing"),
    );

    const put = (hash) => answerOf(platform.fetch(`/builds/${hash}`, { method: "PUT", body: later.bytes }));
    expect(await put("0".repeat(64))).toEqual(refused(400, "invalid-build", later.info.hash));
    expect(await put(later.info.hash)).toMatchObject({ status: 200 });
    await expect
      .poll(() => api.get("/sessions/orphan"))
      .toMatchObject({ watchable: true, flagged: true, flags: [{ tick: 180, kind: "divergence" }] });
  });

  test("whose stored segment is damaged loses only the ticks up to the next keyframe, and is flagged", async () => {
    await api.store(segments.slice(0, 2), "rotten");
    const before = await keysOf("rotten");
    await api.store([segments[2]], "rotten");
    const key = (await keysOf("rotten")).find((each) => !before.includes(each));
    const bytes = new Uint8Array(await (await bucket.get(key)).arrayBuffer());
    await bucket.put(key, bytes.fill(7, 100, 120));
    await api.store(segments.slice(3), "rotten");
    await expect.poll(async () => (await api.get("/sessions/rotten")).flags[0]?.message).toMatch(/^damaged/);
    await api.bytes("/sessions/rotten/export.parquet");
    expect((await api.get("/sessions/rotten/export")).report).toMatchObject({
      faithful: false,
      gaps: [{ fromTick: 301, toTick: 599 }],
    });
    const { stream } = await openRecording(await api.bytes("/sessions/rotten/recording"));
    expect(stream.index.map(({ seq }) => seq)).toEqual([0, 1, 3, 4, 5]);
  });

  test("stays deleted and leaves no bytes when a late segment arrives, until it is imported", async () => {
    await api.store(segments.slice(0, 5), "gone");
    await api.bytes("/sessions/gone/export.parquet");
    const deleted = { status: 200, deleted: true, session: "gone" };
    expect(await api.call("DELETE", "/sessions/gone")).toEqual(deleted);
    expect(await api.call("DELETE", "/sessions/gone")).toEqual(deleted);
    expect(await api.call("DELETE", "/sessions/never")).toEqual(refused(404, "not-found"));
    expect(await api.post(moved(segments[5], "gone"))).toEqual(refused(410, "deleted"));
    expect(await api.post(trackOf("gone"))).toEqual(refused(410, "deleted"));
    expect(await api.get("/sessions/gone/export.parquet")).toEqual(refused(404, "not-found", "was deleted"));
    expect(await keysOf("gone")).toEqual([]);

    await api.store(segments.slice(0, 2), "gone", { query: "?import=true" });
    expect(await api.get("/sessions/gone")).toMatchObject({ segments: 2, live: false, watchable: true });
  });

  test("longer than one part of R2 is stitched whole", async () => {
    const noise = () => randomBytes(MB).toString("base64");
    const heavy = segments.map((segment) => ({ ...segment, later: noise() }));
    await api.store(heavy, "heavy");
    await untilStitched("heavy");
    expect((await api.get("/sessions/heavy")).bytes).toBeGreaterThan(6 * MB);
    expect((await storedSegments("heavy")).map(({ later }) => later)).toEqual(
      heavy.map(({ later }) => later),
    );
  });
});

describe("a track", () => {
  test("may come first, is in the recording, and never counts as a segment", async () => {
    expect(await api.post(trackOf("tracked"))).toEqual({
      status: 200,
      stored: true,
      session: "tracked",
      seq: 0,
    });
    expect(await api.ids()).not.toContain("tracked");
    await api.store(segments, "tracked");
    expect(await api.post(trackOf("tracked", { samples: 3 }))).toEqual(
      refused(409, "conflict", "track perf/a"),
    );
    expect(await api.get("/sessions/tracked")).toMatchObject({
      ...{ segments: 6, startedAt: 1_798_000_000_000, tracks: [{ kind: "perf", producer: "a", cut: null }] },
    });
    expect(linesOf(await api.bytes("/sessions/tracked/recording")).at(-1)).toEqual(trackOf("tracked"));
  });

  test("over its limit is answered, not stored, and its earliest cut is remembered", async () => {
    await api.store([segments[0]], "cut");
    for (const startTick of [300, 150, 450]) {
      const huge = trackOf("cut", { seq: startTick, startTick, pad: "x".repeat(MB) });
      expect(await api.post(huge)).toEqual({ status: 200, stored: false, reason: "too-large" });
    }
    const wordy = {
      ...trackOf("cut", { startTick: 200 }),
      samples: [{ tick: 201, note: "x".repeat(3 * MB) }],
    };
    expect(await api.post(wordy)).toEqual({ status: 200, stored: false, reason: "too-large" });
    const cut = { tick: 150, reason: "too-large" };
    expect((await api.get("/sessions/cut")).tracks).toEqual([{ kind: "perf", producer: "a", cut }]);
    const { stream } = await openRecording(await api.bytes("/sessions/cut/recording"));
    expect(stream.trackCuts).toEqual([{ kind: "perf", producer: "a", ...cut }]);
    expect(await keysOf("cut")).toHaveLength(1);
  });
});
