import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { fixtureGame } from "../support/cli.ts";
import { copyGame, editGame, lineOf, runVitest } from "../support/game-copy.ts";
import { button, viewOf, visit, visitAsOwner } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

const VIEW = `import { defineView } from "tickreel/view";

export default defineView((element, { send }) => {
  const types = { o: "order", f: "feast", c: "collect", w: "work" };
  element.addEventListener("keydown", ({ key }) => key in types && send({ type: types[key] }));
  return {
    draw(world) {
      const [trader] = world.all("trader");
      element.textContent = trader ? trader.gold + " gold" : "";
      if (trader?.gold === -2) throw new Error("the view is broken by <b>debt</b>");
    },
  };
});
`;
const REPORT = "I have <i>less than no</i> gold";
const MARKET = readFileSync(join(fixtureGame("market"), "game.ts"), "utf8");
const [INVARIANTS] = / {2}invariants: \{.*?\n {2}\},\n/s.exec(MARKET);
const FIX = ["&& me.ordered)", "&& me.ordered && me.gold >= SWORD)"];

/** A server that refuses the first call, and keeps the bodies of the others. */
async function startWebhook() {
  const heard = [];
  let calls = 0;
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (calls++ > 0) heard.push(body);
    response.writeHead(calls > 1 ? 204 : 503).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { heard, url: `http://127.0.0.1:${server.address().port}/hook` };
}

test("a player's report becomes an invariant, a test and a proven fix, and a bad publish brings it back", {
  timeout: 300_000,
}, async () => {
  const game = copyGame("market", [INVARIANTS, "  // invariants\n"]);
  const cwd = dirname(game);
  writeFileSync(join(game, "view.ts"), VIEW);
  const platform = await startTestPlatform();
  const tickreel = (command) => platform.cli(command.split(" "), { cwd });
  const bugs = async () => {
    const { bugs } = await platform.client.json("GET", "/games/market/bugs?wait=25");
    return Object.fromEntries(bugs.map((bug) => [bug.kind, bug]));
  };
  const first = await platform.publish(game);

  const player = await visit(platform, "/play/market");
  await viewOf(player).getByText("10 gold").waitFor();
  for (const key of "ofc") await player.keyboard.press(key);
  await viewOf(player).getByText("-4 gold").waitFor();
  await button(player, "Report this moment").click();
  await player.getByLabel("What happened").fill(REPORT);
  await player.keyboard.press("Enter");
  await player.getByText("Thank you").waitFor();
  await player.keyboard.press("w");
  await player.getByText("The game’s view failed").waitFor();
  await expect
    .poll(async () => (await platform.client.json("GET", "/sessions/last/log?kind=view-error")).entries)
    .toHaveLength(1);
  await platform.client.json("POST", "/games/market/stop");
  await player.close();

  await expect.poll(async () => Object.keys(await bugs()).sort()).toEqual(["report", "view-error"]);
  const { report, "view-error": viewError } = await bugs();
  expect(report).toMatchObject({ title: REPORT, status: "open", sessions: 1, firstBuild: first.info.hash });
  expect(viewError).toMatchObject({ status: "open", file: "view.ts", line: 10 });
  const { session } = report.example;
  expect((await platform.client.json("GET", `/sessions/${session}`)).flags).toContainEqual({
    tick: viewError.example.tick,
    kind: "view-error",
    message: "Error: the view is broken by <b>debt</b> (view.ts:10)",
    player: expect.any(String),
  });

  // What the player saw is stated as an invariant, on code that has gained a field meanwhile.
  editGame(game, ["  // invariants\n", INVARIANTS], ["trader: {", "trader: { hat: field.int(),"]);
  const { json: shrunk } = await tickreel(`shrink ${session} --with market --out small.tickreel --json`);
  expect(shrunk).toMatchObject({ inputs: 3, failure: { system: "noDebt" } });
  const { tick } = shrunk.failure;
  await tickreel(
    `extract ${session} --from 0 --to ${tick} --with market --out debt.tickreel --test debt.test.ts`,
  );
  expect(runVitest(cwd)).toMatchObject({ status: 1, stderr: expect.stringContaining("noDebt") });
  const title = "noDebt: trader 1 has -4 gold";
  const place = `game.ts:${lineOf(game, "noDebt(")}`;
  expect((await tickreel("publish market")).stdout).toContain(`  open       invariant ${title} (${place})`);
  const { invariant } = await bugs();
  expect(await bugs()).toMatchObject({
    invariant: { title, status: "open", sessions: 1, example: { session, tick } },
    report: { status: "open", cause: invariant.id },
    "view-error": { status: "unproven" },
  });

  editGame(game, FIX);
  expect(runVitest(cwd)).toMatchObject({ status: 0 });
  const { stdout } = await tickreel("publish market");
  expect(stdout).toContain(`  fixed      invariant ${title}`);
  expect(stdout).toContain(`  fixed      report "${REPORT}"`);
  expect(await tickreel("check market --bugs")).toMatchObject({ code: 0 });

  const owner = await visitAsOwner(platform, "/");
  await owner.getByRole("link", { name: "Bugs" }).click();
  const row = owner.locator(`[data-bug="${report.id}"]`);
  await row.getByText(REPORT).waitFor();
  expect(await row.locator(".badge").innerText()).toBe("fixed");
  expect(await owner.locator("main :is(i, b)").count()).toBe(0);

  const webhook = await startWebhook();
  await tickreel(`webhook market ${webhook.url}`);
  editGame(game, [FIX[1], "&& me.ordered && me.gold > 0)"]);
  expect(await tickreel("check market --bugs")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`Bug ${invariant.id} is back`),
  });
  expect((await tickreel("publish market")).stdout).toContain(`  regressed  invariant ${title}`);
  await expect
    .poll(() => webhook.heard)
    .toMatchObject([{ event: "regressed", game: "market", bug: { id: invariant.id, status: "regressed" } }]);
  expect((await tickreel("bugs --game market --json")).json.bugs).toMatchObject([
    { kind: "invariant", status: "regressed" },
    { kind: "report", status: "regressed" },
    { kind: "view-error", status: "unproven" },
  ]);

  await row.getByText("regressed").waitFor();
  await owner.locator(`[data-bug="${invariant.id}"]`).getByRole("link", { name: "Watch" }).click();
  await viewOf(owner).getByText("-4 gold").waitFor();
  expect(new URL(owner.url()).searchParams.get("tick")).toBe(String(tick));
});
