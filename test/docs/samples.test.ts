import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { readInputScript } from "../../cli/sources/input-script.ts";
import { loadOwnGame } from "../../cli/sources/own-game.ts";
import { parseSegment } from "../../room/recording/segment.ts";
import { parseTrack } from "../../room/recording/track.ts";
import { fixtureGame } from "../support/cli.ts";
import { query } from "../support/duckdb.ts";
import { folderWith } from "../support/game-folder.ts";
import { samplesOf, wordsOf } from "../support/manual.ts";
import { startTestPlatform } from "../support/platform.ts";
import { connectPlayer } from "../support/player.ts";

/* The samples that no test of their own subject runs. They share one session of sumo, as a newcomer plays it. */

const platform = await startTestPlatform();
const ann = await connectPlayer(platform.url, "sumo", "first", { name: "Ann" });
ann.input({ type: "steer", x: 1, y: 0 });
await ann.until(() => ann.tick > 0);
await platform.client.json("POST", "/games/sumo/rooms/first/control", {
  json: { action: "speed", value: 4 },
});
const status = await platform.client.json("GET", "/games/sumo/rooms/first");
await ann.until(() => ann.tick > 300);
ann.close(1000);

const linesOf = (page) => samplesOf(page, "sh").flatMap((sample) => sample.trim().split("\n"));

test("the README's query finds the player", async () => {
  const [, , ...args] = wordsOf(linesOf("README.md").find((line) => line.includes("tickreel sql")));
  const [row, ...others] = (await platform.cli([...args, "--json"])).json.rows;
  expect([row.name, row.top_speed > 0, others]).toEqual(["Ann", true, []]);
});

test("the requests on the HTTP page succeed", async () => {
  const string = { type: "string" };
  const options = { X: string, H: string, d: string, o: string };
  for (const line of linesOf("docs/http-api.md")) {
    const filled = line.replace("$TICKREEL_URL", platform.url).replace("$TICKREEL_TOKEN", platform.token);
    const { values, positionals } = parseArgs({ args: wordsOf(filled), options, allowPositionals: true });
    const headers = values.H ? [values.H.split(": ")] : [];
    if (values.d) headers.push(["Content-Type", "application/x-www-form-urlencoded"]);
    const response = await fetch(positionals[1], { method: values.X, headers, body: values.d });
    await response.arrayBuffer();
    expect([positionals[0], response.status], line).toEqual(["curl", 200]);
  }
});

test("the commands and queries on the tables page run", async () => {
  await expect.poll(() => platform.client.json("GET", "/sessions/last")).toMatchObject({ complete: true });
  const recording = await platform.client.bytes("/sessions/last/recording");
  const cwd = folderWith({ "bug.tickreel": recording, "matches/first.tickreel": recording });
  cpSync(join(PACKAGE_ROOT, "games", "sumo"), join(cwd, "games", "sumo"), { recursive: true });
  const commands = linesOf("docs/tables.md").map(wordsOf);
  for (const [, , ...args] of commands.filter(([, name]) => name === "tickreel"))
    expect(await platform.cli(args, { cwd })).toMatchObject({ code: 0 });
  expect(readdirSync(join(cwd, "dataset")).sort()).toEqual(["events", "inputs", "sessions.parquet"]);

  const run = (sql) => query(sql.replace("'.tickreel/", `'${cwd}/.tickreel/`));
  const counts = await run(commands.find(([name]) => name === "duckdb").at(-1));
  expect(counts.map(({ def }) => def)).toEqual(expect.arrayContaining(["globals", "wrestler"]));
  const [report] = await run(samplesOf("docs/tables.md", "sql")[0]);
  expect(JSON.parse(Object.values(report)[0])).toMatchObject({
    session: ann.welcome.session,
    faithful: true,
  });
});

test("the status on the rooms page has the parts of a real one", () => {
  const sample = JSON.parse(samplesOf("docs/rooms.md", "json")[0]);
  const partsOf = ({ players: [player], ...rest }) => [Object.keys(rest).sort(), Object.keys(player).sort()];
  expect(partsOf(sample)).toEqual(partsOf(status));
});

test("the segment and the track on the formats page are valid", () => {
  const [segment, track] = samplesOf("docs/formats.md", "json").map((sample) => JSON.parse(sample));
  expect(parseSegment(segment)).toMatchObject(segment);
  expect(parseTrack(track)).toMatchObject(track);
});

test("the input script on the debugging page fits its game", async () => {
  const folder = folderWith({ "script.jsonl": samplesOf("docs/debugging.md", "json")[0] });
  const { build } = await loadOwnGame(fixtureGame("market"));
  const cues = await readInputScript(join(folder, "script.jsonl"), build.info.description);
  expect(cues.map(({ input }) => input.type)).toEqual(["order", "walk"]);
});
