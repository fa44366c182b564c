import { expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { localSandbox } from "../../../room/sandbox/local.ts";
import { recordTally, startCloud } from "../../support/cloud/tally.ts";
import { input, join, recordSession } from "../../support/engine.ts";
import { folderWith } from "../../support/game-folder.ts";
import { moved } from "../../support/ingest.ts";

/** Two faults in one hook, and an invariant. Every message holds values. */
const SOURCE = `import { defineGame, field } from "tickreel";
export default defineGame({
  name: "three", tickRate: 10, entities: {}, globals: { debt: field.int() },
  inputs: { equip: { n: field.int() }, aim: { n: field.int() }, spend: { n: field.int() } },
  onInput(world, player, { type, n }) {
    if (type === "equip") throw new Error(player + " has no " + ["axe", "bow", "net"][n % 3] + " in slot " + n);
    if (type === "aim") return [][n].angle;
    world.globals.debt = n + 1;
  },
  invariants: { solvent: (world) => world.globals.debt > 0 && "owes " + world.globals.debt },
});`;

const bugsOf = async (api) => (await api.get("/games/tally/bugs?wait=25")).bugs;

test("1,000 sessions with three bugs, whose messages and lines vary, list as three", {
  timeout: 240_000,
}, async () => {
  const builds = await Promise.all(
    [0, 1, 7, 30].map((lines) => buildGame(folderWith({ "game.ts": "\n".repeat(lines) + SOURCE }))),
  );
  const sandboxes = builds.map((build) => localSandbox(loadInNode(build), build.info));
  const recorded = [];
  for (let n = 0; n < 1000; n++) {
    const player = ["ann", "bob", "cy", "dee", "eve"][n % 5];
    const cues = [join(1, player), input(2, player, { type: ["equip", "aim", "spend"][(n % 10) % 3], n })];
    recorded.push((await recordSession(sandboxes[Math.floor(n / 250)], { ticks: 3, cues })).segments[0]);
  }
  const failures = recorded.flatMap(({ failures }) => failures);
  expect(new Set(failures.map(({ message }) => message)).size).toBeGreaterThan(700);
  expect(new Set(failures.map(({ line }) => line)).size).toBeGreaterThan(9);

  const { cloud, api } = await startCloud();
  await api.call("PUT", "/games/tally/retention", { maxSessions: 1000 });
  // Twenty at once, from all the builds, so that requests race to add each bug.
  for (let round = 0; round < 50; round++) {
    const posts = Array.from({ length: 20 }, (_, place) => {
      const n = place * 50 + ((round + place) % 50);
      const segment = moved(recorded[n], `s${n}`, { startedAt: 1000 + n, final: undefined });
      const body = JSON.stringify({ game: "tally", room: "r", segment });
      return cloud.request("/sessions/ingest?import=true", { method: "POST", body });
    });
    expect((await cloud.time.run(Promise.all(posts))).filter(({ ok }) => !ok)).toEqual([]);
  }
  const range = { status: "open", firstBuild: builds[0].info.hash, lastBuild: builds[3].info.hash };
  expect(await bugsOf(api)).toMatchObject([
    { ...range, sessions: 400, title: "onInput: eve has no axe in slot 999", line: 30 + 6 },
    { ...range, sessions: 300, title: "solvent: owes 999", kind: "invariant" },
    { ...range, sessions: 300, title: expect.stringContaining("(reading 'angle')"), line: 30 + 7 },
  ]);
});

test("a game keeps 100 examples, and a flood of clients' errors pushes out no failure", async () => {
  const { cloud, api } = await startCloud();
  const [segment] = await recordTally(5);
  const entry = { tick: 1, kind: "view-error", severity: "error", by: "room", source: "room", entity: null };
  const failure = { tick: 1, kind: "invariant", message: "broken", file: null, line: null, fatal: false };
  for (let n = 0; n < 110; n++) {
    const log = [{ ...entry, facts: JSON.stringify({ message: "odd", stack: `at view${n}.ts:1` }) }];
    await api.store([{ ...segment, log, failures: [{ ...failure, system: `rule${n}` }] }], `s${n}`);
  }
  await api.call("PUT", "/games/tally/retention", { maxSessions: 1 });
  await api.call("POST", "/sweep");
  await cloud.time.pass(1000);
  const expected = [...Array(100).keys(), 109].map((n) => `s${n}`);
  expect((await api.ids("limit=200")).sort()).toEqual(expected.sort());
  const kinds = (await bugsOf(api)).map(({ kind }) => kind);
  expect(kinds).toEqual([...Array(110).fill("invariant"), ...Array(100).fill("view-error")]);
});
