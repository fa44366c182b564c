import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { type ErrorCode, TickreelError } from "../../room/errors.ts";
import { MAX_PAGE_SIZE, type SessionPage } from "../../room/protocol/session.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { checkInvariants } from "../../room/replay/check.ts";
import { requireSameGame } from "../../room/replay/other-code.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { counted } from "../../room/units.ts";
import type { Platform } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import { loadOwnGame } from "../sources/own-game.ts";
import { isFile, type SourceOptions, useSource } from "../sources/source.ts";
import { verifySource } from "../sources/verify-source.ts";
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
}

/** One session's result: a verdict, an invariant check, or the error that prevented either. */
interface Result {
  source: string;
  ok: boolean;
  message: string;
  cause?: string | null;
  warnings?: string[];
  error?: { code: ErrorCode; message: string };
}

function recordingsIn(source: string): string[] {
  if (!statSync(source, { throwIfNoEntry: false })?.isDirectory()) return [source];
  const names = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((name) =>
    /[^/]\.tickreel$/.test(name),
  );
  if (names.length === 0) throw new TickreelError("not-found", `there is no .tickreel file under ${source}`);
  return names.sort().map((name) => join(source, name));
}

async function sessionsOf(platform: Platform, game: string): Promise<string[]> {
  const ids: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await platform.json<SessionPage>("GET", "/sessions", {
      query: { game, limit: MAX_PAGE_SIZE, cursor },
    });
    ids.push(
      ...page.sessions
        .filter(({ watchable, build }) => watchable && build !== OBSERVED_BUILD)
        .map(({ id }) => id),
    );
    cursor = page.cursor ?? undefined;
  } while (cursor);
  if (ids.length > 0) return ids;
  throw new TickreelError(
    "not-found",
    `${game} has no session to check; play or import one, or name a recording`,
  );
}

async function checkOne(
  source: string,
  options: SourceOptions & CheckFlags,
  sandbox: Sandbox,
): Promise<Result> {
  const progress = startProgress();
  try {
    if (!options.invariants) return { source, ...(await verifySource(source, options, sandbox)) };
    const onTick = (tick: number): void => progress.show(`Playing ${source}: tick ${tick}`);
    return await useSource(source, options, async ({ stream, sandbox: recorded }) => {
      requireSameGame(recorded.info.description, sandbox.info.description);
      return { source, ...(await checkInvariants(stream, sandbox, onTick)) };
    });
  } catch (error) {
    if (!(error instanceof TickreelError)) throw error;
    return { source, ok: false, message: error.message, error: { code: error.code, message: error.message } };
  } finally {
    progress.done();
  }
}

function printResult({ source, ok, cause, error, message, warnings = [] }: Result): void {
  const reason = cause ?? error?.code;
  print(`${ok ? "ok  " : "FAIL"}  ${source}${reason ? `: ${reason}` : ""}`);
  const lines = [...(ok ? [] : message.split("\n")), ...warnings.map((warning) => `warning: ${warning}`)];
  for (const line of lines) print(`      ${line}`);
}

async function run(folder: string, named: string[], flags: CheckFlags): Promise<void> {
  const { sandbox } = await loadOwnGame(folder);
  const game = sandbox.info.description.name;
  const sources = named.flatMap(recordingsIn);
  const sessions: Result[] = [];

  async function checkAll(platform?: Platform): Promise<void> {
    for (const source of platform && sources.length === 0 ? await sessionsOf(platform, game) : sources) {
      const result = await checkOne(source, { ...flags, game, platform }, sandbox);
      sessions.push(result);
      if (!flags.json) printResult(result);
    }
  }
  await (sources.length > 0 && sources.every(isFile) ? checkAll() : usePlatform(flags, checkAll));

  const passed = sessions.filter(({ ok }) => ok).length;
  const ok = passed === sessions.length;
  if (!ok) process.exitCode = 1;
  if (flags.json) printJson({ ok, sessions });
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
    .option("--invariants", "let play differ from the recording; report only faults and broken invariants");
  withExamples(
    withJson(withPlatform(command)),
    "check games/sumo",
    "check games/sumo test/bugs --invariants",
  ).action(run);
}
