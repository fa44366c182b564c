import { join } from "node:path";
import type { Command } from "commander";
import pMap from "p-map";
import type { Cue } from "../../room/abi/cue.ts";
import type { Description } from "../../room/abi/description.ts";
import { readOptions } from "../../room/engine/origin.ts";
import { TickreelError } from "../../room/errors.ts";
import { botNames } from "../../room/names.ts";
import { parseAs } from "../../room/parse.ts";
import { nameSchema } from "../../room/recording/segment.ts";
import { failureText } from "../../room/replay/wording.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { buildGame } from "../bundler/build-game.ts";
import { refuseToOverwrite } from "../files/overwrite.ts";
import { correctionsText, printPrediction, problemsOf } from "../lag/summary.ts";
import {
  job,
  type Recorded,
  type RecordSettings,
  type RecordTask,
  seedRecorder,
} from "../pool/jobs/record.ts";
import { Pool } from "../pool/pool.ts";
import { isFolder } from "../sources/find-sessions.ts";
import { rememberFolder } from "../sources/game-folder.ts";
import { readInputScript } from "../sources/input-script.ts";
import { findingsJson, printFindings } from "../terminal/findings.ts";
import {
  integer,
  type JsonOption,
  type LagOptions,
  lagOf,
  MAX_BOTS,
  parseJson,
  parseTick,
  withExamples,
  withJson,
  withLag,
} from "../terminal/options.ts";
import { print, printJson, startProgress, warn } from "../terminal/output.ts";

interface RecordOptions extends JsonOption, LagOptions {
  ticks: number;
  bots: number;
  inputs?: string;
  options?: unknown;
  seed: number;
  seeds: number;
  out: string;
}

/** The bots' joins, then the script, with each of its players joining just before their first input. */
async function cuesOf(
  description: Description,
  bots: string[],
  { inputs, ticks }: RecordOptions,
): Promise<Cue[]> {
  if (bots.length > 0 && !description.hasBot) {
    throw new TickreelError(
      "invalid-request",
      `${description.name} has no bot; add \`bot\` to the game, or use --inputs`,
    );
  }
  const script = inputs === undefined ? [] : await readInputScript(inputs, description);
  if (inputs !== undefined && script.length === 0) warn(`warning: ${inputs} holds no inputs`);
  const cues: Cue[] = bots.map((player) => ({ tick: 1, type: "join", player, name: player, bot: true }));
  const joined = new Set(bots);
  let late = 0;
  for (const cue of script) {
    const { tick, player } = cue;
    if (tick > ticks) late += 1;
    else if (joined.has(player)) cues.push(cue);
    else {
      joined.add(player);
      cues.push({ tick, type: "join", player, name: player }, cue);
    }
  }
  if (late > 0)
    warn(
      `warning: ${counted(late, "input")} of ${inputs} would come after tick ${ticks}; raise --ticks to play all`,
    );
  if (joined.size > description.maxPlayers) {
    warn(`warning: ${joined.size} players join, but a room of this game admits ${description.maxPlayers}`);
  }
  return cues;
}

/** Notes if `--lag` has no prediction to try. Throws unless each player's id can name a track. */
function checkLagged({ name, predict }: Description, cues: Cue[]): void {
  if (!predict) warn(`note: ${name} does not declare predict, so there is nothing to correct`);
  for (const cue of cues) {
    if (cue.type === "join")
      parseAs(nameSchema, cue.player, "invalid-request", `with --lag, the player "${cue.player}"`);
  }
}

/** Tries the seeds in turn, and stops at the first that fails. The file holds the last one played. */
async function recordFile(settings: RecordSettings, options: RecordOptions): Promise<void> {
  const { out, seeds } = options;
  const recordSeed = seedRecorder(settings);
  const progress = startProgress();
  let recorded: Recorded;
  let seedsTried = 0;
  do {
    const seed = options.seed + seedsTried++;
    const onTick = (tick: number): void => progress.show(`Seed ${seed}: tick ${tick} of ${options.ticks}`);
    recorded = await recordSeed({ seed, file: out }, onTick).finally(progress.done);
  } while (recorded.failures.length === 0 && seedsTried < seeds);

  const { session, seed, ticks, inputs, bytes, failures } = recorded;
  if (failures.length > 0) process.exitCode = 1;
  if (options.json) return printJson({ ...findingsJson(recorded), seedsTried });
  const played = `${counted(ticks, "tick")} and ${counted(inputs, "input")}`;
  print(`Recorded ${played} with seed ${seed} as session ${session}: ${out} (${formatBytes(bytes)})`);
  if (failures.length > 0) printFindings(recorded);
  else if (seeds > 1) print(`No fault or broken invariant with seeds ${options.seed} to ${seed}.`);
  else if (ticks < options.ticks) print(`The game ended at tick ${ticks}.`);
  if (recorded.prediction) printPrediction(recorded.prediction);
}

/** Plays every seed, on every core, into a file of its own. */
async function recordFolder(
  settings: RecordSettings,
  { out, seed, seeds, json }: RecordOptions,
): Promise<void> {
  function* tasks(): Generator<RecordTask> {
    for (let next = seed; next < seed + seeds; next++)
      yield { seed: next, file: join(out, `${settings.build.info.description.name}-${next}.tickreel`) };
  }
  const progress = startProgress();
  let done = 0;
  const recordings = await Pool.use(job, settings, (pool) => {
    const record = (task: RecordTask): Promise<Recorded> =>
      pool.run(task).finally(() => progress.show(`Recorded ${++done} of ${seeds}`));
    return pMap(tasks(), record, { concurrency: pool.concurrency });
  }).finally(progress.done);

  const failed = recordings.filter(({ failures }) => failures.length > 0);
  if (failed.length > 0) process.exitCode = 1;
  if (json)
    return printJson({ ok: failed.length === 0, folder: out, recordings: recordings.map(findingsJson) });
  const bytes = recordings.reduce((sum, recorded) => sum + recorded.bytes, 0);
  print(`Recorded ${counted(seeds, "seed")} into ${out} (${formatBytes(bytes)}); ${failed.length} failed.`);
  for (const { file, failures } of failed) print(`${file}: ${failures.slice(0, 1).map(failureText)}`);
  for (const { file, prediction } of recordings)
    if (prediction) print(`${file}: ${correctionsText(prediction)}`);
  for (const problem of new Set(
    recordings.flatMap(({ prediction }) => (prediction ? problemsOf(prediction) : [])),
  ))
    print(problem);
}

async function record(folder: string, options: RecordOptions): Promise<void> {
  const { out, ticks } = options;
  const toFolder = /[\\/]$/.test(out) || isFolder(out);
  if (!toFolder) await refuseToOverwrite(out, options.inputs);
  const build = await buildGame(folder);
  const bots = botNames(options.bots);
  const cues = await cuesOf(build.info.description, bots, options);
  const roomOptions = readOptions(build.info.description, options.options);
  const lag = lagOf(options);
  if (lag) checkLagged(build.info.description, cues);
  await (toFolder ? recordFolder : recordFile)({ build, ticks, cues, bots, roomOptions, lag }, options);
  await rememberFolder(build.info, folder);
}

export function register(program: Command): void {
  const command = program
    .command("record")
    .description("Play a game headless, with bots or a script of inputs, and write the recording")
    .argument("<game-dir>", "the game's folder")
    .requiredOption("--ticks <count>", "how many ticks to play", parseTick)
    .requiredOption(
      "--out <file>",
      "the .tickreel file to write, even if the game fails; or a folder/, for a file a seed",
    )
    .option("--bots <count>", "bots, named bot-1 and up, that join at tick 1", integer(0, MAX_BOTS), 0)
    .option("--inputs <file>", 'JSON Lines of { "tick", "player", "input" }')
    .option("--options <json>", `the room's options, such as '{"map":"yard"}'`, parseJson)
    .option("--seed <number>", "seeds the world and the bots", integer(0), 1)
    .option(
      "--seeds <count>",
      "try this many seeds from --seed on; into one file, stop at the first that fails",
      integer(1),
      1,
    );
  withExamples(
    withJson(withLag(command)),
    "record games/sumo --ticks 1800 --bots 4 --out match.tickreel",
    "record games/sumo --ticks 9000 --bots 4 --seeds 50 --out bug.tickreel",
    "record games/sumo --ticks 1800 --bots 4 --seeds 100 --out matches/",
    "record games/sumo --ticks 1800 --bots 4 --lag 150 --out match.tickreel",
  ).action(record);
}
