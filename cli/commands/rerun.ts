import type { Command } from "commander";
import { randomName } from "../../room/names.ts";
import { rerun } from "../../room/replay/rerun.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { refuseToOverwrite } from "../files/overwrite.ts";
import { saveRecording } from "../files/save-recording.ts";
import { rememberFolder } from "../sources/game-folder.ts";
import { loadOwnGame } from "../sources/own-game.ts";
import { useSource } from "../sources/source.ts";
import { findingsJson, printFindings } from "../terminal/findings.ts";
import {
  type JsonOption,
  type PlatformOptions,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, printWarnings, startProgress } from "../terminal/output.ts";

interface RerunFlags extends PlatformOptions, JsonOption {
  with: string;
  out: string;
}

async function run(source: string, flags: RerunFlags): Promise<void> {
  const { out: file } = flags;
  await refuseToOverwrite(file, source);
  const { build, sandbox: other } = await loadOwnGame(flags.with);
  const session = randomName();
  const progress = startProgress();
  const played = await useSource(source, flags, async ({ stream, sandbox }) => {
    const { segments, warnings } = await rerun({ stream, sandbox, other }, session);
    const original = stream.header.session;
    const manifest = { game: stream.game, session, reason: `rerun of session ${original}` };
    const saved = await saveRecording(file, { manifest, build, segments }, (tick) =>
      progress.show(`Playing ${source}: tick ${tick}`),
    );
    return { session, original, file, ...saved, warnings };
  }).finally(progress.done);
  await rememberFolder(build.info, flags.with);

  printWarnings(played.warnings);
  if (flags.json) return printJson(findingsJson(played));
  const what = `${counted(played.inputs, "input")} of session ${played.original} up to tick ${played.toTick}`;
  print(`Played ${what} as session ${session}: ${file} (${formatBytes(played.bytes)})`);
  printFindings(played);
}

export function register(program: Command): void {
  const command = program
    .command("rerun")
    .description("Play a session's inputs straight through on other code, and write that as a new recording")
    .requiredOption("--with <game-dir>", "the code to play on")
    .requiredOption("--out <file>", "the .tickreel file to write");
  withExamples(withJson(withSource(command)), "rerun last --with games/sumo --out again.tickreel").action(
    run,
  );
}
