import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { formatBytes } from "../../room/units.ts";
import { saveStream } from "../files/save-stream.ts";
import { usePlatform } from "../platform/connect.ts";
import { openRecordingFile } from "../sources/recording-file.ts";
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

async function save(source: string, options: Options): Promise<{ session: string; bytes: number }> {
  if (isFile(source)) {
    const recording = await openRecordingFile(source);
    await recording.close();
    return {
      session: recording.manifest.session,
      bytes: await saveStream(options.out, createReadStream(source)),
    };
  }
  const { item, bytes } = await usePlatform(options, (platform) =>
    downloadSession(platform, source, options.out, options.game),
  );
  if (item.live)
    warn(`Session ${item.id} is still being played, so the file stops at about tick ${item.endTick}.`);
  else if (!item.complete) warn(`Session ${item.id} is incomplete: some of its segments never arrived.`);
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
