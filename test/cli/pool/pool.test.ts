import { join } from "node:path";
import { expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { job } from "../../../cli/pool/jobs/record.ts";
import { Pool } from "../../../cli/pool/pool.ts";
import { fixtureGame, scratchFolder } from "../../support/cli.ts";

test("while this process is busy a child takes the tasks, and outlives one that fails", async () => {
  const settings = { build: await buildGame(fixtureGame("hopper")), ticks: 5, cues: [], bots: [] };
  const folder = scratchFolder();
  // Only this process gets the runner that never finishes. A child loads the real job by its name.
  const blocked = { ...job, start: async () => ({ run: () => new Promise(() => {}) }) };
  const work = async (pool) => {
    void pool.run({});
    const recorded = await pool.run({ seed: 7, file: join(folder, "a") });
    await expect(pool.run({ seed: 8, file: join(folder, "a", "b") })).rejects.toThrow(/EEXIST|ENOTDIR/);
    return [recorded, await pool.run({ seed: 9, file: join(folder, "c") })];
  };
  expect(await Pool.use(blocked, settings, work, 2)).toMatchObject([
    { seed: 7, ticks: 5 },
    { seed: 9, ticks: 5 },
  ]);
});
