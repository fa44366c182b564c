import { expect, test } from "vitest";
import { ingestFromRoom } from "../../worker/routes/ingest.ts";
import { sleep } from "../../worker/sleep.ts";
import { findSession, heartbeat } from "../../worker/store/sessions.ts";
import { openStream } from "../../worker/store/stream.ts";
import { build, recordTally, startCloud } from "../support/cloud/tally.ts";
import { answerOf, linesOf, moved, refused, trackOf } from "../support/ingest.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const TABLE = "/sessions/s/export.parquet";
const segments = await recordTally(60);

const tablesOf = (cloud) => cloud.bucket.keys("sessions/s/0/tables/");
const isStitched = (cloud) =>
  cloud.bucket.keys("sessions/s/0/pieces/").every((key) => key.includes("stitched"));
const hurry = (cloud) => cloud.fetch(TABLE, { headers: { Prefer: "respond-async" } });
/** Changes the calls to one service, until the test resets `cloud.interfere`. */
function disturb(cloud, disturbed, how) {
  const usual = cloud.interfere;
  cloud.interfere = (service, perform) => (service === disturbed ? how(perform) : usual(service, perform));
  return () => Object.assign(cloud, { interfere: usual });
}

test("a session with no final segment is live for a minute after it was last heard from", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments.slice(0, 2), "s");
  await cloud.time.pass(50_000);
  await heartbeat(cloud.env, "s");
  await cloud.time.pass(59_000);
  expect((await api.get("/sessions/s")).live).toBe(true);
  await cloud.time.pass(2000);
  expect(await api.get("/sessions/s")).toMatchObject({ live: false, complete: false });
  expect(isStitched(cloud)).toBe(false);
  await cloud.passWithCron(15 * MINUTE);
  expect(isStitched(cloud)).toBe(true);
});

test("a reader follows the segments that a stitch moves under it", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments.slice(0, 3), "s");
  const stream = await openStream(cloud.env, await findSession(cloud.env, "s"));
  await api.store(segments.slice(3), "s");
  await cloud.time.pass(1000);
  expect(isStitched(cloud)).toBe(true);
  expect(stream.index).toHaveLength(3);
  expect((await cloud.time.run(stream.segment(2)))?.cues).toEqual(segments[2].cues);
});

test("a segment sent again in another spelling, after a write that half failed, is stored whole", async () => {
  const { cloud, api } = await startCloud();
  const segment = moved(segments[0], "s");
  cloud.database.rewrite = (sql) => sql.replace('insert into "batches"', 'insert into "nowhere"');
  expect(await api.post(Object.fromEntries(Object.entries(segment).reverse()))).toEqual(
    refused(500, "internal"),
  );
  cloud.database.rewrite = (sql) => sql;
  expect(await api.post(segment)).toMatchObject({ stored: true });
  expect(JSON.stringify(linesOf(await api.bytes("/sessions/s/recording")).at(-1))).toBe(
    JSON.stringify(segment),
  );
});

test("a link expires after a day", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments, "s");
  const { url } = await api.call("POST", "/sessions/s/link");
  const follow = () => cloud.fetch(url, { headers: { Authorization: "" } });
  await cloud.time.pass(DAY - MINUTE);
  expect((await follow()).status).toBe(200);
  await cloud.time.pass(MINUTE);
  expect(await answerOf(follow())).toEqual(refused(401, "unauthorized", "expired"));
});

test("a table stays an hour once superseded, and a week after its last use", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments.slice(0, 3), "s");
  const early = await api.bytes(TABLE);
  await cloud.passWithCron(3 * HOUR);
  await api.store(segments.slice(3), "s");
  await api.bytes(TABLE);
  await cloud.passWithCron(59 * MINUTE);
  expect(await api.bytes(`${TABLE}?rev=3`)).toEqual(early);
  await cloud.passWithCron(2 * MINUTE);
  expect(await api.get(`${TABLE}?rev=3`)).toEqual(refused(404, "not-found"));

  const [kept] = tablesOf(cloud);
  await cloud.passWithCron(6 * DAY);
  await api.bytes(TABLE);
  await cloud.passWithCron(6 * DAY);
  expect(tablesOf(cloud)).toEqual([kept]);
  await cloud.passWithCron(DAY + HOUR);
  expect(tablesOf(cloud)).toEqual([]);
  expect((await api.get("/sessions/s/export")).state).toBe("none");
});

test("a deleted session is purged again after 20 minutes, which spares its re-import", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments, "s");
  await api.call("DELETE", "/sessions/s");
  await cloud.time.pass(MINUTE);
  await cloud.bucket.put("sessions/s/0/pieces/0/written-by-a-job-that-died", "bytes");
  await api.store(segments, "s", { query: "?import" });
  await cloud.passWithCron(21 * MINUTE);
  expect(cloud.bucket.keys("sessions/s/0/")).toEqual([]);
  await api.bytes(TABLE);
  expect((await api.get("/sessions/s/export")).report.faithful).toBe(true);
});

test("a session that is deleted while its table is being built leaves no bytes", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments, "s");
  await cloud.time.pass(MINUTE);
  disturb(cloud, "sandbox", (perform) => sleep(20).then(perform));
  const waiting = cloud.request(TABLE);
  await cloud.time.pass(30);
  expect((await api.get("/sessions/s/export")).state).toBe("building");
  await api.call("DELETE", "/sessions/s");
  expect(await answerOf(await cloud.time.run(waiting))).toEqual(refused(404, "not-found", "was deleted"));
  await cloud.time.pass(MINUTE);
  expect(cloud.bucket.keys("sessions/")).toEqual([]);
});

test("ten requests for one table replay the session once, though every message is delivered twice", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments, "s");
  await api.store(segments, "alone");
  await cloud.time.pass(MINUTE);
  let calls = 0;
  disturb(cloud, "sandbox", (perform) => sleep(++calls % 50).then(perform));
  await api.bytes("/sessions/alone/export.parquet");
  const callsOfOne = calls;
  cloud.deliveries = () => [0, 30];
  await cloud.time.run(
    Promise.all(Array.from({ length: 10 }, (_, n) => sleep(n * 5).then(() => cloud.request(TABLE)))),
  );
  await cloud.time.pass(MINUTE);
  expect([calls, tablesOf(cloud).length]).toEqual([2 * callsOfOne, 1]);
});

test("a request for a table that the queue does not build in time gets 503 and Retry-After", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments, "s");
  cloud.deliveries = () => [];
  const response = await cloud.fetch(TABLE);
  expect(response.headers.get("Retry-After")).toMatch(/^\d+$/);
  expect(await answerOf(response)).toEqual(refused(503, "unavailable", "0% built"));
});

test.each([
  ["the cron", (cloud) => cloud.time.run(cloud.cron())],
  ["POST /sweep", (cloud) => cloud.fetch("/sweep", { method: "POST" })],
  ["the first request after a start", (cloud) => cloud.restart() ?? cloud.fetch("/health")],
])("%s takes up a job whose message was lost", async (_, trigger) => {
  const { cloud, api } = await startCloud();
  cloud.deliveries = () => [];
  await api.store(segments, "s");
  await cloud.time.pass(MINUTE);
  expect(isStitched(cloud)).toBe(false);
  cloud.deliveries = () => [0];
  await trigger(cloud);
  await cloud.time.pass(1000);
  expect(isStitched(cloud)).toBe(true);
});

test.each([
  ["deployed", 25_000, 31_000],
  ["local", 0, 1000],
])("a job that dies holding its lease is run again (%s)", async (access, soonestMs, latestMs) => {
  const { cloud, api } = await startCloud({ access });
  await api.store(segments, "s");
  await cloud.time.pass(MINUTE);
  const mend = disturb(cloud, "sandbox", () => sleep(DAY));
  await hurry(cloud);
  await cloud.time.pass(3000);
  cloud.restart();
  mend();
  const restartedAt = Date.now();
  while ((await cloud.fetch(TABLE)).status === 503);
  expect(tablesOf(cloud)).toHaveLength(1);
  expect(Date.now() - restartedAt).toBeGreaterThanOrEqual(soonestMs);
  expect(Date.now() - restartedAt).toBeLessThan(latestMs);
});

test("a table that fails five times says why, and is tried afresh later", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments, "s");
  await cloud.time.pass(MINUTE);
  const mend = disturb(cloud, "sandbox", () => Promise.reject(new Error("out of memory")));
  expect(await api.get(TABLE)).toEqual(refused(503, "simulation-lost", "could not be built.*out of memory"));
  expect(cloud.printed.filter((line) => line.startsWith("job export"))).toHaveLength(5);
  expect(await api.get("/sessions/s/export")).toMatchObject({
    state: "failed",
    error: { code: "simulation-lost" },
  });
  mend();
  await cloud.time.pass(MINUTE);
  expect((await cloud.fetch(TABLE)).status).toBe(200);
});

test("a message that the queue gives up on is logged, and its job still runs", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments, "s");
  const mend = disturb(cloud, "D1", () => Promise.reject(new Error("D1 is down")));
  await cloud.time.pass(MINUTE);
  expect(cloud.printed).toContainEqual(expect.stringContaining("gave up on job stitch:s"));
  mend();
  await cloud.passWithCron(5 * MINUTE, 1);
  expect(isStitched(cloud)).toBe(true);
});

test("the daily cron sweeps by age, and a sweep that fails stops nothing else", async () => {
  const { cloud, api } = await startCloud();
  await api.call("PUT", "/games/tally/retention", { maxAgeDays: 2 });
  cloud.database.rewrite = (sql) => sql.replace("total(weight) over", "no_such_function() over");
  for (const id of ["s", "newest"]) await api.store(segments, id, { header: { startedAt: Date.now() } });
  await cloud.time.pass(MINUTE);
  expect(isStitched(cloud)).toBe(true);
  expect((await api.call("POST", "/sweep")).games[0].unfinished).toMatch("no_such_function");
  cloud.database.rewrite = (sql) => sql;
  await cloud.passWithCron(3 * DAY);
  expect(await api.ids()).toEqual(["newest", "s"]);
  await cloud.time.run(cloud.cron("17 3 * * *"));
  await cloud.time.pass(1000);
  expect(await api.ids()).toEqual(["newest"]);
});

test("tracks that wait for their session push out no recording, and go in their turn after an hour", async () => {
  const { cloud, api } = await startCloud();
  const sweep = (caps) =>
    api.call("PUT", "/games/tally/retention", caps).then(() => api.call("POST", "/sweep"));
  await api.post(trackOf("stray"));
  await api.post(trackOf("late"));
  for (const id of ["a", "b", "c"]) await api.store(segments, id);
  expect(await sweep({ maxSessions: 3 })).toMatchObject({
    removed: [],
    games: [{ remaining: { sessions: 3 } }],
  });
  expect((await sweep({ maxSessions: 2 })).removed).toEqual(["a"]);

  await api.call("PUT", "/games/tally/retention", { maxSessions: 3 });
  await api.store(segments, "late");
  await cloud.time.pass(61 * MINUTE);
  expect((await sweep({ maxSessions: 3 })).removed).toEqual([]);
  expect((await sweep({ maxBytes: 1 })).removed).toEqual(["stray", "late", "b"]);
});

test("a live session's log comes from its room", async () => {
  const { cloud, api } = await startCloud();
  await api.store(segments.slice(0, 1), "s");
  const entry = {
    tick: 99,
    kind: "fresh",
    severity: "info",
    by: "game",
    source: "stir",
    entity: null,
    facts: "{}",
  };
  cloud.rooms.set("tally/r", { log: () => ({ entries: [entry], dropped: 7 }) });
  expect(await api.get("/sessions/s/log")).toMatchObject({ entries: [{ t: 49.5 }], total: 1, dropped: 7 });
  await api.store(segments.slice(1), "s");
  expect(await api.get("/sessions/s/log")).toMatchObject({ kinds: ["join"], dropped: 0 });
});

test("an export has a queue of its own, and a check in its isolate waits for it", async () => {
  const { cloud, api } = await startCloud({ access: "local" });
  disturb(cloud, "sandbox", (perform) => sleep(200).then(perform));
  const checked = async () => (await findSession(cloud.env, "s")).checked;
  await api.store(segments, "s");
  await cloud.time.pass(1000);
  cloud.env.JOBS.sendBatch = () => expect.unreachable();
  await api.bytes(TABLE);
  expect(await checked()).toBe(0);
  await cloud.time.pass(5 * MINUTE);
  expect([await checked(), cloud.printed]).toEqual([segments.length, []]);
});

/** Gives each stub a CPU budget, of which every replayed tick takes one. */
function limitCpu(cloud, budget) {
  const { get } = cloud.env.LOADER;
  async function open() {
    const line = await get().getEntrypoint().open();
    let left = budget;
    async function call(request) {
      left -= request.method === "run" ? 10 : 0;
      if (left < 0) throw new Error("Worker exceeded CPU time limit.");
      return line.call(request);
    }
    return { ...line, call };
  }
  cloud.env.LOADER.get = () => ({ getEntrypoint: () => ({ open }) });
}

test("a long replay renews its CPU budget", async () => {
  const { cloud, api } = await startCloud();
  limitCpu(cloud, 300);
  const long = await recordTally(1200);
  await api.postBatch(long.map((segment) => moved(segment, "s")));
  await api.bytes(TABLE);
  await cloud.time.pass(MINUTE);
  expect([(await findSession(cloud.env, "s")).checked, cloud.printed]).toEqual([long.length, []]);
});

test("a replay that runs out of CPU all the same does not blame the game", async () => {
  const { cloud, api } = await startCloud();
  limitCpu(cloud, 0);
  await api.store(segments, "s");
  expect(await api.get(TABLE)).toEqual(refused(503, "unavailable", "ran out of CPU time"));
  await cloud.passWithCron(HOUR);
  expect((await api.get("/sessions/s")).flags).toEqual([]);
});

test("with D1 down, a new isolate still serves the pages, a build's view and a reconnect", async () => {
  const { cloud } = await startCloud();
  cloud.restart();
  disturb(cloud, "D1", () => sleep(DAY));
  cloud.env.ROOMS.getByName = () => ({ fetch: async () => new Response("the room") });
  const startedAt = Date.now();
  for (const path of ["/play/tally", "/app/main.js", `/builds/${build.info.hash}/view`])
    expect((await cloud.fetch(path)).status).toBe(200);
  const socket = await cloud.fetch("/games/tally/rooms/r/socket?resume=x", {
    headers: { Upgrade: "websocket" },
  });
  expect([await socket.text(), Date.now()]).toEqual(["the room", startedAt]);
});

test("reading a live session first has its room send what it holds, and a poll for a table still ends", async () => {
  const { cloud, api } = await startCloud();
  const unsent = (await recordTally(200)).map((segment) => JSON.stringify(moved(segment, "s")));
  const flush = () => ingestFromRoom(cloud.env, { game: "tally", room: "r" }, unsent.splice(0, 1));
  cloud.rooms.set("tally/r", { flush });
  await cloud.time.run(flush());
  expect((await api.get("/sessions/s")).segments).toBe(2);
  expect(linesOf(await api.bytes("/sessions/s/recording")).at(-1).header.seq).toBe(2);
  expect((await cloud.fetch(TABLE)).headers.get("ETag")).toMatch(/^"4-/);
  await cloud.time.pass(10_000);
  while ((await hurry(cloud)).status === 202) await cloud.time.pass(1000);
  expect((await api.get("/sessions/s/export")).rev).toBe(5);
  cloud.rooms.set("tally/r", { flush: () => Promise.reject(new Error("the room is restarting")) });
  expect((await api.get("/sessions/s")).segments).toBe(5);
});
