import { afterAll, expect, test } from "vitest";
import { buildGame } from "../../../../cli/bundler/build-game.ts";
import { loadInNode } from "../../../../cli/sandbox/node.ts";
import { workerdSandbox } from "../../../../cli/sandbox/workerd.ts";
import { launchBrowser } from "../../../support/browser.ts";
import { fixtureGame, runCli } from "../../../support/cli.ts";
import { folderWith, gameSource } from "../../../support/game-folder.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

const TICKS = 600;
const players = ["a", "b"];
const turn = {
  toTick: TICKS,
  cues: players.map((player) => ({ tick: 1, type: "join", player, name: player, bot: true })),
  bots: { players, seed: 5 },
};

async function checksumsInChromium({ code, wasm }, script, place) {
  const page = await browser.newPage(place);
  return page.evaluate(
    ({ code, wasm, script }) => {
      const compile = (text) =>
        new WebAssembly.Module(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
      const modules = Object.fromEntries(Object.entries(wasm).map(([name, text]) => [name, compile(text)]));
      return new Function(`return ${code}`)()(modules).create(7).run(script).checksums;
    },
    { code, wasm, script },
  );
}

test.each([
  ["math, matter-js, a random sort, collation and dates", fixtureGame("everywhere")],
  ["Rapier", "games/kickoff"],
])("a game that uses %s has the same checksums in Node, workerd and Chromium", async (_, folder) => {
  const build = await buildGame(folder);
  const played = loadInNode(build).create(7).play(turn);
  expect(played).toMatchObject({ tick: TICKS, failures: [] });
  expect(new Set(played.checksums.map(({ checksum }) => checksum)).size).toBe(10);
  const script = {
    toTick: TICKS,
    cues: played.cues,
    checksumTicks: played.checksums.map(({ tick }) => tick),
  };

  const sandbox = await workerdSandbox(build);
  const inWorkerd = await (await sandbox.create(7)).run(script).finally(sandbox.close);
  expect(inWorkerd.checksums).toEqual(played.checksums);
  for (const place of [
    { locale: "de-DE", timezoneId: "Europe/Berlin" },
    { locale: "sv-SE", timezoneId: "Asia/Tokyo" },
  ]) {
    expect(await checksumsInChromium(build, script, place)).toEqual(played.checksums);
  }
});

test("left to itself, the browser of that test does sort and tell the time its own way", async () => {
  const page = await browser.newPage({ locale: "sv-SE", timezoneId: "Asia/Tokyo" });
  expect(await page.evaluate(() => ["ä".localeCompare("z"), new Date(0).getHours()])).toEqual([1, 9]);
});

test("a tie broken by localeCompare, recorded in German, replays in Swedish", async () => {
  const cwd = folderWith({
    "game.ts": gameSource('world.globals.out = ["z", "ä", "a"].sort((a, b) => a.localeCompare(b));'),
  });
  await runCli(["record", ".", "--ticks", 20, "--out", "a.tickreel"], {
    cwd,
    env: { LC_ALL: "de_DE.UTF-8" },
  });
  const replayed = await runCli(["verify", "a.tickreel", "--with", ".", "--json"], {
    cwd,
    env: { LC_ALL: "sv_SE.UTF-8" },
  });
  expect(replayed.json).toMatchObject({ ok: true });
});
