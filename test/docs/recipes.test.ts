import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { loadOwnGame } from "../../cli/sources/own-game.ts";
import { scratchFolder } from "../support/cli.ts";
import { openDuckDb } from "../support/duckdb.ts";
import { join as joins } from "../support/engine.ts";
import { samplesOf } from "../support/manual.ts";
import { visit } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";
import { ingestAll, perfTrack, storeSession } from "../support/stored-session.ts";
import { askViewer } from "../support/viewer-sql.ts";

const sumo = join(PACKAGE_ROOT, "games", "sumo");
const slippery = scratchFolder();
cpSync(sumo, slippery, { recursive: true });
writeFileSync(
  join(slippery, "game.ts"),
  readFileSync(join(sumo, "game.ts"), "utf8").replace(/drag: [\d.]+/, "drag: 0.5"),
);

const platform = await startTestPlatform();
const bots = ["a", "b", "c"];
const frameMsAt = (tick) => 10 + (tick % 7);
const sessions = [];
for (const [index, folder] of [sumo, slippery].entries()) {
  const game = await loadOwnGame(folder);
  const session = `match-${index}`;
  const cues = bots.map((bot) => joins(1, bot));
  const options = { session, ticks: 900, cues, bots, keepStates: true, startedAt: Date.now() };
  const { states, segments } = await storeSession(platform.client, game, options);
  const samples = states.map(({ tick }) => ({ tick, frameMs: frameMsAt(tick) }));
  await ingestAll(platform.client, "sumo", [perfTrack(session, "a", samples)]);
  sessions.push({ session, build: game.build.info.hash, states, segments });
}
const out = scratchFolder();
await platform.cli(["export", "--game", "sumo", "--out", out]);

const page = readFileSync(join(PACKAGE_ROOT, "docs", "recipes.md"), "utf8");
const database = await openDuckDb();
const connection = await database.connect();
afterAll(() => database.closeSync());

/** The first SQL under a heading. */
const sqlOf = (heading) => /```sql\n(.*?)```/s.exec(page.split(`# ${heading}\n`)[1])[1];

async function recipe(heading) {
  return (
    await connection.runAndReadAll(sqlOf(heading).replaceAll("'dataset/", `'${out}/`))
  ).getRowObjectsJS();
}
await recipe("DuckDB");

const wrestlersOf = ({ entities }) => entities.filter(({ def }) => def === "wrestler");
const speedOf = ({ vel }) => Math.hypot(vel.x, vel.y);
const entriesOf = (kind) =>
  sessions.flatMap((played) =>
    played.segments
      .flatMap(({ log }) => log)
      .filter((entry) => entry.kind === kind)
      .map((entry) => ({ ...played, ...entry, ...JSON.parse(entry.facts) })),
  );

test("where players die agrees with the places that the game logged", async () => {
  const cell = (value) => Math.floor(value / 2) * 2;
  const logged = entriesOf("ring-out").map(({ x, y }) => `${cell(x)},${cell(y)}`);
  const found = (await recipe("Where players die")).flatMap(({ x, y, deaths }) =>
    Array(Number(deaths)).fill(`${x},${y}`),
  );
  expect(logged.length).toBeGreaterThan(2);
  expect(found.sort()).toEqual(logged.sort());
});

test("the first tick above a speed is the live one", async () => {
  const tooFast = (state) => wrestlersOf(state).find((wrestler) => speedOf(wrestler) > 12);
  const expected = sessions.map(({ session, states }) => {
    const state = states.find(tooFast);
    return { session, tick: state.tick, player: tooFast(state).owner };
  });
  expect(await recipe("When a speed first passed a limit")).toEqual(expected);
});

test("frames are counted against the entities of their ticks", async () => {
  const states = sessions.flatMap((played) => played.states);
  const counts = [...new Set(states.map(({ entities }) => entities.length))].filter(Boolean).sort();
  const expected = counts.map((count) => {
    const times = states
      .filter(({ entities }) => entities.length === count)
      .map(({ tick }) => frameMsAt(tick));
    return { entities: BigInt(count), frames: BigInt(times.length), worstMs: Math.max(...times) };
  });
  expect(await recipe("Frame time against entity count")).toMatchObject(expected);
});

test("each build has its own mean speed", async () => {
  const expected = sessions.map(({ build, states }) => {
    const fighting = states.filter(({ globals }) => globals.stage === "fight").flatMap(wrestlersOf);
    const speeds = fighting.filter(({ out }) => !out).map(speedOf);
    return {
      build,
      sessions: 1n,
      meanSpeed: expect.closeTo(speeds.reduce((a, b) => a + b) / speeds.length, 9),
    };
  });
  expect(await recipe("One build against another")).toEqual(expected);
});

test("the hardest hits come with their player's latest input", async () => {
  const hardest = entriesOf("hit").sort((a, b) => b.speed - a.speed);
  const expected = hardest.slice(0, 5).map(({ session, tick, speed, entity, states, segments }) => {
    const player = states[tick].entities.find(({ id }) => id === entity).owner;
    const earlier = segments
      .flatMap(({ cues }) => cues)
      .filter((cue) => cue.input && cue.player === player && cue.tick <= tick);
    const latest = earlier.filter((cue) => cue.tick === earlier.at(-1).tick).map(({ input }) => input.type);
    return { session, tick, player, speed, lastInput: expect.toBeOneOf(latest) };
  });
  expect(await recipe("What a player last pressed")).toEqual(expected);
});

test("`tickreel sql` and the viewer give DuckDB's rows", { timeout: 300_000 }, async () => {
  const queries = samplesOf("docs/recipes.md", "sql").slice(1);
  expect(queries).toHaveLength(5);
  // A mean's last digits depend on the order of its sum.
  const spelt = (rows) =>
    rows.map((row) =>
      Object.entries(row).map(
        ([name, cell]) => `${name} ${name === "meanSpeed" ? Number(cell).toFixed(9) : cell}`,
      ),
    );
  const rowsOf = async (sql) => spelt((await connection.runAndReadAll(sql)).getRowObjectsJS());
  const command = async (sql, ...source) =>
    spelt((await platform.cli(["sql", sql, ...source, "--json"])).json.rows);

  for (const [index, sql] of queries.entries())
    expect(await command(sql, ...(index === 3 ? ["--game", "sumo"] : [out])), sql).toEqual(await rowsOf(sql));

  // Temporary views hide those of the whole dataset.
  for (const table of ["state", "inputs", "events", "perf", "sessions"])
    await connection.run(`CREATE TEMP VIEW ${table} AS FROM memory.main.${table} WHERE session = 'match-1'`);
  expect(await command(queries[3], "match-1")).toEqual(await rowsOf(queries[3]));
  const viewer = await visit(platform, "/play/sumo?replay=match-1&tick=0&tool=sql");
  for (const sql of queries) {
    const expected = await rowsOf(sql);
    expect(expected).not.toEqual([]);
    expect(spelt((await askViewer(viewer, sql)).rows), sql).toEqual(expected);
  }
});
