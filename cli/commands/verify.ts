import type { Command } from "commander";
import { loadOwnGame } from "../sources/own-game.ts";
import { useLocalFile } from "../sources/source.ts";
import { verifyFile } from "../sources/verify-source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, startProgress } from "../terminal/output.ts";

async function run(source: string, options: PlatformOptions & JsonOption & { with?: string }): Promise<void> {
  const other = options.with === undefined ? undefined : await loadOwnGame(options.with);
  const progress = startProgress();
  const onProgress = (done: number): void => progress.show(`Verifying ${source}: ${Math.floor(done * 100)}%`);
  const verdict = await useLocalFile(source, options, (file) =>
    verifyFile(file, { other: other?.sandbox, onProgress }),
  ).finally(progress.done);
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
