import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../../cli/package-root.ts";
import { runCli, scratchFolder } from "../../support/cli.ts";
import { runVitest } from "../../support/game-copy.ts";
import { samplesOf } from "../../support/manual.ts";

test("the starter is named after its folder, and its bots finish a round without a failure", async () => {
  const cwd = scratchFolder();
  const made = await runCli(["init", "Café Rush!"], { cwd });
  expect(made.stdout).toContain("npx tickreel dev 'Café Rush!'");

  const recorded = await runCli(
    ["record", "Café Rush!", "--bots", 2, "--ticks", 900, "--out", "a.tickreel"],
    { cwd },
  );
  expect(recorded.code).toBe(0);
  const log = await runCli(["log", "a.tickreel", "--kind", "won", "--json"], { cwd });
  expect(log.json.entries[0]).toMatchObject({ facts: '{"round":1}' });

  const read = (name) => readFileSync(join(cwd, "Café Rush!", name), "utf8");
  expect(read("game.ts")).toContain('name: "cafe-rush"');
  expect(JSON.parse(read(".mcp.json"))).toEqual(JSON.parse(samplesOf("docs/agents.md", "json")[0]));
  const link = JSON.parse(read("package.json")).devDependencies.tickreel.replace("file:", "");
  expect(resolve(cwd, "Café Rush!", link)).toBe(PACKAGE_ROOT);
});

test("the starter's test is found inside a project that has tests of its own", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "vitest.config.ts"), 'export default { test: { include: ["elsewhere/**"] } };');
  await runCli(["init", "inner"], { cwd });
  expect(runVitest(join(cwd, "inner"))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("1 passed"),
  });
});

test("a folder whose name has no Latin letters still makes a valid game", async () => {
  expect((await runCli(["init", "游戏", "--json"])).json.game).toBe("my-game");
});

test("a folder that holds something is left as it is", async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "mine"));
  writeFileSync(join(cwd, "mine", "game.ts"), "precious");
  const run = await runCli(["init", "mine"], { cwd });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("mine is not empty") });
  expect(readFileSync(join(cwd, "mine", "game.ts"), "utf8")).toBe("precious");
});
