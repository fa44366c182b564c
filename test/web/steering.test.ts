import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { fixtureGame, scratchFolder } from "../support/cli.ts";
import { query } from "../support/duckdb.ts";
import { button, drawn, viewOf, visit, visitAsOwner } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

const platform = await startTestPlatform();
await platform.publish("showcase");

const statusOf = (room: string) => platform.client.json("GET", `/games/showcase/rooms/${room}`);
const toggle = (page, name: string) => page.getByRole("switch", { name });
const reads = (page, name: string, on: boolean) => page.getByRole("switch", { name, checked: on }).waitFor();

test("the owner pauses, steps, tunes, speeds up, adds a bot and restarts", async () => {
  const page = await visitAsOwner(platform, "/play/showcase?room=steered");
  await drawn(page);
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  const { session, tick } = await statusOf("steered");
  await expect.poll(async () => (await drawn(page)).tick).toBe(tick);
  const [{ x }] = (await drawn(page)).walkers;

  await page.getByLabel("stride").fill("10");
  await Promise.all([page.waitForResponse(/control/), page.keyboard.press("Enter")]);
  await page.getByText("The game gets the new stride at its next tick").waitFor();
  // These are the game's now, and would otherwise have made it 12.
  for (const key of ["ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  expect(await page.getByLabel("stride", { exact: true }).inputValue()).toBe("10");
  await button(page, "Step one tick").click({ clickCount: 3 });
  await expect.poll(() => drawn(page)).toMatchObject({ tick: tick + 3, walkers: [{ x: x + 30 }] });
  expect(await page.getByRole("timer").innerText()).toContain(`tick ${tick + 3}`);
  await button(page, "Reset stride to 1").waitFor();

  await button(page, "2×").click();
  await button(page, "Resume").click();
  await button(page, "Add a bot").click();
  await expect
    .poll(() => statusOf("steered"))
    .toMatchObject({ speed: 2, paused: false, players: [{ bot: false }, { bot: true }] });
  await button(page, "Remove").click();
  await expect.poll(async () => (await statusOf("steered")).players).toHaveLength(1);
  // The keys are the game's again after a click on a control.
  await button(page, "Panel").click();
  await page.keyboard.press("t");
  await page
    .getByRole("alert")
    .getByText(/onInput failed at tick \d+ \(game\.ts:\d+\): .*tripped/)
    .waitFor();

  await button(page, "Panel").click();
  await page.getByRole("tab", { name: "Log" }).click();
  await page.getByLabel("Kind").selectOption("step");
  await button(page, "Restart").click();
  await expect.poll(async () => (await statusOf("steered")).session).not.toBe(session);
  await page.locator(".log li").getByText("start", { exact: true }).waitFor();
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("autoplay drives the seat until any key or touch takes over, which also drops an arm", async () => {
  const page = await visitAsOwner(platform, "/play/showcase?room=driven");
  await drawn(page);
  await toggle(page, "Autoplay").click();
  await page.getByText("Last switched by the owner").waitFor();
  await expect.poll(async () => (await drawn(page)).walkers[0].steps).toBeGreaterThan(1);
  await toggle(page, "Arm for the next start").click();
  await reads(page, "Arm for the next start", true);
  // The view makes no input of this key.
  await page.keyboard.press("q");
  await page.getByText("Last switched by you").waitFor();
  await reads(page, "Autoplay", false);
  await reads(page, "Arm for the next start", false);

  await toggle(page, "Arm for the next start").click();
  await reads(page, "Arm for the next start", true);
  await button(page, "Restart").click();
  await reads(page, "Autoplay", true);
  await viewOf(page).locator("#world").click();
  await reads(page, "Autoplay", false);

  await toggle(page, "brokenBot").click();
  await toggle(page, "Autoplay").click();
  await page
    .getByRole("alert")
    .getByText(/bot failed at tick \d+.*the bot is broken/)
    .waitFor();
});

test("after a takeover by a key that steers nothing, sumo's wrestler lets go of the bot's direction", async () => {
  await platform.publish(join(PACKAGE_ROOT, "games", "sumo"));
  const page = await visitAsOwner(platform, "/play/sumo?room=ring");
  await viewOf(page).locator("canvas").waitFor();
  await toggle(page, "Autoplay").click();
  await reads(page, "Autoplay", true);
  await page.keyboard.press("q");
  await reads(page, "Autoplay", false);
  const { session } = await platform.client.json("GET", "/games/sumo/rooms/ring");
  const pressed = async () => {
    const inputs = await platform.client.bytes(`/sessions/${session}/inputs.parquet`);
    return query("SELECT type, x, y FROM inputs WHERE NOT bot", { inputs });
  };
  await expect.poll(pressed).toEqual([{ type: "steer", x: 0, y: 0 }]);
});

test("a player has no controls until the token is entered, a wrong one is refused, and the view hears none of it", async () => {
  const page = await visit(platform, "/play/showcase?room=locked");
  await drawn(page);
  expect(await button(page, "Pause").count()).toBe(0);
  const heard = await viewOf(page)
    .locator("body")
    .evaluateHandle(() => {
      const keys = [];
      for (const type of ["keydown", "keyup"]) addEventListener(type, ({ key }) => keys.push(key));
      return keys;
    });
  await button(page, "Panel").click();
  await button(page, "Unlock").click();
  await page.getByLabel("Token", { exact: true }).pressSequentially("zzz\n");
  await page.getByText("That is not this platform’s token").waitFor();
  await page.getByLabel("Token", { exact: true }).fill(`TICKREEL_TOKEN="${platform.token}"`);
  await page.keyboard.press("Enter");
  await button(page, "Pause").click();
  await page.getByText("Paused").waitFor();
  await page.keyboard.press("q");
  await expect.poll(() => heard.jsonValue()).toContain("q");
  expect(await heard.jsonValue()).not.toContain("z");
});

test("a reload swaps the view under the player, and keeps their world", async () => {
  const folder = scratchFolder();
  cpSync(fixtureGame("showcase"), folder, { recursive: true });
  await platform.publish(folder, "edited");
  const page = await visit(platform, "/play/edited");
  await drawn(page);
  await page.keyboard.press("s");
  await expect.poll(async () => (await drawn(page)).walkers[0].steps).toBe(1);

  const view = join(folder, "view.ts");
  writeFileSync(view, readFileSync(view, "utf8").replace('alt="coin"', 'alt="new coin"'));
  await platform.publish(folder, "edited");
  await platform.client.json("POST", "/games/edited/reload");
  await viewOf(page).getByAltText("new coin").waitFor();
  await drawn(page);
  await page.keyboard.press("s");
  await expect.poll(async () => (await drawn(page)).walkers[0].steps).toBe(2);
});
