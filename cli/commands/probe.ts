import type { Command } from "commander";
import { placeSchema, splitPlace } from "../../analysis/probe/place.ts";
import { probe } from "../../analysis/probe/probe.ts";
import type { Hit } from "../../room/abi/simulation.ts";
import { toPlainJson } from "../../room/exact-json.ts";
import { counted } from "../../room/units.ts";
import { workerdSandbox } from "../sandbox/workerd.ts";
import { useSourceWith } from "../sources/rerun-source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parsedBy,
  parseTick,
  refuseBackwardRange,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, printWarnings, warn } from "../terminal/output.ts";

interface ProbeFlags extends PlatformOptions, JsonOption {
  at: string;
  print: string;
  from?: number;
  to?: number;
  with?: string;
}

function hitText({ value, error, undefined: missing }: Hit): string {
  if (error !== undefined) return `threw: ${error}`;
  if (missing) return "undefined";
  const plain = toPlainJson(value);
  return typeof value === "number" || typeof value === "bigint" ? String(plain) : JSON.stringify(plain);
}

async function run(source: string, flags: ProbeFlags, command: Command): Promise<void> {
  refuseBackwardRange(command, flags);
  const question = { ...splitPlace(flags.at), print: flags.print, fromTick: flags.from, toTick: flags.to };
  const result = await useSourceWith(source, { ...flags, tick: flags.from }, ({ stream, sandbox, build }) =>
    probe({ ...question, stream, sandbox, build, isolate: workerdSandbox }),
  );
  const { hits, stopped } = result;
  if (flags.json) printJson(result);
  else {
    const width = String(hits.at(-1)?.tick).length;
    for (const hit of hits) print(`tick ${String(hit.tick).padEnd(width)}  ${hitText(hit)}`);
    if (result.faithful)
      warn(
        `${counted(hits.length, "value")}. The run is unchanged: ${counted(result.checksums, "checksum")} matched.`,
      );
  }
  printWarnings(result.warnings);
  if (!stopped) return;
  warn(
    `error: the probe was stopped at tick ${stopped.tick}, since ${stopped.reason}; choose ticks with --from and --to`,
  );
  process.exitCode = 1;
}

export function register(program: Command): void {
  const command = program
    .command("probe")
    .description("Print an expression each time that a line of the game's source ran, in a recorded session")
    .requiredOption(
      "--at <file:line>",
      "a line of the recorded source, such as game.ts:32",
      parsedBy(placeSchema),
    )
    .requiredOption("--print <expression>", "JavaScript, which sees the variables of that line")
    .option("--from <tick>", "the first tick to print at", parseTick)
    .option("--to <tick>", "the last tick to print at", parseTick)
    .option("--with <game-dir>", "probe the inputs played straight through on this code");
  withExamples(withJson(withSource(command)), 'probe last --at game.ts:32 --print "me.gold"').action(run);
}
