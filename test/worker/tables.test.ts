import { asyncBufferFromUrl, parquetMetadataAsync } from "hyparquet";
import { expect, test } from "vitest";
import { query } from "../support/duckdb.ts";
import { answerOf, refused, trackOf } from "../support/ingest.ts";
import { storedReport } from "../support/parquet.ts";
import { startWithHopper } from "./setting.ts";

const { platform, api, segments, states, keysOf } = await startWithHopper();
await api.store(segments, "done");
const PATH = "/sessions/done/export.parquet";

const ask = (path, headers = {}, method = "GET") => platform.fetch(path, { method, headers });
const tickSpan = async (file) =>
  (await query("select min(tick) as first, max(tick) as last from t", { t: file }))[0];

test("the state table holds what was played, and its report is served beside it", async () => {
  expect(await api.get("/sessions/done/export")).toMatchObject({ state: "none", rev: null, report: null });
  const file = await api.bytes("/sessions/last/export.parquet");
  expect(
    await query("select tick, id, x from t where def != 'globals' order by tick, id", { t: file }),
  ).toEqual(states.flatMap(({ tick, entities }) => entities.map(({ id, x }) => ({ tick, id, x }))));
  expect(storedReport(file)).toMatchObject({ faithful: true, inputs: 3 });
  expect(await api.get("/sessions/done/export")).toMatchObject({
    ...{ state: "ready", progress: 1, bytes: file.length, report: storedReport(file), error: null },
  });
});

test("the other tables are served without the state table being built", async () => {
  await api.store(segments, "others");
  const column = async (file, name) =>
    (
      await query(`select ${name} as value from t`, {
        t: await api.bytes(`/sessions/others/${file}.parquet`),
      })
    ).map(({ value }) => value);
  expect(await column("inputs", "type")).toEqual(["move", "jump", "move"]);
  expect(await column("events", "kind")).toContain("join");
  expect(await column("perf", "tick")).toEqual([]);
  await api.post(trackOf("others"));
  expect(await column("perf", "tick")).toEqual([1, 2]);
  expect((await api.get("/sessions/others/export")).state).toBe("none");
  expect((await api.get("/sessions/others/export?table=inputs")).state).toBe("ready");
});

test("ten requests for one table build it once", async () => {
  await api.store(segments, "crowd");
  const responses = await Promise.all(
    Array.from({ length: 10 }, () => ask("/sessions/crowd/export.parquet", {}, "HEAD")),
  );
  expect(new Set(responses.map(({ status, headers }) => `${status} ${headers.get("ETag")}`)).size).toBe(1);
  expect(responses[0].status).toBe(200);
  expect((await keysOf("crowd")).filter((key) => key.endsWith(".parquet"))).toHaveLength(1);
});

test("HEAD, Range and ETag follow HTTP", async () => {
  const file = Buffer.from(await api.bytes(PATH));
  const size = file.length;
  const summary = async (headers, method) => {
    const response = await ask(PATH, headers, method);
    const body = Buffer.from(await response.arrayBuffer());
    return [
      response.status,
      response.headers.get("Content-Range"),
      Number(response.headers.get("Content-Length")),
      body,
    ];
  };
  const none = Buffer.alloc(0);
  expect(await summary({}, "HEAD")).toEqual([200, null, size, none]);
  expect(await summary({ Range: "bytes=0-" }, "HEAD")).toEqual([
    206,
    `bytes 0-${size - 1}/${size}`,
    size,
    none,
  ]);
  expect(await summary({ Range: "bytes=-8" })).toEqual([
    206,
    `bytes ${size - 8}-${size - 1}/${size}`,
    8,
    file.subarray(-8),
  ]);
  expect(file.subarray(-4).toString()).toBe("PAR1");
  expect(await summary({ Range: "bytes=4-9" })).toEqual([206, `bytes 4-9/${size}`, 6, file.subarray(4, 10)]);
  expect(await summary({ Range: "bytes=1-99999999" })).toEqual([
    206,
    `bytes 1-${size - 1}/${size}`,
    size - 1,
    file.subarray(1),
  ]);
  expect((await summary({ Range: `bytes=${size}-` })).slice(0, 2)).toEqual([416, `bytes */${size}`]);
  expect(await summary({ Range: "bytes=0-1,5-6" })).toEqual([200, null, size, file]);
  expect(await summary({ Range: "bytes=0-3", "If-Range": '"other"' })).toEqual([200, null, size, file]);

  const etag = (await ask(PATH, {}, "HEAD")).headers.get("ETag");
  expect((await ask(PATH, { "If-None-Match": `W/${etag}` })).status).toBe(304);
  expect(await answerOf(ask(PATH, { "If-Match": '"other"' }))).toEqual(refused(412, "conflict"));
  const metadata = await parquetMetadataAsync(await asyncBufferFromUrl({ url: platform.url + PATH }));
  expect(Number(metadata.num_rows)).toBe(
    states.reduce((rows, { entities }) => rows + entities.length + 1, 0),
  );
});

test("a live session that grows between two Range requests is read from one file", async () => {
  const path = "/sessions/growing/export.parquet";
  await api.store(segments.slice(0, 2), "growing");
  const first = await ask(path, { Range: "bytes=0-99" });
  const { rev } = await api.get("/sessions/growing/export");
  expect(first.headers.get("Content-Location")).toBe(`${path}?rev=${rev}`);
  await api.store([segments[2]], "growing");
  const rest = await api.bytes(path, { headers: { Range: "bytes=100-" } });
  const early = new Uint8Array([...new Uint8Array(await first.arrayBuffer()), ...rest]);
  expect(await tickSpan(early)).toEqual({ first: 0, last: 300 });
  expect(storedReport(early).faithful).toBe(false);
  expect(await api.get("/sessions/growing/export")).toMatchObject({ state: "stale", rev });

  expect(await tickSpan(await api.bytes(path))).toEqual({ first: 0, last: 450 });
  expect(await api.bytes(`${path}?rev=${rev}`)).toEqual(early);
  expect(
    await api.bytes(path, { headers: { Range: "bytes=100-", "If-Range": first.headers.get("ETag") } }),
  ).toEqual(rest);
  expect(await api.get(`${path}?rev=99`)).toEqual(refused(404, "not-found", "no revision 99"));
});

test("a range of ticks is cut to the session, and one outside it is refused", async () => {
  expect(await tickSpan(await api.bytes(`${PATH}?from=310&to=320`))).toEqual({ first: 310, last: 320 });
  expect(await tickSpan(await api.bytes(`${PATH}?from=890&to=5000`))).toEqual({ first: 890, last: 900 });
  expect(await api.get(`${PATH}?from=901`)).toEqual(refused(400, "out-of-range", "ticks 0 to 900"));
  expect(await api.get(`${PATH}?from=9&to=8`)).toEqual(refused(400, "invalid-request", "after"));
  expect(await api.get(`${PATH}?from=`)).toEqual(refused(400, "invalid-request", "at from"));
});

test("a request that will not wait gets 202 and progress, then the file", async () => {
  await api.store(segments, "hurried");
  const hurry = () => ask("/sessions/hurried/export.parquet", { Prefer: "respond-async" });
  expect(await answerOf(hurry())).toMatchObject({ status: 202, progress: expect.any(Number) });
  await expect.poll(async () => (await api.get("/sessions/hurried/export")).state).toBe("ready");
  expect((await hurry()).headers.get("Content-Type")).toBe("application/vnd.apache.parquet");
});
