import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { folderWith } from "../support/game-folder.ts";
import { viewOf, visit } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

const firstSample = (page: string) =>
  /```ts\n(.*?)```/s.exec(readFileSync(join(PACKAGE_ROOT, "docs", page), "utf8"))[1];

test("the manual's view draws the manual's game, and a touch moves the player", async () => {
  const platform = await startTestPlatform();
  await platform.publish(
    folderWith({ "game.ts": firstSample("writing-a-game.md"), "view.ts": firstSample("views.md") }),
  );
  const page = await visit(platform, "/play/hopper");
  const canvas = viewOf(page).locator("canvas");
  const middle = () =>
    canvas.evaluate((it) => [...it.getContext("2d").getImageData(it.width / 2, it.height / 2, 1, 1).data]);
  const tomato = [255, 99, 71, 255];
  await expect.poll(middle).toEqual(tomato);
  await canvas.hover({ position: { x: 10, y: 100 } });
  await page.mouse.down();
  await expect.poll(middle).toEqual([0, 0, 0, 0]);
});
