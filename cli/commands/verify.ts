import type { Command } from "commander";
import { loadOwnGame } from "../sources/own-game.ts";
import { verifySource } from "../sources/verify-source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";

async function run(source: string, options: PlatformOptions & JsonOption & { with?: string }): Promise<void> {
  const other = options.with === undefined ? undefined : await loadOwnGame(options.with);
  const verdict = await verifySource(source, options, other?.sandbox);
  if (!verdict.ok) process.exitCode = 1;
  if (options.json) printJson(verdict);
  else print(`Session ${verdict.session}: ${verdict.cause ?? "ok"}`, ...verdict.message.split("\n"));
}

export function register(program: Command): void {
  const command = program
    .command("verify")
    .description("Check that a session replays exactly, and if not, find where and why")
    .option("--with <game-dir>", "also compare it, tick by tick, with this code");
  withExamples(
    withJson(withSource(command)),
    "verify last",
    "verify match.tickreel --with games/sumo",
  ).action(run);
}
