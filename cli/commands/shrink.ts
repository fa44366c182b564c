import type { Command } from "commander";
import { countInputs } from "../../room/abi/cue.ts";
import { type Shrunk, shrink } from "../../room/replay/shrink.ts";
import { cueText, displayInput, failureText } from "../../room/replay/wording.ts";
import { counted } from "../../room/units.ts";
import { refuseToOverwrite } from "../files/overwrite.ts";
import { saveRecording } from "../files/save-recording.ts";
import { type Playable, useSourceWith } from "../sources/rerun-source.ts";
import { printColumns } from "../terminal/columns.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseTick,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, startProgress } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";

const MAX_LISTED_CUES = 20;
/** Where every input matters, as in physics, the search is long. The best so far is written as it goes. */
const SAVE_EVERY_MS = 10_000;

interface ShrinkFlags extends PlatformOptions, JsonOption {
  out: string;
  from?: number;
  with?: string;
}

async function shrinkTo({ stream, sandbox, build }: Playable, { out, from }: ShrinkFlags): Promise<Shrunk> {
  const progress = startProgress();
  let savedAt = Date.now();
  let note = "";

  async function save({ session, segments }: Shrunk): Promise<void> {
    const reason = `shrunk from session ${stream.header.session}`;
    await saveRecording(out, { manifest: { game: stream.game, session, reason }, build, segments });
    savedAt = Date.now();
    note = "; Ctrl-C keeps the last save";
  }

  const shrunk = await shrink({
    stream,
    sandbox,
    fromTick: from,
    onProgress: ({ inputs, trials }) =>
      progress.show(`Shrinking: ${counted(inputs, "input")} left after ${counted(trials, "trial")}${note}`),
    onBetter: (record) => Date.now() - savedAt >= SAVE_EVERY_MS && record().then(save),
  }).finally(progress.done);
  await save(shrunk);
  const cues = shrunk.cues.map((cue) =>
    cue.type === "input" ? { ...cue, input: displayInput(sandbox.info.description, cue.input) } : cue,
  );
  return { ...shrunk, cues };
}

async function run(source: string, flags: ShrinkFlags): Promise<void> {
  const { out } = flags;
  await refuseToOverwrite(out, source);
  const shrunk = await useSourceWith(source, { ...flags, tick: flags.from }, (opened) =>
    shrinkTo(opened, flags),
  );
  const { session, failure, cues, inputsBefore, trials, segments } = shrunk;
  const inputs = countInputs(cues);
  if (flags.json) return printJson({ session, file: out, failure, inputsBefore, inputs, trials, cues });
  print(`Shrunk ${counted(inputsBefore, "input")} to ${inputs} in ${counted(trials, "trial")}: ${out}`, "");
  if (cues.length <= MAX_LISTED_CUES) printColumns(cues.map((cue) => [`  tick ${cue.tick}`, cueText(cue)]));
  else print(`  They are too many to list. To see them: tickreel sql "FROM inputs" ${shellWord(out)}`);
  print("", failureText(failure), "", "To make a test of it:");
  const range = `--from ${segments[0]?.header.startTick} --to ${failure.tick}`;
  const code = flags.with === undefined ? "" : ` --with ${shellWord(flags.with)}`;
  print(
    `  tickreel extract ${shellWord(out)} ${range} --out test/case.tickreel --test test/case.test.ts${code}`,
  );
}

export function register(program: Command): void {
  const command = program
    .command("shrink")
    .description("Cut a session down to the fewest inputs that bring the same fault or broken invariant")
    .requiredOption("--out <file>", "the .tickreel file to write")
    .option("--from <tick>", "take the first failure at or after this tick", parseTick)
    .option("--with <game-dir>", "look for the failure on this code, such as one with a new invariant");
  withExamples(
    withJson(withSource(command)),
    "shrink bug.tickreel --out small.tickreel",
    "shrink last --with games/sumo --out small.tickreel",
  ).action(run);
}
