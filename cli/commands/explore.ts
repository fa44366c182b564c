import { type Command, Option } from "commander";
import { MAX_TICK } from "../../room/abi/entry.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { type Explored, type ExploreOptions, exploreGame } from "../explore/explore-game.ts";
import { refuseToOverwrite } from "../files/overwrite.ts";
import { useSource } from "../sources/source.ts";
import { findingsJson, printFindings } from "../terminal/findings.ts";
import {
  integer,
  type JsonOption,
  MAX_BOTS,
  type PlatformOptions,
  parseJson,
  parseTick,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson, printWarnings, startProgress } from "../terminal/output.ts";

interface ExploreFlags
  extends PlatformOptions,
    JsonOption,
    Pick<ExploreOptions, "ticks" | "out" | "seed" | "cells"> {
  from?: string;
  tick?: number;
  bots?: number;
  options?: unknown;
}

function printExplored(explored: Explored): void {
  const { session, file, seed, ticks, inputs, bytes, failures, ticksSearched, cells } = explored;
  const outcome = failures.length > 0 ? "Found a failure" : "No fault or broken invariant";
  const recorded = `${counted(ticks, "tick")} and ${counted(inputs, "input")}`;
  print(
    `${outcome} in ${counted(ticksSearched, "tick")} of search with seed ${seed}, through ${counted(cells, "cell")}.`,
    `Recorded ${recorded} as session ${session}: ${file} (${formatBytes(bytes)})`,
  );
  printFindings(explored);
}

async function explore(folder: string, flags: ExploreFlags, command: Command): Promise<void> {
  const { from: source, tick, ticks, out, seed, cells, bots = 0 } = flags;
  if (source === undefined && tick !== undefined)
    command.error("error: --tick is a moment of a session, so it needs --from");
  await refuseToOverwrite(out, source);
  const progress = startProgress();
  const options: ExploreOptions = {
    ...{ folder, ticks, out, seed, cells, bots, roomOptions: flags.options },
    onProgress: (so) => progress.show(`Searched ${so.ticks} of ${ticks} ticks: ${counted(so.cells, "cell")}`),
  };
  const explored = await (source === undefined
    ? exploreGame(options)
    : useSource(source, flags, ({ stream, sandbox }) =>
        exploreGame({ ...options, from: { stream, sandbox, tick } }),
      )
  ).finally(progress.done);

  if (explored.failures.length > 0) process.exitCode = 1;
  printWarnings(explored.warnings);
  if (flags.json) printJson(findingsJson(explored));
  else printExplored(explored);
}

export function register(program: Command): void {
  const command = program
    .command("explore")
    .description(
      "Search for a fault or a broken invariant, by playing on from states that are rarely reached",
    )
    .argument("<game-dir>", "the game's folder")
    .requiredOption("--ticks <count>", "how many ticks to play in all", integer(1, MAX_TICK))
    .requiredOption("--out <file>", "the .tickreel file to write")
    .option("--from <source>", 'branch off a session: its id, "last" or a .tickreel file')
    .option(
      "--tick <tick>",
      "the moment to branch off at (default: the last with its players in it)",
      parseTick,
    )
    .option("--bots <count>", "how many players to play as (default: one, then more)", integer(0, MAX_BOTS))
    .addOption(new Option("--options <json>", "the room's options").argParser(parseJson).conflicts("from"))
    .option(
      "--cells <fields>",
      "the fields that tell states apart, such as runner.pos/2,runner.key",
      (text) => text.split(",").map((name) => name.trim()),
    )
    .option("--seed <number>", "seeds the world and the search", integer(0), 1);
  withExamples(
    withJson(withPlatform(command)),
    "explore games/sumo --ticks 200000 --bots 2 --out bug.tickreel",
    "explore games/sumo --from last --tick 900 --ticks 50000 --out bug.tickreel",
  ).action(explore);
}
