import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { saveStream } from "../../../cli/files/save-stream.ts";
import { loadOwnGame } from "../../../cli/sources/own-game.ts";
import { recordingLines } from "../../../room/recording/lines.ts";
import { fixtureGame, runCli, scratchFolder } from "../../support/cli.ts";
import { literal, query } from "../../support/duckdb.ts";
import { input, join as joins, recordSession } from "../../support/engine.ts";
import { storedReport } from "../../support/parquet.ts";
import { startTestPlatform } from "../../support/platform.ts";
import { ingestAll, perfTrack, storeSession } from "../../support/stored-session.ts";

const hopper = await loadOwnGame(fixtureGame("hopper"));
const cues = [joins(1, "a"), input(10, "a", { type: "move", dx: 1 }), input(20, "a", { type: "jump" })];

/** A copy of the hopper with some of its source replaced. */
function changedHopper(...replacements) {
  const folder = scratchFolder();
  const source = readFileSync(join(fixtureGame("hopper"), "game.ts"), "utf8");
  writeFileSync(
    join(folder, "game.ts"),
    replacements.reduce((text, [from, to]) => text.replace(from, to), source),
  );
  return folder;
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();

describe("one session", async () => {
  const { segments, states } = await recordSession(hopper.sandbox, { ticks: 400, cues, keepStates: true });
  const file = join(scratchFolder(), "play.tickreel");
  await saveStream(file, recordingLines({ game: "hopper", session: "test" }, hopper.build, segments));

  test("becomes three tables under .tickreel/exports, which hold the live states", async () => {
    const cwd = scratchFolder();
    const { code, stdout, stderr } = await runCli(["export", file], { cwd });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    const out = join(cwd, ".tickreel", "exports");
    expect(filesIn(out)).toEqual(["test.events.parquet", "test.inputs.parquet", "test.state.parquet"]);
    expect(stdout).toMatch(/test\.state\.parquet +1,202 rows +11 columns +[\d.]+ KB/);
    const live = states.flatMap(({ tick, entities }) => entities.map(({ id, x }) => ({ tick, id, x })));
    const state = join(out, "test.state.parquet");
    expect(await query("SELECT tick, id, x FROM state WHERE id > 0 ORDER BY ALL", { state })).toEqual(live);
  });

  test("suggests a query that survives the shell, whatever the folder's name", async () => {
    const out = join(scratchFolder(), `it's "$HOME"`);
    const { stdout } = await runCli(["export", file, "--out", out, "--tables", "inputs", "--to", 15]);
    const sql = execFileSync("sh", ["-c", `printf %s ${stdout.split("Try: duckdb -c ")[1]}`], {
      encoding: "utf8",
    });
    expect(await query(sql)).toMatchObject([{ type: "move", rows: 1n }]);
    expect(filesIn(out)).toEqual(["test.inputs.parquet"]);
  });

  test("on other code warns before and after, and --json prints the stored report", async () => {
    const out = scratchFolder();
    const changed = changedHopper(
      ["maxSpeed: 4", "maxSpeed: 5"],
      ["jump: {}, ", ""],
      ["coin: {", "coin: { shine: field.int(),"],
    );
    const run = await runCli(["export", file, "--with", changed, "--reanchor", "--out", out, "--json"]);
    expect(run.json).toMatchObject({ faithful: false, schemaChanged: true, unsupported: 1, inputs: 2 });
    expect(run.json).toEqual(storedReport(readFileSync(join(out, "test.state.parquet"))));
    expect(run.stderr).toMatch(
      /^note: .* build .*\nnote: the schema has changed.*\n(note: .*\n)+warning: .* build /,
    );
    expect(run.stderr).toContain("note: field coin.shine was added");
    expect(run.stderr).toMatch(/warning: the replay diverges .* until the re-anchor at 300/);
    expect(run.stderr).toContain("warning: 1 recorded event changed nothing");
  });

  test("outside its ticks is an error that leaves no file", async () => {
    const out = join(scratchFolder(), "tables");
    const run = await runCli(["export", file, "--from", 401, "--out", out, "--json"]);
    expect([run.code, run.json.error.code, existsSync(out)]).toEqual([1, "out-of-range", false]);
  });
});

test("a folder of seeds is recorded, checked and made a dataset, with a bad file among them named", async () => {
  const cwd = scratchFolder();
  const tickreel = (...args) => runCli([...args, "--json"], { cwd });
  const game = fixtureGame("hopper");
  const { json } = await tickreel(
    "record",
    game,
    "--ticks",
    30,
    "--bots",
    1,
    "--seeds",
    12,
    "--out",
    "runs/",
  );
  expect(json.recordings.map(({ seed }) => seed)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  writeFileSync(join(cwd, "runs", "notes.tickreel"), "not a recording");

  const checked = await tickreel("check", changedHopper(["coin: {", "coin: { shine: field.int(),"]), "runs");
  expect(checked.json.sessions.map(({ source, ok }) => [source, ok])).toEqual([
    ...json.recordings.map(({ file }) => [file, true]),
    ["runs/notes.tickreel", false],
  ]);

  const first = await tickreel("export", "runs", "--out", "data", "--tables", "state");
  expect([first.code, first.json]).toMatchObject([
    1,
    { sessions: 12, fetched: 12, failed: [{ session: "runs/notes.tickreel" }] },
  ]);
  const state = literal(join(cwd, "data", "state", "**", "*.parquet"));
  const sql = `SELECT session, count(*) AS n FROM ${state} JOIN s USING (session) WHERE def = 'hopper' GROUP BY ALL ORDER BY ALL`;
  expect(await query(sql, { s: join(cwd, "data", "sessions.parquet") })).toEqual(
    json.recordings
      .map(({ session }) => session)
      .sort()
      .map((session) => ({ session, n: 30n })),
  );
  expect((await tickreel("export", "runs", "--out", "data", "--tables", "state")).json).toMatchObject({
    fetched: 0,
    skipped: 12,
  });
});

test.each([
  [["--tables", "state,input"], "Expected some of state, inputs, events, perf, corrections"],
  [["--game", "hopper"], "--game needs --out"],
  [["--game", "hopper", "--out", "x", "--since", "yesterday"], "an age such as 12h or 7d"],
  [["--reanchor"], "--reanchor needs --with"],
  [["."], "needs --out"],
  [["--since", "7d"], "--since needs --game"],
  [["--from", 9, "--to", 3], "--from 9 is after --to 3"],
])("%j is wrong usage", async (args, message) => {
  const { code, stderr } = await runCli(["export", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

describe("a dataset", async () => {
  const platform = await startTestPlatform();
  const { client } = platform;
  const old = Date.parse("2020-02-29T23:30:00Z");
  const now = Date.now();
  const today = new Date(now).toISOString().slice(0, 10);
  const changed = await loadOwnGame(
    changedHopper(["jumps: field.int()", "jumps: field.number(), hat: field.string('cap')"]),
  );
  await storeSession(client, hopper, { session: "old", ticks: 60, cues, startedAt: old });
  await storeSession(client, changed, { session: "new", ticks: 30, cues, startedAt: now });
  await ingestAll(client, "hopper", [perfTrack("new", "a", [{ tick: 3, frameMs: 17 }])]);

  const fetchInto = (out, ...args) =>
    platform.cli(["export", "--game", "hopper", "--out", out, "--json", ...args]);
  const read = (out, table) =>
    `read_parquet(${literal(join(out, table, "**", "*.parquet"))}, hive_partitioning = true, union_by_name = true)`;
  const listed = (out, columns) =>
    query(`SELECT ${columns} FROM s ORDER BY id`, { s: join(out, "sessions.parquet") });

  test("reads as one table across builds, and a field whose type changed is named", async () => {
    const out = scratchFolder();
    const run = await fetchInto(out);
    expect(run.json).toMatchObject({ sessions: 2, fetched: 8, failed: [] });
    expect(run.stderr).toMatch(/^warning: the field "jumps" .*INTEGER in 1 session \(such as old\).*\n$/);
    const places = ["played_on=2020-02-29/old.parquet", `played_on=${today}/new.parquet`];
    const tables = ["events", "inputs", "perf", "state"].flatMap((table) =>
      places.map((place) => `${table}/game_slug=hopper/${place}`),
    );
    expect(filesIn(out)).toEqual([...tables, "sessions.parquet"].sort());
    const sql = `SELECT session, game_slug, count(*) AS n, max(jumps) AS jumps, max(hat) AS hat FROM ${read(out, "state")} WHERE def = 'hopper' GROUP BY ALL ORDER BY ALL`;
    expect(await query(sql)).toEqual([
      { session: "new", game_slug: "hopper", n: 30n, jumps: 1, hat: "cap" },
      { session: "old", game_slug: "hopper", n: 60n, jumps: 1, hat: null },
    ]);
    expect(await query(`SELECT session, frameMs FROM ${read(out, "perf")}`)).toEqual([
      { session: "new", frameMs: 17 },
    ]);
    expect(await listed(out, "id, endTick, players, names['a'] AS name, build, startedAt, faithful")).toEqual(
      [
        {
          id: "new",
          endTick: 30,
          players: ["a"],
          name: "a",
          build: changed.build.info.hash,
          startedAt: BigInt(now),
          faithful: true,
        },
        {
          id: "old",
          endTick: 60,
          players: ["a"],
          name: "a",
          build: hopper.build.info.hash,
          startedAt: BigInt(old),
          faithful: true,
        },
      ],
    );
  });

  test("fetches only what is new, cut short or grown, and keeps the sessions that have gone", async () => {
    const out = scratchFolder();
    const { segments } = await recordSession(hopper.sandbox, { session: "growing", ticks: 200, cues });
    await ingestAll(client, "hopper", segments.slice(0, 1), { startedAt: old });
    expect((await fetchInto(out, "--tables", "inputs", "--since", "12h")).json).toMatchObject({
      sessions: 1,
      fetched: 1,
    });
    const second = await fetchInto(out, "--tables", "inputs");
    expect(second.json).toMatchObject({ sessions: 3, fetched: 2, skipped: 1 });
    expect(second.stderr).toContain("growing: the session is incomplete");
    expect((await client.json("GET", "/sessions/growing/export")).state).toBe("none");

    await ingestAll(client, "hopper", segments.slice(1), { startedAt: old });
    truncateSync(join(out, "inputs/game_slug=hopper/played_on=2020-02-29/old.parquet"), 100);
    // What a run that was killed outright would leave. The process is one that has ended.
    writeFileSync(join(out, `.old.parquet.${spawnSync("true").pid}-0.partial`), "PAR1");
    expect((await fetchInto(out, "--tables", "inputs")).json).toMatchObject({
      fetched: 2,
      skipped: 1,
      warnings: [],
    });
    const before = await listed(out, "*");

    await client.json("DELETE", "/sessions/growing");
    expect((await fetchInto(out, "--tables", "inputs")).json).toMatchObject({ fetched: 0, skipped: 2 });
    expect(await listed(out, "*")).toEqual(before);
    expect(before.map(({ id, faithful }) => [id, faithful])).toEqual([
      ["growing", true],
      ["new", true],
      ["old", true],
    ]);
    expect(readdirSync(out).sort()).toEqual(["inputs", "sessions.parquet"]);
  });

  test("gains a track that arrives late, and lists a session that has no tables yet", async () => {
    const out = scratchFolder();
    await fetchInto(out, "--tables", "perf");
    const { segments } = await recordSession(hopper.sandbox, { session: "headless", ticks: 200 });
    await ingestAll(client, "hopper", [
      ...segments.slice(1),
      perfTrack("new", "b", [{ tick: 4, frameMs: 9 }]),
    ]);
    const { json } = await fetchInto(out, "--tables", "perf");
    await client.json("DELETE", "/sessions/headless");
    expect(json).toMatchObject({ sessions: 2, fetched: 1, skipped: 1, failed: [] });
    expect(await query(`SELECT sum(frameMs) AS ms FROM ${read(out, "perf")}`)).toEqual([{ ms: 26 }]);
    expect(await listed(out, "id, faithful")).toContainEqual({ id: "headless", faithful: false });
  });

  test("never overwrites a sessions.parquet that is not its own", async () => {
    const out = join(scratchFolder(), "mine");
    mkdirSync(out);
    writeFileSync(join(out, "sessions.parquet"), "my own data");
    expect((await fetchInto(out, "--tables", "events")).json.error.code).toBe("conflict");
    expect(readFileSync(join(out, "sessions.parquet"), "utf8")).toBe("my own data");
  });

  test("of a game with no sessions is an error that names it", async () => {
    const run = await platform.cli(["export", "--game", "hoper", "--out", scratchFolder()]);
    expect([run.code, run.stderr]).toEqual([1, expect.stringContaining("the game hoper has no sessions")]);
  });
});
