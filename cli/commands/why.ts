import { type Command, InvalidArgumentError } from "commander";
import { GLOBALS, GLOBALS_ID } from "../../room/engine/schema.ts";
import { why } from "../../room/replay/why.ts";
import { useSourceWith } from "../sources/rerun-source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseTick,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, warn } from "../terminal/output.ts";

interface WhyFlags extends PlatformOptions, JsonOption {
  entity: number;
  field: string;
  tick: number;
  with?: string;
}

function parseEntity(text: string): number {
  if (text === GLOBALS) return GLOBALS_ID;
  if (/^\d{1,10}$/.test(text)) return Number(text);
  throw new InvalidArgumentError(`Expected an entity's id, or "${GLOBALS}".`);
}

async function run(source: string, flags: WhyFlags): Promise<void> {
  const { entity: id, field, tick } = flags;
  const explanation = await useSourceWith(source, flags, ({ stream, sandbox }) =>
    why({ stream, sandbox, id, field, tick }),
  );
  for (const warning of explanation.warnings) warn(`warning: ${warning}`);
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
    .option("--with <game-dir>", "ask about the inputs played straight through on this code");
  withExamples(withJson(withSource(command)), "why last --entity 3 --field pos --tick 412").action(run);
}
