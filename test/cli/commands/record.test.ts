import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { parseJson } from "../../../cli/terminal/options.ts";
import { fixtureGame, runCli, scratchFolder } from "../../support/cli.ts";
import { query } from "../../support/duckdb.ts";
import { copyGame, lineOf } from "../../support/game-copy.ts";
import { folderWith, gameSource } from "../../support/game-folder.ts";

async function record(game, flags, script) {
  const cwd = scratchFolder();
  if (script) writeFileSync(join(cwd, "in.jsonl"), script.map((line) => JSON.stringify(line)).join("\n"));
  const run = await runCli(["record", game, "--out", "out.tickreel", ...flags.split(" ")], { cwd });
  const segments = () =>
    String(gunzipSync(readFileSync(join(cwd, "out.tickreel"))))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ header }) => header);
  return Object.assign(run, { cwd, segments });
}

const hopper = fixtureGame("hopper");

test("a scripted player joins just before their first input, and the game's end is the session's", async () => {
  const line = (tick, player, type) => ({ tick, player, input: { type } });
  const script = [line(3, "b", "jump"), line(3, "a", "jump"), line(170, "b", "win"), line(401, "a", "jump")];
  const run = await record(hopper, "--ticks 400 --inputs in.jsonl", script);
  expect(run.code).toBe(0);
  expect(run.stderr).toContain("1 input of in.jsonl would come after tick 400");
  expect(
    run.segments().flatMap(({ cues }) => cues.map(({ tick, type, player }) => `${tick} ${type} ${player}`)),
  ).toEqual(["3 join b", "3 input b", "3 join a", "3 input a", "170 input b"]);
  expect(run.segments().at(-1).header).toMatchObject({ endTick: 170, final: true });
});

test("equal seeds give equal play, and other seeds do not", async () => {
  const runs = await Promise.all(
    [7, 7, 8].map((seed) => record(hopper, `--ticks 90 --bots 2 --seed ${seed}`)),
  );
  const [first, again, other] = runs.map((run) => run.segments()[0]);
  expect(first.cues.slice(0, 2)).toMatchObject([
    { tick: 1, player: "bot-1" },
    { tick: 1, player: "bot-2" },
  ]);
  expect(again.checksums).toEqual(first.checksums);
  expect(other.cues).not.toEqual(first.cues);
});

test("a fault is a finding, with its line, and the file is still written", async () => {
  const game = copyGame("hopper", [
    "collect(world) {",
    'collect(world) {\nif (world.tick === 40) throw new Error("\\x1b[2Jboom");',
  ]);
  const run = await record(game, "--ticks 90");
  expect(run.code).toBe(1);
  expect(run.stdout).toContain(
    `At tick 40, a fault in collect (game.ts:${lineOf(game, "boom")}): \\u001b[2Jboom`,
  );
  expect(run.stdout).toContain("tickreel shrink out.tickreel --out out.small.tickreel");
  expect(run.segments().at(-1).header).toMatchObject({ endTick: 40, final: true });
});

test("writes nothing when it cannot play", async () => {
  const [botless, badLine, usage, overwrite] = await Promise.all([
    record(
      copyGame(
        "hopper",
        ["bot(_world", "idle(_world"],
        ["  idle(", "  // idle("],
        ["    return random() <", "    // "],
        ["  },\n});", "});"],
      ),
      "--ticks 9 --bots 1",
    ),
    record(hopper, "--ticks 9 --inputs in.jsonl", [{}]),
    record(hopper, "--ticks soon"),
    record(hopper, "--ticks 9 --inputs in.jsonl --out in.jsonl", []),
  ]);
  expect(botless).toMatchObject({ code: 1, stderr: expect.stringContaining("hopper has no bot") });
  expect(badLine).toMatchObject({ code: 1, stderr: expect.stringContaining("in.jsonl, line 1") });
  expect(overwrite).toMatchObject({ code: 1, stderr: expect.stringContaining("would replace in.jsonl") });
  expect(usage.code).toBe(2);
  expect(readdirSync(badLine.cwd)).toEqual(["in.jsonl"]);
});

test("a promise that fails outside any tick is one warning, not a crash", async () => {
  const source = gameSource("Promise.resolve().then(() => { world.globals.out = 1; });");
  const run = await record(folderWith({ "game.ts": source }), "--ticks 9");
  expect(run.code).toBe(0);
  expect(run.stderr).toMatch(/^warning: a game's code must not be async.*cannot change globals.out[^\n]*\n$/);
});

test("a fault in visible is a finding, with no advice to shrink what cannot be shrunk", async () => {
  const source = gameSource().replace("systems:", "bot() {}, visible: (world) => world.lock(), systems:");
  const withEntity = source.replace(
    "entities: {}",
    'entities: { coin: {} }, setup(world) { world.spawn("coin"); }',
  );
  const run = await record(folderWith({ "game.ts": withEntity }), "--ticks 9 --bots 1 --json");
  expect(run.code).toBe(1);
  expect(run.json).toMatchObject({ failures: [{ tick: 2, system: "visible", line: 3 }], shrink: null });
});

test("--lag reports each correction's cause and the line of a hidden read, and export lists them", async () => {
  const line = (tick, player, type, more) => ({ tick, player, input: { type, ...more } });
  const tricks = ["drift", "wobble", "boost"].flatMap((name, index) => [
    line(20 + 10 * index, "a", "trick", { name }),
    line(21 + 10 * index, "a", "trick", { name: "" }),
  ]);
  const script = [
    line(1, "a", "walk", { speed: 2 }),
    ...tricks,
    line(50, "b", "walk"),
    line(60, "b", "shove"),
  ];
  const stray = fixtureGame("stray");
  const run = await record(stray, "--ticks 80 --inputs in.jsonl --lag 150 --jitter 15", script);
  expect(run.stdout).toContain(`game.ts:${lineOf(stray, "walker.wind")}: drift reads walker.wind`);
  expect(run.stdout).toMatch(/^4 corrections.*\n +walker\.x +1 +hidden-field +first at tick 20$/m);

  const exported = await runCli(["export", "out.tickreel", "--out", "."], { cwd: run.cwd });
  expect(exported.stderr).toBe("");
  const file = readdirSync(run.cwd).find((name) => name.endsWith(".corrections.parquet"));
  const columns = "tick, player, def, field, ceil(actual::DOUBLE - predicted::DOUBLE - 1e-9) AS off, cause";
  const rows = await query(`SELECT ${columns} FROM t ORDER BY tick`, {
    t: readFileSync(join(run.cwd, file)),
  });
  expect(rows.map((row) => Object.values(row).join(" "))).toEqual([
    "20 a walker x 100 hidden-field",
    "30 a walker x 1 random",
    "40 a walker x 7 server-code",
    "60 a walker x 50 other-player",
  ]);
  expect((await runCli(["verify", "out.tickreel"], { cwd: run.cwd })).code).toBe(0);
});

test("--options reads JSON that came from a file with a byte-order mark", () => {
  expect(parseJson('\ufeff{"laps":4}\r')).toEqual({ laps: 4 });
});
