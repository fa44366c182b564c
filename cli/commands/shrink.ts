import type { Command } from "commander";
import { countInputs } from "../../room/abi/cue.ts";
import { recordingLines } from "../../room/recording/lines.ts";
import { shrink } from "../../room/replay/shrink.ts";
import { cueText, failureText } from "../../room/replay/wording.ts";
import { counted } from "../../room/units.ts";
import { printColumns } from "../columns.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseTick,
  withExamples,
  withJson,
  withSource,
} from "../options.ts";
import { print, printJson, startProgress } from "../output.ts";
import { refuseToOverwrite } from "../overwrite.ts";
import { saveStream } from "../save-stream.ts";
import { shellWord } from "../shell-word.ts";
import { useSource } from "../source.ts";

const MAX_LISTED_CUES = 20;

interface ShrinkFlags extends PlatformOptions, JsonOption {
  out: string;
  from?: number;
}

async function run(source: string, flags: ShrinkFlags): Promise<void> {
  const { out } = flags;
  await refuseToOverwrite(out, source);
  const progress = startProgress();
  const { session, failure, cues, inputsBefore, trials, fromTick } = await useSource(
    source,
    flags,
    async ({ stream, sandbox, build }) => {
      const shrunk = await shrink({
        stream,
        sandbox,
        fromTick: flags.from,
        onProgress: ({ inputs, trials }) =>
          progress.show(`Shrinking: ${counted(inputs, "input")} left after ${counted(trials, "trial")}`),
      }).finally(progress.done);
      const manifest = {
        game: stream.game,
        session: shrunk.session,
        reason: `shrunk from session ${stream.header.session}`,
      };
      await saveStream(out, recordingLines(manifest, build, shrunk.segments));
      return { ...shrunk, fromTick: shrunk.segments[0]?.header.startTick };
    },
  );

  const inputs = countInputs(cues);
  if (flags.json) return printJson({ session, file: out, failure, inputsBefore, inputs, trials, cues });
  print(`Shrunk ${counted(inputsBefore, "input")} to ${inputs} in ${counted(trials, "trial")}: ${out}\n`);
  if (cues.length <= MAX_LISTED_CUES) printColumns(cues.map((cue) => [`  tick ${cue.tick}`, cueText(cue)]));
  print(`\n${failureText(failure)}\n\nTo make a test of it:`);
  const range = `--from ${fromTick} --to ${failure.tick}`;
  print(`  tickreel extract ${shellWord(out)} ${range} --out test/case.tickreel --test test/case.test.ts`);
}

export function register(program: Command): void {
  const command = program
    .command("shrink")
    .description("Cut a session down to the fewest inputs that bring the same fault or broken invariant")
    .requiredOption("--out <file>", "the .tickreel file to write")
    .option("--from <tick>", "take the first failure at or after this tick", parseTick);
  withExamples(withJson(withSource(command)), "shrink bug.tickreel --out small.tickreel").action(run);
}
