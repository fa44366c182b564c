import { expect, test } from "vitest";
import { hopperProject, isServing, startDev } from "../../support/dev.ts";
import { connectPlayer } from "../../support/player.ts";

test("a game that freezes the runtime gets an explanation, a new runtime and a flagged session", {
  timeout: 120_000,
}, async () => {
  const { cwd, edit } = hopperProject();
  // A build can stop its own loops, but not one inside the regular expression engine.
  edit("hopper.jumps += 1", 'hopper.jumps += Number(/^(a+)+\\1b$/.test("a".repeat(64)))');
  const dev = await startDev(["game"], { cwd });
  const ann = await connectPlayer(dev.url, "hopper", "first");
  ann.input({ type: "jump" });

  await expect.poll(() => dev.stderr, { timeout: 60_000 }).toContain("endless loop");
  await expect.poll(() => isServing(dev.url)).toBe(true);
  await connectPlayer(dev.url, "hopper", "first", { resume: ann.welcome.resume });
  await expect
    .poll(async () => (await fetch(`${dev.url}/sessions/${ann.welcome.session}`)).json())
    .toMatchObject({ flagged: true, flags: [{ message: expect.stringContaining("hung") }] });
  await dev.stop();
  expect(dev.code).toBe(0);
});
