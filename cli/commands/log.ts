import { type Command, Option } from "commander";
import { SEVERITIES } from "../../room/abi/constants.ts";
import type { Entry } from "../../room/abi/entry.ts";
import {
  filterLog,
  type LogAnswer,
  type LogQuery,
  type LogRow,
  logQuerySchema,
} from "../../room/protocol/log.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { readSegments } from "../../room/recording/stream.ts";
import { counted, formatDuration } from "../../room/units.ts";
import { route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import { fetchLog, followLog } from "../platform/follow-log.ts";
import { openRecordingFile } from "../sources/recording-file.ts";
import { isFile } from "../sources/source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseName,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, warn } from "../terminal/output.ts";

interface Options extends PlatformOptions, JsonOption, LogQuery {
  game?: string;
  follow?: boolean;
}

function lineOf({ t, tick, severity, kind, source, entity, facts }: LogRow): string {
  const cells = [
    formatDuration(t).padStart(5),
    `tick ${tick}`.padEnd(10),
    severity.padEnd(7),
    kind,
    `(${source})`,
  ];
  if (entity !== null) cells.push(`entity ${entity}`);
  if (facts !== "null" && facts !== "{}") cells.push(facts);
  return cells.join("  ");
}

function printLog(log: LogAnswer, { json, follow }: Options): void {
  if (json) {
    printJson(log);
    return;
  }
  if (log.dropped > 0)
    warn(
      `The live room no longer holds its first ${counted(log.dropped, "entry", "entries")}; the stored session will.`,
    );
  for (const entry of log.entries) print(lineOf(entry));
  if (log.entries.length === 0 && !follow)
    warn(`No entry matches. The log has these kinds: ${log.kinds.join(", ") || "none"}`);
}

async function readFileLog(path: string, query: LogQuery): Promise<LogAnswer> {
  const { stream, damagedPlaces, close } = await openRecordingFile(path);
  if (damagedPlaces > 0) warn(`warning: ${path} is cut or damaged, so entries may be missing.`);
  async function* parts(): AsyncGenerator<Entry[]> {
    for await (const { log } of readSegments(stream)) yield log;
  }
  return filterLog({ parts: parts(), tickRate: stream.header.tickRate, dropped: 0 }, query).finally(close);
}

async function log(source: string, options: Options): Promise<void> {
  const { since, kind, severity, tail, game } = options;
  const filters = { since, kind, severity };
  if (isFile(source)) return printLog(await readFileLog(source, { ...filters, tail }), options);
  await usePlatform(options, async (platform) => {
    const session = await platform.json<SessionItem>("GET", route`/sessions/${source}`, { query: { game } });
    // Following must know all that came before, so there the tail is cut here.
    const seen = await fetchLog(platform, session.id, options.follow ? filters : { ...filters, tail });
    const skipped = Math.max(0, seen.entries.length - (tail ?? Number.POSITIVE_INFINITY));
    printLog({ ...seen, entries: seen.entries.slice(skipped) }, options);
    if (!options.follow) return;
    for await (const entry of followLog(platform, session, seen, filters)) print(lineOf(entry));
  });
}

export function register(program: Command): void {
  const { since, severity, tail } = logQuerySchema.shape;
  const command = program
    .command("log")
    .description("Print a session's log")
    .option("--game <slug>", 'whose session "last" means', parseName)
    .option("--since <seconds>", "from this many seconds of play on", parsedBy(since))
    .option("--kind <kind>", "only entries of this kind")
    .option("--severity <level>", `at least this severe: ${SEVERITIES.join(", ")}`, parsedBy(severity))
    .option("--tail <count>", "only the last entries that match", parsedBy(tail))
    .addOption(new Option("--follow", "go on printing while the room is live").conflicts("json"));
  withExamples(withJson(withSource(command)), "log --follow --severity warning").action(log);
}
