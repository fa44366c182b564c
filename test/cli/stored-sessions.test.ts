import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { MB } from "../../room/limits.ts";
import { fixtureGame, runCli, scratchFolder } from "../support/cli.ts";
import { freePort } from "../support/free-port.ts";
import { apiOf, trackOf } from "../support/ingest.ts";
import { startTestPlatform, type TestPlatform } from "../support/platform.ts";

const cwd = scratchFolder();
let platform: TestPlatform;
const cli = (...args) => platform.cli(args, { cwd });

const linesOf = (file) =>
  gunzipSync(readFileSync(join(cwd, file)))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function record(file, seed) {
  await cli("record", fixtureGame("hopper"), "--ticks", 900, "--bots", 2, "--seed", seed, "--out", file);
  return linesOf(file)[0].session;
}

beforeAll(async () => {
  platform = await startTestPlatform({ access: "deployed" });
});

test("a session goes in and comes out the same, twice over and after it was deleted", async () => {
  const session = await record("a.tickreel", 1);
  expect((await cli("import", "a.tickreel", "--json")).json).toMatchObject({
    session,
    game: "hopper",
    warnings: [],
  });
  expect((await cli("import", "a.tickreel")).code).toBe(0);
  expect((await cli("keep", session)).stdout).toBe(`Session ${session} is kept.\n`);
  expect((await cli("sessions", "--kept", "--since", "1h")).stdout).toMatch(
    new RegExp(`${session} +hopper .* 0:30 +2 .* kept`),
  );
  expect((await cli("unkeep", "--json")).json).toMatchObject({ id: session, kept: false });

  await cli("delete", session);
  expect(await cli("download", session, "--out", "gone.tickreel")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(session),
  });
  expect(existsSync(join(cwd, "gone.tickreel"))).toBe(false);

  await cli("import", "a.tickreel");
  await cli("download", "--out", "new folder/b.tickreel");
  expect(linesOf("new folder/b.tickreel").slice(1)).toEqual(linesOf("a.tickreel").slice(1));

  const api = apiOf(platform);
  await api.post(trackOf(session, { startTick: 7, pad: "x".repeat(MB) }));
  writeFileSync(join(cwd, "noted.tickreel"), await api.bytes(`/sessions/${session}/recording`));
  await api.call("DELETE", `/sessions/${session}`);
  await cli("import", "noted.tickreel");
  expect((await api.get("/sessions?cursor=")).sessions).toMatchObject([
    { tracks: [{ cut: { tick: 7, reason: "too-large" } }] },
  ]);

  const logged = linesOf("a.tickreel")
    .flatMap(({ log = [] }) => log)
    .filter(({ kind }) => kind === "join");
  for (const source of [session, "a.tickreel"]) {
    const { entries } = (await cli("log", source, "--kind", "join", "--tail", 1, "--json")).json;
    expect(entries).toMatchObject([{ tick: 1, facts: logged[1].facts }]);
  }
  expect((await cli("verify", session, "--json")).json).toMatchObject({ ok: true });
});

test("a cut file imports its whole segments and says so; the whole file then completes it", async () => {
  const session = await record("whole.tickreel", 2);
  writeFileSync(join(cwd, "cut.tickreel"), readFileSync(join(cwd, "whole.tickreel")).subarray(0, -20));
  const cut = await cli("import", "cut.tickreel", "--json");
  expect(cut.json.segments).toBe(linesOf("whole.tickreel").filter(({ header }) => header).length - 1);
  expect(cut.stderr).toMatch(/cut or damaged.*incomplete/s);
  await cli("import", "whole.tickreel");
  expect(await platform.client.json("GET", `/sessions/${session}`)).toMatchObject({
    complete: true,
    endTick: 900,
  });
});

test("download warns of damage, a good copy mends it, and import says what it pushed out", async () => {
  const api = apiOf(platform);
  const [{ session }, { session: other }] = [linesOf("whole.tickreel")[0], linesOf("a.tickreel")[0]];
  const bucket = await platform.miniflare.getR2Bucket("BUCKET");
  const keys = async () =>
    (await bucket.list({ prefix: `sessions/${session}/0/pieces/` })).objects.map(({ key }) => key);
  await expect.poll(async () => (await keys()).map((key) => key.includes("stitched"))).toEqual([true, true]);
  const [file] = await keys();
  await bucket.put(file, (await (await bucket.get(file)).arrayBuffer()).slice(0, -300));
  const damaged = await cli("download", session, "--out", "damaged.tickreel");
  expect(damaged).toMatchObject({ code: 0, stderr: expect.stringMatching(/damaged in 1 place.*good copy/) });

  await api.call("PUT", "/games/hopper/retention", { maxSessions: 1 });
  const { stdout } = await cli("import", "whole.tickreel");
  expect(stdout).toMatch(new RegExp(`mended 1 damaged part.*removed 1 session: ${other}`, "s"));
  expect(await cli("download", session, "--out", "mended.tickreel")).toMatchObject({ code: 0, stderr: "" });
  expect(linesOf("mended.tickreel").slice(1)).toEqual(linesOf("whole.tickreel").slice(1));
});

test("retention sets only the caps that are named", async () => {
  await cli("retention", "rally", "--max-sessions", 7, "--max-age-days", 1.5);
  const { json } = await cli(
    "retention",
    "rally",
    "--max-bytes",
    "1.5gb",
    "--max-age-days",
    "none",
    "--json",
  );
  expect(json).toEqual({ maxSessions: 7, maxBytes: 1_610_612_736, maxAgeDays: null });
});

test("publish --slug makes a separate game, and its token can do nothing but ingest", async () => {
  const { json } = await cli("publish", fixtureGame("hopper"), "--slug", "hopper-two", "--json");
  expect((await platform.client.json("GET", "/games")).games).toContainEqual(
    expect.objectContaining({ game: "hopper-two", build: json.build }),
  );
  const headers = { Authorization: `Bearer ${(await cli("token", "hopper-two")).stdout.trim()}` };
  expect((await platform.fetch("/sessions/ingest", { method: "POST", headers, body: "{}" })).status).toBe(
    400,
  );
  expect((await platform.fetch("/sessions", { headers })).status).toBe(403);
});

test.each([
  [["import", "missing.tickreel"], "not-found", "there is no file missing.tickreel"],
  [["import", "."], "invalid-recording", "a folder"],
  [["log", "notes.txt"], "invalid-recording", "notes.txt: this is not a recording"],
  [["log", "no-such-session"], "not-found", "no-such-session"],
  [["delete", ".."], "invalid-request", "not a name"],
])("%s names the cause", async (args, code, message) => {
  writeFileSync(join(cwd, "notes.txt"), "hello");
  const run = await cli(...args, "--json");
  expect(run.code).toBe(1);
  expect(run.json.error).toEqual({ code, message: expect.stringContaining(message) });
});

test("a missing token, and an address where nothing answers, are each explained", async () => {
  expect((await runCli(["sessions", "--url", platform.url])).stderr).toContain("TICKREEL_TOKEN");
  const url = `http://127.0.0.1:${await freePort()}`;
  expect((await runCli(["sessions", "--url", url])).stderr).toContain(`no platform answers at ${url}`);
});

test.each([
  ["delete"],
  ["sessions --since yesterday"],
  ["sessions --url localhost"],
  ["retention --max-sessions 3"],
  ["retention a --max-bytes lots"],
])("%s is wrong usage", async (words) => {
  expect((await cli(...words.split(" "))).code).toBe(2);
});

test("wrong usage under --json is one JSON value too", async () => {
  const run = await cli(..."extract --from 50 --to 10 --out cut.tickreel --json".split(" "));
  expect(run.code).toBe(2);
  expect(run.json).toEqual({ error: { code: "invalid-request", message: "--from 50 is after --to 10" } });
});
