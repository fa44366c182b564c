import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { fixtureGame, runCli, scratchFolder } from "./support/cli.ts";
import { isServing } from "./support/dev.ts";
import { freePort } from "./support/free-port.ts";
import { connectPlayer } from "./support/player.ts";

test("plain wrangler dev plays an example, on the state that the CLI wrote", {
  timeout: 180_000,
}, async () => {
  const cwd = scratchFolder();
  const state = join(cwd, ".wrangler", "state");
  await runCli(["record", fixtureGame("hopper"), "--ticks", 30, "--out", "a.tickreel"], { cwd });
  const { session } = (await runCli(["import", "a.tickreel", "--json"], { cwd })).json;

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = ["--port", `${port}`, "--inspector-port", `${await freePort()}`, "--persist-to", state];
  const wrangler = spawn(process.execPath, ["node_modules/wrangler/bin/wrangler.js", "dev", ...flags], {
    cwd: PACKAGE_ROOT,
    // Its logs and its registry of running Workers stay out of the home folder.
    env: { ...process.env, WRANGLER_LOG_PATH: cwd, WRANGLER_REGISTRY_PATH: join(cwd, "registry") },
    stdio: ["ignore", "ignore", "inherit"],
    detached: true,
  });
  const closed = once(wrangler, "close");
  onTestFinished(async () => {
    // Its workerd outlives it unless the whole group is signalled.
    process.kill(-wrangler.pid, "SIGKILL");
    await closed;
  });
  await expect.poll(() => isServing(url), { timeout: 90_000 }).toBe(true);

  expect(await (await fetch(`${url}/play/sumo`)).text()).toContain("<script");
  const player = await connectPlayer(url, "sumo", "first");
  await player.until(({ tick }) => tick > 5);
  const table = await fetch(`${url}/sessions/${session}/export.parquet`);
  expect((await table.text()).slice(0, 4)).toBe("PAR1");

  // A command that knows nothing of this server still reads the state under it.
  expect((await runCli(["export", session, "--json"], { cwd })).json).toMatchObject({
    session,
    faithful: true,
  });
  const played = player.tick;
  await player.until(({ tick }) => tick > played);

  const keep = (headers) => fetch(`${url}/sessions/${session}/keep`, { method: "PUT", headers });
  const { TICKREEL_TOKEN } = parseEnv(readFileSync(join(PACKAGE_ROOT, ".dev.vars"), "utf8"));
  expect((await keep({})).status).toBe(401);
  expect((await keep({ Authorization: `Bearer ${TICKREEL_TOKEN}` })).status).toBe(200);
});
