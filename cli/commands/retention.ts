import { type Command, InvalidArgumentError } from "commander";
import { KB } from "../../room/limits.ts";
import type { GameItem } from "../../room/protocol/game.ts";
import { numeric } from "../../room/protocol/query.ts";
import { type Retention, retentionSchema, type SweepAnswer } from "../../room/protocol/retention.ts";
import { BYTE_UNITS, counted, formatBytes } from "../../room/units.ts";
import { type Platform, route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import { printColumns } from "../terminal/columns.ts";
import {
  integer,
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseName,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";
import { describeSweep } from "../terminal/sweep-summary.ts";

interface Options extends PlatformOptions, JsonOption, Partial<Omit<Retention, "maxAgeDays">> {
  maxAgeDays?: number | "none";
  sweep?: boolean;
}

function parseSize(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([KMGT]?B)?$/.exec(text.toUpperCase()) ?? [];
  const bytes = Math.round(Number(amount) * KB ** BYTE_UNITS.indexOf(unit ?? "B"));
  if (Number.isSafeInteger(bytes) && bytes > 0) return bytes;
  throw new InvalidArgumentError("Expected a size such as 500MB or 3GB.");
}

function parseAge(text: string): number | "none" {
  return text === "none" ? text : parsedBy(numeric(retentionSchema.shape.maxAgeDays.unwrap()))(text);
}

function changeOf({ maxSessions, maxBytes, maxAgeDays }: Options): Partial<Retention> | undefined {
  if ((maxSessions ?? maxBytes ?? maxAgeDays) === undefined) return undefined;
  return { maxSessions, maxBytes, maxAgeDays: maxAgeDays === "none" ? null : maxAgeDays };
}

function rowOf({ game, usage, retention, builds }: Omit<GameItem, "build">): string[] {
  return [
    game,
    `${usage.sessions} of ${retention.maxSessions}`,
    `${formatBytes(usage.bytes)} of ${formatBytes(retention.maxBytes)}`,
    retention.maxAgeDays === null ? "none" : counted(retention.maxAgeDays, "day"),
    `${builds.count}, ${formatBytes(builds.bytes)}`,
  ];
}

async function run(platform: Platform, game: string | undefined, options: Options): Promise<void> {
  const json = changeOf(options);
  const retention =
    game && (await platform.json<Retention>(json ? "PUT" : "GET", route`/games/${game}/retention`, { json }));
  if (options.sweep) {
    const sweep = await platform.json<SweepAnswer>("POST", "/sweep", { query: { game } });
    return options.json ? printJson(sweep) : print(...describeSweep(sweep));
  }
  if (retention && options.json) return printJson(retention);
  const { games } = await platform.json<{ games: GameItem[] }>("GET", "/games");
  if (options.json) return printJson({ games });
  const unused = { usage: { sessions: 0, bytes: 0 }, builds: { count: 0, bytes: 0 } };
  const items =
    game && retention ? [{ ...unused, ...games.find((item) => item.game === game), game, retention }] : games;
  printColumns([["GAME", "SESSIONS", "SIZE", "AGE LIMIT", "BUILDS"], ...items.map(rowOf)]);
}

export function register(program: Command): void {
  const command = program
    .command("retention")
    .description("Show or set how many sessions of a game are stored")
    .argument("[game]", "the game's slug; without it, every game is shown", parseName)
    .option("--max-sessions <count>", "the most sessions to store", integer(1))
    .option("--max-bytes <size>", "the most they may take, such as 500MB", parseSize)
    .option("--max-age-days <days>", 'the oldest that they may be, or "none"', parseAge)
    .option("--sweep", "remove what is over the caps, and unused builds, now");
  withExamples(
    withJson(withPlatform(command)),
    "retention",
    "retention sumo --max-sessions 200 --max-bytes 1GB --sweep",
  ).action((game: string | undefined, options: Options) => {
    if (!game && changeOf(options)) command.error("error: name the game whose caps to set");
    return usePlatform(options, (platform) => run(platform, game, options));
  });
}
