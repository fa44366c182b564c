import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, preview } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { runCli, scratchFolder } from "../support/cli.ts";
import { samplesOf, wordsOf } from "../support/manual.ts";
import { newPage } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

const PAGE = "docs/tutorial.md";
const commands = samplesOf(PAGE, "sh").flatMap((sample) => sample.trim().split("\n").map(wordsOf));
const argsOf = (name) =>
  commands.find(([, tool, command]) => tool === "tickreel" && command === name).slice(2);

/** Makes the change of a diff in the one place that it fits. */
function applyDiff(folder, diff) {
  const without = (sign) => diff.replace(new RegExp(`^[${sign}].*\n`, "gm"), "").replace(/^./gm, "");
  const [before, after] = [without("+"), without("-")];
  const texts = ["game.ts", "view.ts"].map((name) => [name, readFileSync(join(folder, name), "utf8")]);
  const places = texts.flatMap((file) => Array(file[1].split(before).length - 1).fill(file));
  expect(places, diff).toHaveLength(1);
  const [[name, text]] = places;
  writeFileSync(join(folder, name), text.replace(before, after));
}

test("the tutorial leads from init to a win on the board of one's own page", {
  timeout: 120_000,
}, async () => {
  const parent = scratchFolder();
  expect(await runCli(argsOf("init"), { cwd: parent })).toMatchObject({ code: 0 });
  const cwd = join(parent, "coin-rush");
  for (const diff of samplesOf(PAGE, "diff")) applyDiff(cwd, diff);
  writeFileSync(join(cwd, "index.html"), samplesOf(PAGE, "html")[0]);
  writeFileSync(join(cwd, "site.ts"), samplesOf(PAGE, "ts")[0]);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(PACKAGE_ROOT, join(cwd, "node_modules", "tickreel"));
  expect(await runCli(argsOf("record"), { cwd })).toMatchObject({ code: 0 });

  const platform = await startTestPlatform({ access: "deployed" });
  expect(await platform.cli(argsOf("publish"), { cwd })).toMatchObject({ code: 0 });
  writeFileSync(join(cwd, ".env"), `VITE_TICKREEL_URL=${platform.url}`);
  const config = { root: cwd, logLevel: "error", preview: { host: "localhost", port: 0 } } as const;
  await build(config);
  const site = await preview(config);
  onTestFinished(() => site.close());

  const page = await newPage();
  page.on("dialog", (prompt) => prompt.accept("Ann"));
  await page.goto(site.resolvedUrls.local[0]);
  await page.frameLocator("#stage iframe").locator("canvas").click();
  await page.keyboard.press("Space");
  const [{ room }] = (await platform.client.json("GET", "/games/coin-rush/rooms")).rooms;
  const control = (json) => platform.client.json("POST", `/games/coin-rush/rooms/${room}/control`, { json });
  const { players } = await control({ action: "tune", name: "coinsToWin", value: 0 });
  await control({ action: "tune", name: "coinsToWin", value: 10 });
  const dashes = async () => JSON.parse((await platform.cli([...argsOf("sql"), "--json"])).stdout).rows;
  await expect.poll(dashes, { timeout: 60_000 }).toEqual([{ player: players[0].id, dashes: 1 }]);

  await expect
    .poll(() => platform.client.json("GET", "/games/coin-rush/leaderboard?by=wins"))
    .toMatchObject({ players: [{ name: "Ann" }] });
  await page.reload();
  await page.getByText(/^Ann: [1-9]/).waitFor();
});
