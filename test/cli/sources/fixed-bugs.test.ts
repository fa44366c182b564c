import { join } from "node:path";
import { expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { job as check } from "../../../cli/pool/jobs/check.ts";
import { job as record } from "../../../cli/pool/jobs/record.ts";
import { judgeExample } from "../../../cli/sources/fixed-bugs.ts";
import { fixtureGame, scratchFolder } from "../../support/cli.ts";
import { copyGame } from "../../support/game-copy.ts";

const bug = { id: "b1", kind: "invariant", system: "noDebt", title: "noDebt: owes 4", example: { tick: 50 } };
const failure = { kind: "invariant", message: "owes 9", file: null, line: null, fatal: false };
const judge = (failures, invariants = ["noDebt", "inBounds"]) =>
  judgeExample({ ok: failures.length === 0, message: "", failures }, [bug], invariants);

test("a fixed bug that is back stops a publish, and another failure in its example does not", () => {
  expect(judge([{ ...failure, system: "noDebt", tick: 70 }]).message).toMatch(/^Bug b1 is back/);
  expect(judge([{ ...failure, system: "inBounds", tick: 20 }])).toMatchObject({ ok: true, warnings: [] });
});

test("a fault that ends the example before the bug's tick does not pass for a fix", () => {
  const fault = { ...failure, kind: "fault", system: "walk", fatal: true };
  expect(judge([{ ...fault, tick: 50 }]).ok).toBe(false);
  expect(judge([{ ...fault, tick: 51 }]).ok).toBe(true);
});

test("a bug whose invariant is gone is named as untried", () => {
  expect(judge([], ["inBounds"]).warnings).toEqual([
    "Bug b1 was not tried: this code has no invariant noDebt.",
  ]);
});

test("play that parts from an example more than 10 s before its bug is no proof", async () => {
  const path = join(scratchFolder(), "example.tickreel");
  const settings = { build: await buildGame(fixtureGame("hopper")), ticks: 400, cues: [], bots: [] };
  await (await record.start(settings)).run({ seed: 1, file: path });
  const nudged = ["collect(world) {", "collect(world) {\nif (world.tick === 50) world.globals.round = 9;"];
  const runner = await check.start({ build: await buildGame(copyGame("hopper", nudged)), invariants: true });
  const warningsAt = async (bugTick) =>
    (await runner.run({ path, name: path, live: false, bugTick })).warnings;
  try {
    expect(await warningsAt(351)).toEqual([expect.stringContaining("parts from the example at tick 50")]);
    expect(await warningsAt(350)).toEqual([]);
  } finally {
    await runner.close();
  }
});
