import { expect, onTestFinished, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { workerdSandbox } from "../../../cli/sandbox/workerd.ts";
import { TickreelError } from "../../../room/errors.ts";
import { localSandbox } from "../../../room/sandbox/local.ts";
import { fixtureGame, runCli } from "../../support/cli.ts";
import { buildProbe, folderWith, gameSource, SPINNING_WASM } from "../../support/game-folder.ts";

async function inWorkerd(build, deadlineMs?) {
  const sandbox = await workerdSandbox(build, deadlineMs);
  onTestFinished(sandbox.close);
  return sandbox;
}

const inNode = async (build, deadlineMs?) => localSandbox(loadInNode(build, deadlineMs), build.info);
const ONE_TICK = { toTick: 1, cues: [] };

test("workerd answers every call as Node does, in the order the calls were made", async () => {
  const build = await buildGame(fixtureGame("hopper"));
  async function tour(sandbox) {
    const simulation = await sandbox.create(3);
    const cues = [{ tick: 1, type: "join", player: "a", name: "$c:Int32Array:4" }];
    const answers = await Promise.all([
      simulation.collect({ maxRows: 1e6, maxBytes: 1e8 }),
      simulation.play({ toTick: 90, cues, bots: { players: ["a"], seed: 1 } }),
      simulation.trace([]),
      simulation.columns(true),
      simulation.visibleTo([{ player: "a" }]),
      sandbox.traceSetup(3),
    ]);
    return [...answers, await (await sandbox.restore(await simulation.snapshot())).checksum()];
  }
  const expected = await tour(await inNode(build));
  expect(expected[3].rows).toBeGreaterThan(90);
  expect(await tour(await inWorkerd(build))).toEqual(expected);
});

test.each([
  ["Node", inNode],
  ["workerd", inWorkerd],
])("in %s, an endless loop in wasm ends at the deadline", async (_, open) => {
  const build = await buildProbe("spin();", 'import { spin } from "./a.wasm";', { "a.wasm": SPINNING_WASM });
  const { sort } = Array.prototype;
  const simulation = await (await open(build, 1500)).create(1);
  const error = await simulation.run(ONE_TICK).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TickreelError);
  expect(error.code).toBe("game-stuck");
  expect(Array.prototype.sort).toBe(sort);
  await simulation.close();
});

test("in workerd, an endless loop is named by its line, and the runtime lives on", async () => {
  const sandbox = await inWorkerd(await buildProbe("while (world.tick === 2) {}"));
  await expect((await sandbox.create(1)).run({ toTick: 2, cues: [] })).rejects.toMatchObject({
    code: "game-stuck",
    message: expect.stringContaining("game.ts:4"),
  });
  expect(await (await sandbox.create(1)).run(ONE_TICK)).toMatchObject({ tick: 1 });
});

test("a build whose code is not JavaScript is refused", async () => {
  const build = { ...(await buildProbe("")), code: "not code" };
  await expect(workerdSandbox(build)).rejects.toMatchObject({ code: "invalid-build" });
});

test("what a game prints stays out of a command's JSON", async () => {
  const folder = folderWith({ "game.ts": gameSource('console.log("hello");') });
  const run = await runCli(["record", folder, "--ticks", 1, "--out", "a.tickreel", "--json"]);
  expect(run.stderr).toContain("hello");
  expect(run.json).toBeTypeOf("object");
});
