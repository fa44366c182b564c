import { readFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { input, join } from "../support/engine.ts";
import { copyGame, editGame, lineOf } from "../support/game-copy.ts";
import { button, record, upload, viewOf, visit, visitAsOwner } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

const VIEW = `import { defineView } from "tickreel/view";

export default defineView((element, { send }) => {
  const types = { o: "order", f: "feast", c: "collect" };
  element.addEventListener("keydown", ({ key }) => key in types && send({ type: types[key] }));
  return {
    draw(world) {
      element.textContent = world.all("trader").map(({ gold }) => gold + " gold").join();
    },
  };
});
`;
const PAYMENT = "me.gold -= SWORD;";
const MARKUP = "// <b>bold</b>";

function market(...edits) {
  const folder = copyGame("market", ["const FEAST = 6;", `const FEAST = 6; ${MARKUP}`], ...edits);
  writeFileSync(joinPath(folder, "view.ts"), VIEW);
  return folder;
}

const platform = await startTestPlatform({ access: "deployed" });
const game = market();
const payment = lineOf(game, PAYMENT);
const build = await platform.publish(game);
// Ann walks a step at each of ticks 2 to 700, and works at tick 50.
const walks = Array.from({ length: 699 }, (_, index) => input(index + 2, "ann", { type: "walk", dx: 1 }));
const cues = [join(1, "ann"), ...walks, input(50, "ann", { type: "work" })].sort((a, b) => a.tick - b.tick);
await upload(platform, "market", (await record(build, { session: "walk", ticks: 720, cues })).segments);

const region = (page, name: string) => page.getByRole("region", { name, exact: true });
const tab = (page, name: string) => page.getByRole("tab", { name }).click();
const tickOf = async (page) => Number(await page.getByRole("slider", { name: "Timeline" }).inputValue());
const litLine = (page) => page.locator(".listing [aria-current=true] code").first().textContent();
const rowsOf = (page, name: string) => page.getByRole("list", { name }).getByRole("button").allTextContents();
const pictureOf = (page, name: string | RegExp) => page.getByRole("region", { name }).frameLocator("iframe");

async function print(page, expression: string) {
  await page.getByLabel("Expression").fill(expression);
  await page.keyboard.press("Enter");
}

test("a report's flag leads to the guilty line, a probe's value, and the fix beside the recording", {
  timeout: 180_000,
}, async () => {
  const player = await visit(platform, "/play/market");
  await viewOf(player).getByText("10 gold").waitFor();
  for (const key of "ofc") await player.keyboard.press(key);
  await viewOf(player).getByText("-4 gold").waitFor();
  await button(player, "Report this moment").click();
  await player.getByLabel("What happened").fill("I am in debt");
  await player.keyboard.press("Enter");
  await player.getByText("Thank you").waitFor();
  await platform.client.json("POST", "/games/market/stop");
  await player.close();

  const page = await visitAsOwner(platform, "/");
  const flag = page.getByRole("link", { name: "I am in debt" });
  await page.getByText("1 more").click();
  // The invariant breaks at the tick of the payment.
  const { flags } = await platform.client.json("GET", "/sessions/last");
  const { tick } = flags.find(({ kind }) => kind === "invariant");
  await flag.click();
  await viewOf(page).getByText("-4 gold").waitFor();

  await button(page, "Why trader 1 · gold").click();
  await region(page, "Why").getByText("from 4 to -4").waitFor();
  expect(await region(page, "Why").innerText()).toContain(`At tick ${tick}, onInput (game.ts:${payment})`);
  expect((await litLine(page)).trim()).toBe(PAYMENT);
  await button(page, "Earlier write").click();
  await region(page, "Why").getByText("from 10 to 4").waitFor();
  expect(await litLine(page)).toContain("me.gold -= FEAST");
  await button(page, "Later write").click();
  await expect.poll(() => tickOf(page)).toBe(tick);

  await page.getByText(PAYMENT).click();
  await print(page, "{ gold: me.gold, price: SWORD }");
  await page.getByText(/Run unchanged: \d+ checksums? matched/).waitFor();
  expect(await rowsOf(page, "Values")).toEqual([`tick ${tick} {gold: 4, price: 8}`]);

  await tab(page, "Compare");
  await page.getByLabel("Compare with").selectOption("The current build");
  await page.getByText("That is the build which recorded this session").waitFor();
  const fixed = await platform.publish(market(["&& me.ordered)", "&& me.ordered && me.gold >= SWORD)"]));
  const name = `Build ${fixed.info.hash.slice(0, 8)}`;
  await pictureOf(page, name).getByText("4 gold", { exact: true }).waitFor();
  await pictureOf(page, "Recorded").getByText("-4 gold").waitFor();
  expect(await region(page, "First difference").innerText()).toContain(
    `At tick ${tick}, in onInput (game.ts:${payment}), gold of trader 1 is -4 as recorded, but 4 on`,
  );
  expect(await region(page, "First failure").innerText()).toMatch(/noDebt.*\s+Build \w+: Nothing fails/);
  expect(await page.getByRole("table").locator("tbody tr").allInnerTexts()).toEqual([
    "trader 1 · gold\t-4\t4",
    "trader 1 · ordered\tfalse\ttrue",
    "trader 1 · swords\t1\t0",
  ]);

  // The address brings it back, with the fields lit in the inspector.
  await tab(page, "Entities");
  await page.waitForURL(/tool=entities/);
  await page.reload();
  await expect.poll(() => page.locator("dd mark").allInnerTexts()).toEqual(["4", "true", "0"]);
  await button(page, "Step back").click();
  await expect.poll(() => page.locator("mark").count()).toBe(0);
  await page
    .locator(".marks")
    .getByRole("button", { name: `at tick ${tick}` })
    .first()
    .click();
  await page.locator(".deck").getByText(`First difference at tick ${tick}`).waitFor();
  await button(page, "Close this picture").click();
  await expect.poll(() => page.locator(".stage").count()).toBe(1);
  expect(await page.locator("mark").count()).toBe(0);
});

test("why steps back through more writes than it first lists, to the spawn", async () => {
  const page = await visitAsOwner(platform, "/play/market?replay=walk&tick=720");
  await button(page, "Why trader 1 · pos").click();
  await page.getByText("At tick 700, onInput").waitFor();
  for (const [count, last] of [
    ["200+ writes", "tick 501 [500, 0]"],
    ["700 writes", "tick 1 [0, 0]"],
  ]) {
    await button(page, count).waitFor();
    if ((await button(page, count).getAttribute("aria-expanded")) === "false")
      await button(page, count).click();
    await page.locator(".why[aria-busy=true]").waitFor({ state: "detached" });
    await page.locator(".tick-list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await page.getByRole("button", { name: last }).click();
  }
  await page.getByText("spawned trader 1 with pos = [0,0]").waitFor();
  expect(await litLine(page)).toContain("world.spawn");
  await expect.poll(() => tickOf(page)).toBe(1);
  expect(await page.locator(".listing").innerText()).toContain(MARKUP);
});

test("a probe is in the link, says where it is wrong and when it changed the run, and can be stopped", async () => {
  const probe = `game.ts:${lineOf(game, '=== "walk"')}`;
  const query = new URLSearchParams({
    replay: "walk",
    tick: "400",
    tool: "source",
    probe,
    print: "me.pos.x",
  });
  const page = await visitAsOwner(platform, `/play/market?${query}`);
  await page.getByText("700 values").waitFor();
  await expect.poll(() => page.locator(".probe [aria-current=true]").textContent()).toBe("tick 400 398");
  await page.getByRole("button", { name: "tick 401 399" }).click();
  await expect.poll(() => tickOf(page)).toBe(401);

  await print(page, "1 + mee.gold");
  await page.getByRole("alert").getByText("At column 5 of the expression: mee is not defined").waitFor();
  await print(page, "me.gold++");
  await page.getByText("Not the recorded run").waitFor();
  await page.getByText("The probe changed the run").waitFor();
  await print(page, "(() => { for (;;); })()");
  await button(page, "Stop").click();
  await print(page, "input.type");
  await page.getByText("Run unchanged").waitFor();
  await button(page, "Checksums match").waitFor();
  // The viewer's own two sandboxes are all that is left.
  expect(await page.locator("html > iframe").count()).toBe(2);
});

test("a comparison names the fields that it left out, follows a rename, and says where the other build ended", async () => {
  const changed = market(["trader: {", "trader: { hat: field.int(),"]);
  const source = readFileSync(joinPath(changed, "game.ts"), "utf8").replaceAll("me.swords", "me.blades");
  writeFileSync(joinPath(changed, "game.ts"), source);
  editGame(changed, ["swords: field.int()", 'blades: field.int(0, { was: "swords" })']);
  await platform.publish(changed);
  const page = await visitAsOwner(platform, "/play/market?replay=walk&tick=600&tool=compare&with=current");
  await page.getByText("None. Ticks 0 to 720").waitFor();
  await page.getByText("Left out of the comparison: trader.hat (added).").waitFor();
  await page.getByText("No field differs").waitFor();
  await page.getByLabel("Point of view").selectOption("ann");
  await button(page, "4×").click();
  await button(page, "Play").click();
  await page.getByRole("heading", { name: "At tick 720, as sent to this player" }).waitFor();
  await page.getByText("No field differs").waitFor();

  await platform.publish(
    market(["if (!me) return;", "if (!me) return; if (world.tick === 300) world.end();"]),
  );
  await page.getByText("On this build, play runs from tick 0 to 300").waitFor();
  await button(page, "Go to tick 300").click();
  await page.getByText("No such tick").waitFor({ state: "detached" });
});

test("a comparison does not pass off a failure across a gap as fixed", async () => {
  const debt = ["order", "feast", "collect"].map((type, at) => input(at + 2, "ann", { type }));
  const played = await record(build, { session: "holed", ticks: 320, cues: [cues[0], ...debt] });
  expect(played.segments[0].failures).toMatchObject([{ tick: 4 }]);
  await upload(platform, "market", played.segments.toSpliced(1, 1));
  await platform.publish(market(["const SWORD = 8", "const SWORD = 9"]));
  const page = await visitAsOwner(platform, "/play/market?replay=holed&tick=310&tool=compare&with=current");
  await page.getByText("only ticks 300 to 320 are played").waitFor();
  expect(await page.locator(".compare").innerText()).not.toContain("At tick 4");
});

test("with no source, as for a link's holder or an older build, the viewer says so and still tells why", async () => {
  const { replayUrl } = await platform.client.json("POST", "/sessions/walk/link");
  const { pathname, search, hash } = new URL(replayUrl);
  const guest = await visit(platform, `${pathname}${search}&tick=60${hash}`);
  await button(guest, "Why trader 1 · gold").click();
  await guest.getByText("from 10 to 12").waitFor();
  await guest.getByText("only the game's owner gets it").waitFor();

  const frozen = joinPath(PACKAGE_ROOT, "test/fixtures/frozen/0.1.0/sumo.tickreel");
  expect(await platform.cli(["import", frozen])).toMatchObject({ code: 0 });
  const page = await visitAsOwner(platform, "/play/sumo?replay=last&tick=100");
  await page
    .getByRole("button", { name: /^Why \w+ \d+ · pos$/ })
    .first()
    .click();
  await region(page, "Why")
    .getByText(/At tick \d+, .*\(game\.ts:\d+\)/)
    .waitFor();
  await page.getByText("has no source, since an older Tickreel made it").waitFor();
});
