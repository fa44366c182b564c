import type { Command } from "commander";
import type { IngestAnswer } from "../../room/protocol/ingest.ts";
import type { Recording } from "../../room/recording/file.ts";
import { textLine } from "../../room/recording/lines.ts";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";
import { coverageOf } from "../../room/recording/stream.ts";
import { counted } from "../../room/units.ts";
import { type Platform, route } from "../platform/client.ts";
import { usePlatform } from "../platform/connect.ts";
import { openRecordingFile } from "../sources/recording-file.ts";
import {
  type JsonOption,
  type PlatformOptions,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson, startProgress, warn } from "../terminal/output.ts";

interface Imported {
  session: string;
  game: string;
  segments: number;
  trackSegments: number;
  warnings: string[];
}

async function send(platform: Platform, recording: Recording): Promise<Imported> {
  const { manifest, stream, build, segmentJson } = recording;
  const { session, game, room = "imported" } = manifest;
  const ingest = (segment: unknown): Promise<IngestAnswer> =>
    platform.json("POST", "/sessions/ingest", {
      query: { import: true },
      headers: { "Content-Encoding": "gzip" },
      body: textLine(JSON.stringify({ game, room, segment })),
    });

  if (build) await platform.storeBuild(build);
  const progress = startProgress();
  const index: typeof stream.index = [];
  const tracks = { stored: 0, refused: 0 };
  try {
    for (const ref of stream.index) {
      progress.show(`Importing segment ${index.length + 1} of ${stream.index.length}`);
      if (!(await stream.segment(ref.seq))) continue;
      await ingest(await segmentJson(ref.seq));
      index.push(ref);
    }
    for await (const track of stream.tracks())
      tracks[(await ingest(track)).stored ? "stored" : "refused"] += 1;
    if (index.length > 0 && stream.trackCuts.length > 0)
      await platform.json("PUT", route`/sessions/${session}/cuts`, { json: { cuts: stream.trackCuts } });
  } finally {
    progress.done();
  }

  const damaged = recording.damagedPlaces + stream.index.length - index.length;
  const { gaps, complete } = coverageOf({ index, header: stream.header });
  const warnings = [
    damaged > 0 && `The file is cut or damaged in ${counted(damaged, "place")}; the rest was imported.`,
    !complete && "The session is incomplete.",
    ...gaps.map(({ fromTick, toTick }) => `Ticks ${fromTick} to ${toTick} are missing.`),
    !build &&
      stream.header.build !== OBSERVED_BUILD &&
      "The file holds no build; the session plays only where its build is stored.",
    tracks.refused > 0 &&
      `The platform refused ${counted(tracks.refused, "track segment")} as over its limits.`,
  ].filter((warning) => warning !== false);
  return { session, game, segments: index.length, trackSegments: tracks.stored, warnings };
}

async function importFile(path: string, options: PlatformOptions & JsonOption): Promise<void> {
  const recording = await openRecordingFile(path);
  const imported = await usePlatform(options, (platform) => send(platform, recording)).finally(
    recording.close,
  );
  for (const warning of imported.warnings) warn(`warning: ${warning}`);
  if (options.json) printJson(imported);
  else
    print(
      `Imported session ${imported.session} of ${imported.game} (${counted(imported.segments, "segment")}).`,
    );
}

export function register(program: Command): void {
  const command = program
    .command("import")
    .description("Put a .tickreel file into a platform, under the session's own id")
    .argument("<file>", "the recording");
  withExamples(withJson(withPlatform(command)), "import bug.tickreel").action(importFile);
}
