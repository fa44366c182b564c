import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { bundleWorker } from "../../scripts/bundles.ts";
import { scratchFolder } from "../support/cli.ts";
import { startTestPlatform } from "../support/platform.ts";
import { connectPlayer } from "../support/player.ts";

test("a room that is out of subrequests restarts, and its player resumes with nothing lost", async () => {
  const folder = scratchFolder();
  const files = await bundleWorker([join(PACKAGE_ROOT, "test/fixtures/out-of-subrequests.ts")]);
  for (const [name, bytes] of files) writeFileSync(join(folder, name), bytes);
  const platform = await startTestPlatform({ main: join(folder, "index.js"), onLog() {} });
  await platform.publish("hopper");

  const ann = await connectPlayer(platform.url, "hopper", "room");
  ann.input({ type: "jump" });
  await ann.until(() => ann.own?.jumps === 1);
  ann.send({ type: "report", text: "look" });
  await ann.until(() => ann.closedWith);

  const { resume, session } = ann.welcome;
  const back = await connectPlayer(platform.url, "hopper", "room", { resume });
  await back.until(() => back.own);
  expect([back.welcome.session, back.own.jumps]).toEqual([session, 1]);
  back.close(1000);
  await expect
    .poll(() => platform.client.json("GET", `/sessions/${session}`))
    .toMatchObject({ complete: true, inputs: 1, flags: [{ kind: "report" }] });
});
