import { type Command, InvalidArgumentError } from "commander";
import { GLOBALS, GLOBALS_ID } from "../../room/engine/schema.ts";
import { why } from "../../room/replay/why.ts";
import { subjectText } from "../../room/replay/wording.ts";
import { listWrites, writeText } from "../../room/replay/writes.ts";
import { useSourceWith } from "../sources/rerun-source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseTick,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, printWarnings, warn } from "../terminal/output.ts";

interface WhyFlags extends PlatformOptions, JsonOption {
  entity: number;
  field: string;
  tick: number;
  with?: string;
  all?: boolean;
  from?: number;
}

function parseEntity(text: string): number {
  if (text === GLOBALS) return GLOBALS_ID;
  if (/^\d{1,10}$/.test(text)) return Number(text);
  throw new InvalidArgumentError(`Expected an entity's id, or "${GLOBALS}".`);
}

async function listAll(source: string, flags: WhyFlags): Promise<void> {
  const { entity: id, field, tick, from: fromTick } = flags;
  const list = await useSourceWith(source, flags, ({ stream, sandbox }) =>
    listWrites({ stream, sandbox, id, field, tick, fromTick }),
  );
  printWarnings(list.warnings);
  if (flags.json) printJson(list);
  else if (list.writes.length === 0)
    print(`Nothing changed ${subjectText(list)} in ticks ${list.fromTick} to ${list.toTick}.`);
  else for (const write of list.writes) print(writeText(list, write));
  if (!list.cut) return;
  warn(
    `error: the list is too long, and starts at tick ${list.fromTick}; for earlier writes, use --tick ${list.fromTick - 1}`,
  );
  process.exitCode = 1;
}

async function run(source: string, flags: WhyFlags, command: Command): Promise<void> {
  if (flags.from !== undefined && !flags.all) command.error("error: --from needs --all");
  if ((flags.from ?? 0) > flags.tick)
    command.error(`error: --from ${flags.from} is after --tick ${flags.tick}`);
  if (flags.all) return listAll(source, flags);
  const { entity: id, field, tick } = flags;
  const explanation = await useSourceWith(source, flags, ({ stream, sandbox }) =>
    why({ stream, sandbox, id, field, tick }),
  );
  printWarnings(explanation.warnings);
  if (flags.json) printJson(explanation);
  else print(...explanation.message.split("\n"));
}

export function register(program: Command): void {
  const command = program
    .command("why")
    .description("Find the last change to a value: its tick, its system or input, and its line")
    .requiredOption("--entity <id>", `the entity's id, or "${GLOBALS}"`, parseEntity)
    .requiredOption("--field <name>", "a field, owner, or a vector's component such as pos_x")
    .requiredOption("--tick <tick>", "look at or before this tick", parseTick)
    .option("--all", "list every write up to --tick")
    .option("--from <tick>", "with --all, the first tick to list", parseTick)
    .option("--with <game-dir>", "ask about the inputs played straight through on this code");
  withExamples(
    withJson(withSource(command)),
    "why last --entity 3 --field pos --tick 412",
    "why last --entity 3 --field hp --tick 412 --all --from 300",
  ).action(run);
}
