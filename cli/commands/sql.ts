import { type Command, Option } from "commander";
import { answerOf, cutWarnings } from "../../analysis/sql/query.ts";
import { SQL_HELP } from "../../analysis/sql/schema-help.ts";
import { toPlainJson } from "../../room/exact-json.ts";
import { MB } from "../../room/limits.ts";
import { momentSchema } from "../../room/protocol/query.ts";
import { usePlatform } from "../platform/connect.ts";
import { DEFAULT_SECONDS } from "../sql/run.ts";
import { SqlWorkspace } from "../sql/workspace.ts";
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
import { printJson, printWarnings, warn } from "../terminal/output.ts";

interface Options extends PlatformOptions, JsonOption {
  game?: string;
  since?: number;
  maxRows?: number;
  timeout: number;
}

const DEFAULT_ROWS = 100_000;
/** The default row limit in a terminal: as many as someone might scroll through. */
const TERMINAL_ROWS = 1000;
const MAX_BYTES = 64 * MB;
const MAX_SECONDS = 86_400;

function textOf(cell: unknown): string {
  const plain = toPlainJson(cell);
  return plain === null ? "NULL" : typeof plain === "object" ? JSON.stringify(plain) : String(plain);
}

async function ask(query: string, sources: string[], options: Options): Promise<void> {
  const { game, since, json, timeout: seconds } = options;
  const { maxRows = process.stdout.isTTY && !json ? TERMINAL_ROWS : DEFAULT_ROWS } = options;
  const choice = game === undefined ? { sources: sources.length > 0 ? sources : ["last"] } : { game, since };
  const { result, warnings, leftOut } = await usePlatform(options, (platform) => {
    const workspace = new SqlWorkspace(platform);
    return workspace
      .ask(query, choice, { maxRows, maxBytes: MAX_BYTES, seconds })
      .finally(() => workspace.close());
  });
  if (json) printJson(answerOf(result, warnings));
  else printColumns([result.columns, ...result.rows.map((row) => row.map(textOf))]);
  printWarnings(warnings);
  const advice =
    result.rows.length === maxRows ? "add a LIMIT, or raise --max-rows" : "ask for less, or use `export`";
  for (const warning of cutWarnings(result)) warn(`error: ${warning}; ${advice}`);
  if (result.cut !== undefined || leftOut > 0) process.exitCode = 1;
}

export function register(program: Command): void {
  const command = withJson(withPlatform(program.command("sql")))
    .description("Run a SQL query over one session, recordings, or all of a game's sessions")
    .argument("<query>", "one SELECT statement in DuckDB's SQL")
    .argument(
      "[source...]",
      'sessions\' ids, "last" (the default), .tickreel files, folders of them, or one dataset',
    )
    .addOption(new Option("--game <slug>", "all the sessions of this game").argParser(parseName))
    .option(
      "--since <when>",
      "with --game: an age such as 7d or 12h, or an ISO date",
      parsedBy(momentSchema({ edge: "since", local: true })),
    )
    .option(
      "--max-rows <count>",
      `stop there (default: ${DEFAULT_ROWS}; ${TERMINAL_ROWS} in a terminal)`,
      integer(1, 10_000_000),
    )
    .option("--timeout <seconds>", "stop a query that runs longer", integer(1, MAX_SECONDS), DEFAULT_SECONDS)
    .addHelpText("after", `\n${SQL_HELP}`)
    .action((query: string, sources: string[], options: Options) => {
      if (options.game !== undefined && sources.length > 0)
        command.error(`error: --game reads all of a game's sessions; leave out "${sources[0]}" or --game`);
      if (options.since !== undefined && options.game === undefined)
        command.error("error: --since needs --game");
      return ask(query, sources, options);
    });
  // A query that starts with a comment would be taken for a flag.
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (words) =>
    parseOptions(words.map((word) => (/^--.*\r?\n/.test(word) ? ` ${word}` : word)));
  withExamples(
    command,
    'sql "SELECT def, count(*) FROM state GROUP BY def"',
    'sql "SELECT tick, kind, facts FROM events" bug.tickreel --json',
    'sql "SELECT session, count(*) FROM inputs GROUP BY session" --game sumo',
  );
}
