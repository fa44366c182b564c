import { type Command, InvalidArgumentError } from "commander";
import { type Cue, countInputs } from "../../room/abi/cue.ts";
import type { Description } from "../../room/abi/description.ts";
import type { Failure } from "../../room/abi/entry.ts";
import { readOptions, seededOrigin } from "../../room/engine/origin.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { randomName } from "../../room/names.ts";
import { recordHeadless } from "../../room/recording/headless.ts";
import { recordingLines } from "../../room/recording/lines.ts";
import type { Segment } from "../../room/recording/segment.ts";
import { MAX_FAILURES } from "../../room/replay/check.ts";
import { failureLines } from "../../room/replay/wording.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { refuseToOverwrite } from "../files/overwrite.ts";
import { saveStream } from "../files/save-stream.ts";
import { rememberFolder } from "../sources/game-folder.ts";
import { readInputScript } from "../sources/input-script.ts";
import { loadOwnGame, type OwnGame } from "../sources/own-game.ts";
import { integer, type JsonOption, parseTick, withExamples, withJson } from "../terminal/options.ts";
import { print, printJson, startProgress, warn } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";

const MAX_BOTS = 1000;

interface RecordOptions extends JsonOption {
  ticks: number;
  bots: number;
  inputs?: string;
  options?: unknown;
  seed: number;
  seeds: number;
  out: string;
}

interface Recorded {
  session: string;
  file: string;
  seed: number;
  ticks: number;
  inputs: number;
  bytes: number;
  failures: Failure[];
  shrinkable: boolean;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`Expected JSON, with its names in double quotes: ${messageOf(error)}.`);
  }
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

async function recordSeed(
  { build, sandbox }: OwnGame,
  { ticks, out, seed, options: roomOptions }: RecordOptions,
  cues: Cue[],
  players: string[],
): Promise<Recorded> {
  const session = randomName();
  const failures: Failure[] = [];
  const recorded = { session, file: out, seed, ticks: 0, inputs: 0, bytes: 0, failures };
  const progress = startProgress();
  let storedFaults = 0;

  async function* segments(): AsyncGenerator<Segment> {
    const origin = seededOrigin(seed, readOptions(build.info.description, roomOptions));
    const options = { session, startedAt: Date.now(), build: build.info, seed: origin };
    const turn = { toTick: ticks, cues, bots: { players }, tryVisible: true };
    for await (const segment of recordHeadless(await sandbox.create(origin), options, turn)) {
      recorded.ticks = segment.header.endTick;
      recorded.inputs += countInputs(segment.cues);
      storedFaults += segment.cues.filter(({ type }) => type === "fault").length;
      failures.push(...segment.failures.slice(0, MAX_FAILURES - failures.length));
      progress.show(`Seed ${seed}: tick ${recorded.ticks} of ${ticks}`);
      yield segment;
    }
  }

  const lines = recordingLines({ game: build.info.description.name, session }, build, segments());
  recorded.bytes = await saveStream(out, lines).finally(progress.done);
  // A fault that is stored as a cue does not come from the inputs.
  return { ...recorded, shrinkable: failures.length > storedFaults };
}

async function record(folder: string, options: RecordOptions): Promise<void> {
  const { out, seeds } = options;
  await refuseToOverwrite(out, options.inputs);
  const game = await loadOwnGame(folder);
  const bots = Array.from({ length: options.bots }, (_, index) => `bot-${index + 1}`);
  const cues = await cuesOf(game.build.info.description, bots, options);
  let recorded: Recorded;
  let tried = 0;
  do {
    recorded = await recordSeed(game, { ...options, seed: options.seed + tried++ }, cues, bots);
  } while (recorded.failures.length === 0 && tried < seeds);
  await rememberFolder(game.build.info, folder);

  const { shrinkable, ...result } = recorded;
  const { session, seed, ticks, inputs, bytes, failures } = result;
  const ok = failures.length === 0;
  const small = `${out.replace(/\.tickreel$/, "")}.small.tickreel`;
  const shrink = shrinkable ? `tickreel shrink ${shellWord(out)} --out ${shellWord(small)}` : null;
  if (!ok) process.exitCode = 1;
  if (options.json) return printJson({ ok, ...result, seedsTried: tried, shrink });

  const played = `${counted(ticks, "tick")} and ${counted(inputs, "input")}`;
  print(`Recorded ${played} with seed ${seed} as session ${session}: ${out} (${formatBytes(bytes)})`);
  if (!ok) print("", ...failureLines(failures));
  else if (seeds > 1) print(`No fault or broken invariant with seeds ${options.seed} to ${seed}.`);
  else if (ticks < options.ticks) print(`The game ended at tick ${ticks}.`);
  if (shrink) print("", "To find the inputs that matter:", `  ${shrink}`);
}

export function register(program: Command): void {
  const command = program
    .command("record")
    .description("Play a game headless, with bots or a script of inputs, and write the recording")
    .argument("<game-dir>", "the game's folder")
    .requiredOption("--ticks <count>", "how many ticks to play", parseTick)
    .requiredOption("--out <file>", "the .tickreel file to write, even if the game fails")
    .option("--bots <count>", "bots, named bot-1 and up, that join at tick 1", integer(0, MAX_BOTS), 0)
    .option("--inputs <file>", 'JSON Lines of { "tick", "player", "input" }')
    .option("--options <json>", `the room's options, such as '{"map":"yard"}'`, parseJson)
    .option("--seed <number>", "seeds the world and the bots", integer(0), 1)
    .option(
      "--seeds <count>",
      "try this many seeds from --seed on, and stop at the first that fails",
      integer(1),
      1,
    );
  withExamples(
    withJson(command),
    "record games/sumo --ticks 1800 --bots 4 --out match.tickreel",
    "record games/sumo --ticks 9000 --bots 4 --seeds 50 --out bug.tickreel",
  ).action(record);
}
