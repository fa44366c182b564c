import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { TickreelError } from "../../room/errors.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { coverageOf } from "../../room/recording/stream.ts";
import { counted, formatBytes } from "../../room/units.ts";
import { saveStream } from "../files/save-stream.ts";
import { usePlatform } from "../platform/connect.ts";
import { openRecordingFile, type RecordingFile } from "../sources/recording-file.ts";
import { downloadSession, isFile } from "../sources/source.ts";
import {
  type JsonOption,
  type PlatformOptions,
  parseName,
  withExamples,
  withJson,
  withSource,
} from "../terminal/options.ts";
import { print, printJson, warn } from "../terminal/output.ts";

interface Options extends PlatformOptions, JsonOption {
  out: string;
  game?: string;
}

/** Says so if the saved file is damaged, or lacks what the platform lists. */
async function warnOfDamage(path: string, item?: SessionItem): Promise<void> {
  const advice = item ? " Importing a good copy mends the stored session." : "";
  let recording: RecordingFile;
  try {
    recording = await openRecordingFile(path);
  } catch (error) {
    if (!(error instanceof TickreelError && error.code === "invalid-recording")) throw error;
    return warn(`warning: The session is damaged throughout: ${error.message}.${advice}`);
  }
  await recording.close();
  const { stream, build, damagedPlaces } = recording;
  const places = Math.max(damagedPlaces, (item?.segments ?? 0) - stream.index.length);
  if (places > 0) {
    const lost = coverageOf(stream).gaps.map(
      ({ fromTick, toTick }) => ` Ticks ${fromTick} to ${toTick} are lost.`,
    );
    warn(
      `warning: Session ${stream.header.session} is damaged in ${counted(places, "place")}.${lost.join("")}${advice}`,
    );
  }
  if (!build && stream.header.build !== OBSERVED_BUILD)
    warn(`warning: The session's build is damaged or missing, so the file does not play by itself.${advice}`);
}

async function save(source: string, options: Options): Promise<{ session: string; bytes: number }> {
  if (isFile(source)) {
    const recording = await openRecordingFile(source);
    await recording.close();
    const bytes = await saveStream(options.out, createReadStream(source));
    await warnOfDamage(options.out);
    return { session: recording.manifest.session, bytes };
  }
  const { item, bytes } = await usePlatform(options, (platform) =>
    downloadSession(platform, source, options.out, options.game),
  );
  if (item.live)
    warn(`Session ${item.id} is still being played, so the file stops at about tick ${item.endTick}.`);
  else if (!item.complete)
    warn(`Session ${item.id} is incomplete: some of its segments never arrived, or were lost.`);
  await warnOfDamage(options.out, item);
  return { session: item.id, bytes };
}

async function download(source: string, options: Options): Promise<void> {
  const { session, bytes } = await save(source, options);
  if (options.json) printJson({ session, file: options.out, bytes });
  else print(`Saved session ${session} as ${options.out} (${formatBytes(bytes)}).`);
}

export function register(program: Command): void {
  const command = program
    .command("download")
    .description("Save a session as a .tickreel file, which plays anywhere")
    .requiredOption("--out <file>", "where to write it")
    .option("--game <slug>", 'whose session "last" means', parseName);
  withExamples(withJson(withSource(command)), "download last --out bug.tickreel").action(download);
}
