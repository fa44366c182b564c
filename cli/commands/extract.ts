import { dirname } from "node:path";
import type { Command } from "commander";
import type { Segment } from "../../room/recording/segment.ts";
import { streamOf } from "../../room/recording/stream.ts";
import { extract } from "../../room/replay/extract.ts";
import { requireInputs } from "../../room/replay/other-code.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { refuseToOverwrite } from "../files/overwrite.ts";
import { regressionTest } from "../files/regression-test.ts";
import { saveRecording } from "../files/save-recording.ts";
import { saveStream } from "../files/save-stream.ts";
import { findFolder } from "../sources/game-folder.ts";
import { planTest } from "../sources/plan-test.ts";
import { type Source, useSource } from "../sources/source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseTick,
  refuseBackwardRange,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, printWarnings } from "../terminal/output.ts";

interface ExtractFlags extends PlatformOptions, JsonOption {
  from: number;
  to: number;
  out: string;
  test?: string;
  with?: string;
}

async function write({ stream, sandbox, build }: Source, source: string, flags: ExtractFlags): Promise<void> {
  const { from: fromTick, to: toTick, out, test } = flags;
  const { session, segments, tracks, warnings } = await extract(stream, sandbox, { fromTick, toTick });
  if (test) requireInputs(stream, "write a test");
  else if (flags.with !== undefined)
    warnings.push("--with does nothing without --test; `rerun` plays a session on other code.");
  const game =
    test && (flags.with ?? (await findFolder(sandbox.info, [".", dirname(test), dirname(source)])));
  const kept: Segment[] = [];
  if (game) for await (const segment of segments) kept.push(segment);
  // Code that does not build, or cannot play the range, must leave no files behind.
  const plan = game ? await planTest(streamOf(stream.game, kept), sandbox, game) : undefined;

  const reason = `ticks ${fromTick} to ${toTick} of session ${stream.header.session}`;
  const manifest = { game: stream.game, session, reason };
  const { inputs, bytes } = await saveRecording(out, {
    manifest,
    build,
    segments: game ? kept : segments,
    tracks,
  });
  if (test && game && plan) {
    await saveStream(test, [
      Buffer.from(regressionTest({ test, recording: out, game, toTick, failure: plan.failure })),
    ]);
    warnings.push(...plan.warnings);
  }

  printWarnings(warnings);
  if (flags.json)
    return printJson({ session, file: out, fromTick, toTick, inputs, bytes, test: test ?? null, warnings });
  const size = `${counted(inputs, "input")}, ${formatBytes(bytes)}`;
  print(`Extracted ticks ${fromTick} to ${toTick} as session ${session}: ${out} (${size})`);
  if (plan) print(`Wrote ${test}, which ${plan.outlook}.`);
}

async function run(source: string, flags: ExtractFlags): Promise<void> {
  await refuseToOverwrite(flags.out, source, flags.test);
  if (flags.test) await refuseToOverwrite(flags.test, source);
  await useSource(source, flags, (opened) => write(opened, source, flags));
}

export function register(program: Command): void {
  const command = program
    .command("extract")
    .description("Cut a range of ticks into a recording of its own, and write a test that plays it")
    .requiredOption("--from <tick>", "the tick whose state it starts from", parseTick)
    .requiredOption("--to <tick>", "its last tick", parseTick)
    .requiredOption("--out <file>", "the .tickreel file to write")
    .option("--test <file>", "also write a vitest test")
    .option(
      "--with <game-dir>",
      "the code that the test plays on and is judged by (default: the game's, if it can be found)",
    );
  withExamples(
    withJson(withSource(command)),
    "extract last --from 300 --to 412 --out test/fall.tickreel --test test/fall.test.ts",
  ).action((source: string, flags: ExtractFlags) => {
    refuseBackwardRange(command, flags);
    return run(source, flags);
  });
}
