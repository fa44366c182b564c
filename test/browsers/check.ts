/*
 * Records every example game in Node, replays it in the viewer in Firefox and in WebKit, and compares the checksums.
 * It needs Debian's firefox-esr, webkit2gtk-driver, xvfb and xauth: npm run check:browsers [-- firefox|webkit]
 */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startHost } from "../../bench/host.ts";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { loadOwnGame } from "../../cli/sources/own-game.ts";
import { join as joins } from "../support/engine.ts";
import { ingestAll, storeSession } from "../support/stored-session.ts";
import { ENGINES, type Tab } from "./engines.ts";

const SECONDS = 60;
const TIMEOUT_MS = 120_000;
const BOTS = ["ann", "bo", "cy", "di"];
const FOLDERS = [
  ...readdirSync(join(PACKAGE_ROOT, "games")).map((name) => `games/${name}`),
  "examples/market",
  // It calls all that engines are known to compute differently.
  "test/fixtures/games/everywhere",
];
/** WebKit makes "C" the page's language, which `Intl` refuses. The zone is far from the recording's. */
const PLACE = { LANG: "C", LC_ALL: "C", TZ: "Asia/Kathmandu" };

/** A replay, and what its page must come to say. */
interface Case {
  name: string;
  path: string;
  expected: string[];
}

async function record(client, folder): Promise<Case[]> {
  const game = await loadOwnGame(join(PACKAGE_ROOT, folder));
  const { name, tickRate, maxPlayers } = game.build.info.description;
  const bots = BOTS.slice(0, maxPlayers);
  const cues = bots.map((bot) => joins(1, bot));
  const { segments } = await storeSession(client, game, {
    session: name,
    ticks: SECONDS * tickRate,
    cues,
    bots,
  });
  const { tick, checksum } = segments.at(-1).checksums.at(-1);
  const path = `/play/${name}?replay=${name}`;
  const played = {
    name: `${name}, to checksum ${checksum} at tick ${tick}`,
    path: `${path}&tick=${tick}`,
    expected: ["Checksums match", `Checksum ${checksum}, as recorded`],
  };
  // Its physics lives outside the keyframes, so it can be played straight through, but a seek parts from it.
  if (name === "everywhere") return [{ ...played, path: `${path}&tick=0`, expected: ["Checksums match"] }];
  if (name !== "sumo") return [played];

  // A browser that compared nothing would pass every other case.
  const forged = structuredClone(segments);
  const changed = forged[1].checksums[0];
  changed.checksum = checksum;
  await ingestAll(client, name, forged, { session: `${name}-forged` });
  const expected = [`Diverges at tick ${changed.tick}`];
  return [
    played,
    { name: `${name} with a forged checksum, which must diverge`, path: `${path}-forged`, expected },
  ];
}

async function expectPage(tab: Tab, url: string, expected: string[]): Promise<void> {
  await tab.goto(url);
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    const text = await tab.text();
    if (expected.every((words) => text.includes(words))) return;
    assert(Date.now() < deadline, `${url} should say ${expected.join(" and ")}, but says:\n${text}`);
    await sleep(500);
  }
}

const engines = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ENGINES);
for (const name of engines) assert(name in ENGINES, `expected firefox or webkit, not ${name}`);

const host = await startHost();
try {
  const cases: Case[] = [];
  for (const folder of FOLDERS) cases.push(...(await record(host.client, folder)));
  for (const engine of engines) {
    const tab = await ENGINES[engine]({ ...process.env, ...PLACE });
    try {
      console.log(`${tab.version}:`);
      for (const { name, path, expected } of cases) {
        await expectPage(tab, host.url + path, expected);
        console.log(`  ${name}`);
      }
    } finally {
      await tab.close();
    }
  }
  console.log("Every replay is what Node played.");
} finally {
  await host.close();
}
