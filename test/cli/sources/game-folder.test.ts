import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findFolder } from "../../../cli/sources/game-folder.ts";
import { fixtureGame, scratchFolder } from "../../support/cli.ts";

test("finds a game by its name, and asks when there are none or several", async () => {
  const root = scratchFolder();
  const find = () => findFolder({ hash: "unseen", description: { name: "hopper" } }, [root]);
  const place = (game, path) => cpSync(fixtureGame(game), join(root, path), { recursive: true });
  place("market", "games/hopper");
  place("hopper", "node_modules/hopper");
  await expect(find()).rejects.toThrow("name it with --with");
  place("hopper", "games/one");
  expect(await find()).toBe(join(root, "games", "one"));
  place("hopper", "games/two");
  await expect(find()).rejects.toThrow("several folders");
});
