import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type CliSettings, fixtureGame, scratchFolder, startCli } from "./cli.ts";
import { editGame } from "./game-copy.ts";

/** A folder that holds a copy of the hopper fixture in `game/`, and a way to edit that. */
export function hopperProject() {
  const cwd = scratchFolder();
  cpSync(fixtureGame("hopper"), join(cwd, "game"), { recursive: true });
  return { cwd, edit: (from: string, to: string) => editGame(join(cwd, "game"), [from, to]) };
}

/** Starts `tickreel dev`, and resolves once it has printed its address. */
export async function startDev(args: (string | number)[], settings: CliSettings) {
  const run = startCli(["dev", ...args], settings);
  await expect.poll(() => run.stdout.includes("Ctrl-C") || run.code !== null, { timeout: 50_000 }).toBe(true);
  const [, url, token] = /(http:\S+)\/#token=(\S+)/.exec(run.stdout) ?? expect.fail(run.stderr);
  const stop = (signal: NodeJS.Signals = "SIGINT") => run.child.kill(signal) && run.exited;
  return Object.assign(run, { url, token, stop });
}

/** Whether anything answers at an address. */
export function isServing(url: string): Promise<boolean> {
  return fetch(`${url}/health`).then(
    ({ ok }) => ok,
    () => false,
  );
}
