import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startCli } from "../../support/cli.ts";
import { hopperProject, startDev } from "../../support/dev.ts";
import { connectPlayer } from "../../support/player.ts";

test("saves reach a live room, and a followed log shows each entry once", { timeout: 120_000 }, async () => {
  const { cwd, edit } = hopperProject();
  const outside = join(cwd, "shared.ts");
  writeFileSync(outside, "export const HOP = 1;");
  edit("export default", 'import { HOP } from "../shared.ts";\nexport default');
  edit("hopper.jumps += 1", 'world.log("hop", { to: (hopper.jumps += HOP) })');
  const dev = await startDev([], { cwd: join(cwd, "game") });
  const ann = await connectPlayer(dev.url, "hopper", "first");
  const jumpTo = (jumps) => {
    ann.input({ type: "jump" });
    return ann.until(({ own }) => own?.jumps === jumps);
  };
  await jumpTo(1);
  await expect.poll(() => dev.stdout).toContain(`Session ${ann.welcome.session}`);
  const log = startCli(["log", "--follow", "--kind", "hop"], { cwd: join(cwd, "game") });
  await expect.poll(() => log.stdout).toContain('"to":1');

  writeFileSync(outside, "export const HOP = 10;");
  await expect.poll(() => dev.stdout).toContain("Room first plays on.");
  await jumpTo(11);

  edit("tickRate: 30,", "tickRate: 30 30,");
  await expect.poll(() => dev.stderr).toMatch(/hopper was not reloaded.*game\.ts:\d/s);
  await jumpTo(21);

  edit("tickRate: 30 30,", "tickRate: 30,");
  await expect.poll(() => dev.stderr).toContain("hopper builds again");
  edit("jumps: field.int()", "jumps: field.number()");
  await expect.poll(() => dev.stdout).toMatch(/Room first restarted: .*jumps/);
  await ann.until(({ own }) => own?.jumps === 0);
  await jumpTo(10);

  ann.close(1000);
  await log.exited;
  expect(log.stdout.match(/(?<="to":)\d+/g)).toEqual(["1", "11", "21", "10"]);
  expect(log.code).toBe(0);
});
