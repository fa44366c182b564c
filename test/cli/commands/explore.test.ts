import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { exploreGame } from "../../../cli/explore/explore-game.ts";
import { CLI, runCli, scratchFolder } from "../../support/cli.ts";
import { folderWith } from "../../support/game-folder.ts";

const CODE = ["red", "blue", "blue", "green", "red", "gold", "green", "gold", "blue", "red"];

/** A lock that a wrong colour resets. Guessing it takes a million presses, and only its code names the colours. */
function lock({ preamble = "", broken = `lock.stage === ${CODE.length}` } = {}) {
  return folderWith({
    "game.ts": `import { defineGame, field } from "tickreel";
const CODE = ${JSON.stringify(CODE)}; ${preamble}
export default defineGame({
  name: "lock", tickRate: 10, globals: { noise: field.number() },
  entities: { lock: { stage: field.int(), presses: field.int() } },
  inputs: { press: { colour: field.string() } },
  onJoin: (world, player) => void world.spawn("lock", {}, { owner: player }),
  onInput(world, player, { colour }) {
    for (const lock of world.owned("lock", player)) {
      lock.stage = colour === CODE[lock.stage] ? lock.stage + 1 : 0;
      lock.presses += 1;
    }
  },
  systems: { hum(world) { world.globals.noise = world.random(); } },
  invariants: { shut: (world) => world.all("lock").some((lock) => ${broken}) && "it is open" },
  bot: (_world, _player, random) => [{ type: "press", colour: CODE[Math.floor(random() * CODE.length)] }],
});`,
  });
}

const cwd = scratchFolder();
const game = lock();
const cli = (line) =>
  runCli(
    line.split(" ").map((word) => (word === "GAME" ? game : word)),
    { cwd },
  );

function cuesIn(file) {
  const lines = String(gunzipSync(readFileSync(join(cwd, file))))
    .trim()
    .split("\n");
  return lines.flatMap((line) => JSON.parse(line).cues ?? []);
}

const coloursIn = (file) => cuesIn(file).flatMap(({ input }) => input?.colour ?? []);

/** Records Ann, who presses these colours. */
async function recordAnn(colours, out) {
  const lines = colours.map((colour, at) => ({
    tick: 5 + 2 * at,
    player: "ann",
    input: { type: "press", colour },
  }));
  writeFileSync(join(cwd, "ann.jsonl"), lines.map((line) => JSON.stringify(line)).join("\n"));
  await cli(`record GAME --ticks 40 --inputs ann.jsonl --out ${out}`);
}

test("finds a sequence that bots do not, and the find verifies and shrinks to it", async () => {
  const bots = await cli("record GAME --ticks 20000 --bots 1 --out bots.tickreel");
  expect(bots.code).toBe(0);
  const found = await cli("explore GAME --ticks 20000 --out found.tickreel");
  expect(found.stdout).toMatch(/^Found a failure in [\d,]+ ticks/);
  expect(found.stdout).toContain("tickreel shrink found.tickreel");
  expect(found.code).toBe(1);
  expect((await cli("verify found.tickreel")).code).toBe(0);
  await cli("shrink found.tickreel --out small.tickreel");
  expect(coloursIn("small.tickreel")).toEqual(CODE);
});

test("branches off a moment of a session, whose play it keeps", async () => {
  await recordAnn([...CODE.slice(0, 9), "pink"], "ann.tickreel");
  const run = await cli("explore GAME --from ann.tickreel --tick 22 --ticks 2000 --out on.tickreel --json");
  expect(run.json).toMatchObject({ ok: false, failures: [{ message: "it is open" }] });
  const upToTheMoment = (file) => cuesIn(file).filter(({ tick }) => tick <= 22);
  expect(upToTheMoment("on.tickreel")).toEqual(upToTheMoment("ann.tickreel"));
  expect(upToTheMoment("on.tickreel")).toHaveLength(10);
});

test("keeps to its ticks, and exits with 0 when nothing fails", async () => {
  const run = await runCli(
    ["explore", lock({ broken: "false" }), "--ticks", 777, "--out", "none.tickreel", "--json"],
    { cwd },
  );
  expect(run.json).toMatchObject({ ok: true, failures: [], ticksSearched: 777 });
  expect(run.code).toBe(0);
  expect(existsSync(join(cwd, "none.tickreel"))).toBe(true);
});

test("named cells are the only ones", async () => {
  const options = { folder: game, ticks: 20_000, seed: 1, bots: 1, out: join(cwd, "named.tickreel") };
  const { failures, cells } = await exploreGame({ ...options, cells: ["lock.stage"] });
  expect(failures).toHaveLength(1);
  expect(cells).toBeLessThanOrEqual(CODE.length);
  await expect(exploreGame({ ...options, cells: ["lock.stag"] })).rejects.toThrow(
    "lock has no field stag; it has stage, presses",
  );
});

test("the number of cores changes nothing", async () => {
  const options = { folder: lock({ broken: "false" }), ticks: 15_000, seed: 2, bots: 1 };
  const alone = await exploreGame({ ...options, cores: 1, out: join(cwd, "one.tickreel") });
  const shared = await exploreGame({ ...options, cores: 2, out: join(cwd, "two.tickreel") });
  expect(shared.cells).toBe(alone.cells);
  expect(cuesIn("two.tickreel")).toEqual(cuesIn("one.tickreel"));
});

test("a failure that only a restored world has is refused, as the game's hidden state", async () => {
  const folder = lock({ preamble: "let calls = 0;", broken: "++calls < 3 && world.tick > 20" });
  const options = { folder, ticks: 5000, seed: 1, bots: 1, out: join(cwd, "hidden.tickreel") };
  await expect(exploreGame(options)).rejects.toThrow("keeps state outside its fields");
});

test("an agent explores over stdio, and asks about the find", async () => {
  await recordAnn(CODE.slice(0, 9), "agent.tickreel");
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "agent.tickreel"], cwd }),
  );
  onTestFinished(() => client.close());
  const ask = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;

  const { session, ok, file } = await ask("explore", { folder: game, from: "last", ticks: 2000 });
  expect(ok).toBe(false);
  expect(await ask("get_state", { session, key: "lock_1" })).toMatchObject({ values: { stage: 10 } });
  const query = "SELECT session, max(stage) AS stage FROM state GROUP BY 1 ORDER BY 2";
  expect((await ask("sql", { query, session })).rows).toEqual([{ session, stage: 10 }]);
  expect((await ask("sql", { query, sessions: [session, "last"] })).rows).toMatchObject([
    { stage: 9 },
    { session, stage: 10 },
  ]);
  expect((await ask("explore", { folder: game, out: file })).error.message).toContain("exists");
});
