import { expect, test } from "vitest";
import { openRecording } from "../../room/recording/file.ts";
import { readTakes } from "../../room/replay/takes.ts";
import { button, drawn, viewOf, visit, visitAsOwner } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";
import { connectPlayer } from "../support/player.ts";

const platform = await startTestPlatform({ lag: { lag: 150, jitter: 15 } });
await platform.publish("stray");

const paneOf = (page, name) => page.getByRole("region", { name });
const textIn = (pane) => pane.frameLocator("iframe").locator("#world").innerText();

test("an input shows the very screen that it was sent from, verified, beside the room's at the tick that played it", async () => {
  const other = await connectPlayer(platform.url, "stray", "duel", { name: "bob" });
  const { session } = other.welcome;
  await other.until(({ tick }) => tick > 2);
  const live = await visit(platform, "/play/stray?room=duel");
  const reaches = (tick) => expect.poll(async () => (await drawn(live)).tick).toBeGreaterThan(tick);
  await reaches((await drawn(live)).tick + 10);
  await viewOf(live).locator("#world").click();
  await live.keyboard.press("7");
  const aimed = await viewOf(live).locator("#aimed:not(:empty)").innerText();
  await expect
    .poll(
      async () => {
        const file = await (await platform.fetch(`/sessions/${session}/recording`)).arrayBuffer();
        const { stream } = await openRecording(new Uint8Array(file));
        return stream.index.at(-1).endTick > JSON.parse(aimed).tick + 60 && (await readTakes(stream)).length;
      },
      { interval: 1000 },
    )
    .toBe(1);
  await live.close();
  other.close();

  const page = await visitAsOwner(platform, `/play/stray?replay=${session}&tick=1`);
  await page.getByRole("tab", { name: "Seen" }).click();
  const [room, seen] = [paneOf(page, "The room had"), paneOf(page, / saw$/)];
  await seen.getByRole("heading", { name: "No picture" }).waitFor();

  await page.getByRole("button", { name: "walk speed: 7" }).click();
  await seen.getByText("Verified", { exact: true }).waitFor();
  await expect.poll(() => textIn(seen)).toBe(aimed);
  await expect.poll(async () => JSON.parse(await textIn(room)).walkers[1]?.speed).toBe(7);
  expect(JSON.parse(aimed).walkers[1].speed).toBe(1);

  await expect.poll(() => page.url()).toContain("input=0");
  await page.reload();
  await expect.poll(() => textIn(seen)).toBe(aimed);

  await page.getByRole("tab", { name: "Log" }).click();
  await button(page, "Step forward").click();
  await expect.poll(() => textIn(seen)).not.toBe(aimed);
  await button(page, "Close this picture").click();
  await expect.poll(() => page.locator(".stage iframe").count()).toBe(1);
});
