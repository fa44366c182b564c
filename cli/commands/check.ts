import type { Command } from "commander";
import { pMapIterable } from "p-map";
import { TickreelError } from "../../room/errors.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { counted } from "../../room/units.ts";
import { buildGame } from "../bundler/build-game.ts";
import type { Platform } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import { type CheckResult, job, resultOfError } from "../pool/jobs/check.ts";
import { Pool } from "../pool/pool.ts";
import { isFolder, recordingsIn, sessionsOf } from "../sources/find-sessions.ts";
import { findFixedBugs, judgeExample, lastTickOf } from "../sources/fixed-bugs.ts";
import { isFile, useLocalFile } from "../sources/source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson, startProgress } from "../terminal/output.ts";

interface CheckFlags extends PlatformOptions, JsonOption {
  invariants?: boolean;
  bugs?: boolean;
}

type SourceResult = { source: string } & CheckResult;

async function checkableSessions(platform: Platform, game: string): Promise<string[]> {
  const sessions = await sessionsOf(platform, game);
  const ids = sessions.flatMap(({ id, watchable, build }) =>
    watchable && build !== OBSERVED_BUILD ? id : [],
  );
  if (ids.length > 0) return ids;
  const message = `${game} has no session to check; play or import one, or name a recording`;
  throw new TickreelError("not-found", message);
}

function printResult({ source, ok, cause, error, message, warnings = [] }: SourceResult): void {
  const reason = cause ?? error?.code;
  print(`${ok ? "ok  " : "FAIL"}  ${source}${reason ? `: ${reason}` : ""}`);
  const lines = ok ? [] : message.split("\n");
  lines.push(
    ...warnings.filter((warning) => !lines.includes(warning)).map((warning) => `warning: ${warning}`),
  );
  for (const line of lines) print(`      ${line}`);
}

async function run(folder: string, named: string[], flags: CheckFlags): Promise<void> {
  const build = await buildGame(folder);
  const { name: game, invariants } = build.info.description;
  const given = named.flatMap((source) => (isFolder(source) ? recordingsIn(source) : source));
  const sessions: SourceResult[] = [];
  const progress = startProgress();

  async function checkAll(platform?: Platform): Promise<void> {
    const fixed = platform && flags.bugs ? await findFixedBugs(platform, game) : undefined;
    const stored =
      platform && given.length === 0 && (fixed?.keys() ?? (await checkableSessions(platform, game)));
    const sources = stored ? [...stored] : given;
    await Pool.use(job, { build, invariants: Boolean(flags.invariants || flags.bugs) }, async (pool) => {
      const check = async (source: string): Promise<SourceResult> => {
        const bugs = fixed?.get(source);
        const bugTick = bugs && lastTickOf(bugs);
        const result = await useLocalFile(source, { game, platform }, (file) =>
          pool.run({ ...file, bugTick }),
        ).catch(resultOfError);
        return { source, ...(bugs ? judgeExample(result, bugs, invariants) : result) };
      };
      // Results come in order, and those after a long session may pile up behind it.
      const results = pMapIterable(sources, check, { concurrency: pool.concurrency, backpressure: Infinity });
      progress.show(`Checking ${counted(sources.length, "session")}`);
      for await (const result of results) {
        sessions.push(result);
        if (!flags.json) printResult(result);
        progress.show(`Checked ${sessions.length} of ${sources.length}`);
      }
    }).finally(progress.done);
  }
  await (given.length > 0 && given.every(isFile) ? checkAll() : usePlatform(flags, checkAll));

  const passed = sessions.filter(({ ok }) => ok).length;
  const ok = passed === sessions.length;
  if (!ok) process.exitCode = 1;
  if (flags.json) printJson({ ok, sessions });
  else if (sessions.length === 0 && flags.bugs) print(`${game} has no fixed bug that could come back.`);
  else print("", `${passed} of ${counted(sessions.length, "session")} passed.`);
}

export function register(program: Command): void {
  const command = program
    .command("check")
    .description("Play recorded sessions on a game's current code")
    .argument("<game-dir>", "the game's folder")
    .argument(
      "[sources...]",
      "session ids, recordings or folders of them (default: all of the game's sessions)",
    )
    .option("--invariants", "let play differ from the recording; report only faults and broken invariants")
    .option("--bugs", "play the examples of the fixed bugs, and report only those that are back");
  withExamples(
    withJson(withPlatform(command)),
    "check games/sumo",
    "check games/sumo test/bugs --invariants",
    "check games/sumo --bugs --url https://tickreel.example.workers.dev",
  ).action((folder: string, sources: string[], flags: CheckFlags) => {
    if (flags.bugs && (sources.length > 0 || flags.invariants))
      command.error(
        "error: --bugs chooses the sessions and what counts in them, so it takes no sources or --invariants",
      );
    return run(folder, sources, flags);
  });
}
