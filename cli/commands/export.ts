import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { TABLES_HELP } from "../../analysis/sql/schema-help.ts";
import { sqlText } from "../../analysis/sql/text.ts";
import { TABLES, type TableName } from "../../analysis/table/names.ts";
import { momentSchema } from "../../room/protocol/query.ts";
import type { Stream } from "../../room/recording/stream.ts";
import { readTakes } from "../../room/replay/takes.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { buildGame } from "../bundler/build-game.ts";
import { type DatasetOptions, type DatasetResult, exportDataset, exportFolder } from "../export/dataset.ts";
import { type SavedTable, saveTables } from "../export/session.ts";
import { duckdbCommand } from "../export/suggestion.ts";
import { usePlatform } from "../platform/connect.ts";
import { isFolder } from "../sources/find-sessions.ts";
import { loadOwnGame } from "../sources/own-game.ts";
import { useSource } from "../sources/source.ts";
import { printColumns } from "../terminal/columns.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseName,
  parseTick,
  refuseBackwardRange,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, printWarnings, startProgress, warn } from "../terminal/output.ts";

interface Options extends PlatformOptions, JsonOption {
  out?: string;
  with?: string;
  reanchor?: boolean;
  from?: number;
  to?: number;
  tables?: TableName[];
  game?: string;
  since?: number;
}

const DEFAULT_FOLDER = join(".tickreel", "exports");
const SESSION_TABLES: TableName[] = ["state", "inputs", "events"];
const DATASET_TABLES: TableName[] = [...SESSION_TABLES, "perf"];

function parseTables(text: string): TableName[] {
  const names = text.split(",").map((name) => name.trim().toLowerCase());
  const tables = TABLES.filter((table) => names.includes(table));
  if (tables.length === new Set(names).size) return tables;
  throw new InvalidArgumentError(`Expected some of ${TABLES.join(", ")}, with commas between them.`);
}

function printSaved(saved: SavedTable[]): void {
  printColumns(
    saved.map(({ path, bytes, report }) => [
      path,
      counted(report.rows, "row"),
      counted(report.columns, "column"),
      formatBytes(bytes),
    ]),
  );
  const [first] = saved;
  if (!first) return;
  const key = { state: "def", inputs: "type", events: "kind", perf: "producer", corrections: "cause" }[
    first.table
  ];
  const sql = `SELECT ${key}, count(*) AS rows, min(tick), max(tick) FROM ${sqlText(first.path)} GROUP BY ALL`;
  print("", `Try: ${duckdbCommand(sql)}`);
}

async function usualTables(stream: Stream, { info }: Sandbox): Promise<TableName[]> {
  const wasPredicted = info.description.predict && (await readTakes(stream)).length > 0;
  return wasPredicted ? [...SESSION_TABLES, "corrections"] : SESSION_TABLES;
}

async function exportSession(source: string, options: Options): Promise<void> {
  const { tables, out = DEFAULT_FOLDER, reanchor } = options;
  const other = options.with === undefined ? undefined : (await loadOwnGame(options.with)).sandbox;
  const progress = startProgress();
  const saved = await useSource(source, options, async ({ stream, sandbox }) =>
    saveTables({
      ...{ stream, sandbox, other, reanchor, out },
      tables: tables ?? (other ? SESSION_TABLES : await usualTables(stream, sandbox)),
      range: { fromTick: options.from, toTick: options.to },
      onOutlook(warnings) {
        for (const warning of warnings) warn(`note: ${warning}`);
      },
      onProgress: (table, done) => progress.show(`Writing ${table}: ${Math.floor(100 * done)}%`),
    }),
  ).finally(progress.done);
  if (options.json) printJson(saved[0]?.report);
  else printSaved(saved);
  printWarnings(new Set(saved.flatMap(({ warnings }) => warnings)));
}

/** Runs a dataset's export, and reports on it. `name` is the game or the folder that the sessions are of. */
async function exportMany(
  name: string,
  out: string,
  options: Options,
  update: (dataset: DatasetOptions) => Promise<DatasetResult>,
): Promise<void> {
  const { tables = DATASET_TABLES, reanchor } = options;
  const build = options.with === undefined ? undefined : await buildGame(options.with);
  const progress = startProgress();
  const onProgress = (done: number, total: number): void => progress.show(`Session ${done} of ${total}`);
  const result = await update({ out, tables, build, reanchor, onProgress }).finally(progress.done);
  const { sessions, fetched, skipped, bytes, failed, warnings } = result;
  if (options.json) printJson(result);
  else {
    const files = `${counted(fetched, "file")} written (${formatBytes(bytes)}), ${skipped} up to date`;
    print(`${counted(sessions, "session")} of ${name} in ${out}: ${files}`);
    const glob = sqlText(join(out, tables[0] ?? "", "**", "*.parquet"));
    const sql = `SELECT session, count(*) AS rows FROM read_parquet(${glob}, union_by_name = true) GROUP BY ALL`;
    if (sessions > 0) print("", `Try: ${duckdbCommand(sql)}`);
  }
  printWarnings(warnings);
  for (const { session, message } of failed) warn(`error: ${session} was not exported: ${message}`);
  if (failed.length > 0) process.exitCode = 1;
}

export function register(program: Command): void {
  const command = withJson(withSource(program.command("export")))
    .description(
      "Write a session as Parquet tables, or a game's sessions or a folder of recordings as a dataset",
    )
    .option("--out <dir>", `the folder to write to (default for one session: ${DEFAULT_FOLDER})`)
    .option(
      "--tables <names>",
      `some of ${TABLES.join(",")} (default: the first three; perf too in a dataset, and corrections for one predicted session)`,
      parseTables,
    )
    .option("--with <game-dir>", "play the recorded inputs straight through on this code")
    .option("--reanchor", "with --with: go back to the recorded state at each keyframe")
    .option("--from <tick>", "the first tick", parseTick)
    .option("--to <tick>", "the last tick", parseTick)
    .addOption(
      new Option("--game <slug>", "write a dataset; run again, it fetches only what is new")
        .argParser(parseName)
        .conflicts(["with", "from", "to"]),
    )
    .option(
      "--since <when>",
      "with --game: an age such as 7d or 12h, or an ISO date",
      parsedBy(momentSchema({ edge: "since", local: true })),
    )
    .addHelpText("after", `\n${TABLES_HELP}`)
    .action((source: string, options: Options) => {
      const { game, out, since } = options;
      const refuse = (message: string): never => command.error(`error: ${message}`);
      refuseBackwardRange(command, options);
      if (options.reanchor && options.with === undefined) refuse("--reanchor needs --with");
      if (game !== undefined) {
        if (command.args.length > 0)
          refuse(`--game exports all of a game's sessions; leave out "${source}" or --game`);
        return exportMany(
          game,
          out ?? refuse("--game needs --out, the dataset's folder"),
          options,
          (dataset) =>
            usePlatform(options, (platform) => exportDataset(platform, { ...dataset, game, since })),
        );
      }
      if (since !== undefined) refuse("--since needs --game");
      if (source === "last" || !isFolder(source)) return exportSession(source, options);
      if ((options.from ?? options.to) !== undefined)
        refuse("--from and --to are for one session, not a folder");
      const folder = out ?? refuse("a folder of recordings needs --out, the dataset's folder");
      return exportMany(source, folder, options, (dataset) => exportFolder(source, dataset));
    });
  withExamples(
    command,
    "export last",
    "export bug.tickreel --with games/sumo",
    "export --game sumo --since 7d --out dataset",
    "export recordings/ --out dataset",
  );
}
