import type { Command } from "commander";
import { MAX_BATCH_PIECES, MB } from "../../room/limits.ts";
import { batchJson, type IngestAnswer, type IngestBatchAnswer } from "../../room/protocol/ingest.ts";
import type { SweepAnswer } from "../../room/protocol/retention.ts";
import type { Recording } from "../../room/recording/file.ts";
import { type Manifest, textLine } from "../../room/recording/lines.ts";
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
import { print, printJson, printWarnings, startProgress } from "../terminal/output.ts";

/** Characters of JSON in one request, unless a single segment is longer. */
const BATCH_LENGTH = MB;

interface Imported {
  session: string;
  game: string;
  segments: number;
  trackSegments: number;
  /** The pieces, and the build, whose stored copies were damaged. */
  mended: number;
  /** The sessions that the sweep took to make room. */
  removed: string[];
  warnings: string[];
}

async function* inBatches(pieces: AsyncIterable<unknown>): AsyncGenerator<string[]> {
  let batch: string[] = [];
  let length = 0;
  for await (const piece of pieces) {
    const json = JSON.stringify(piece);
    if (batch.length === MAX_BATCH_PIECES || (batch.length > 0 && length + json.length > BATCH_LENGTH)) {
      yield batch;
      batch = [];
      length = 0;
    }
    batch.push(json);
    length += json.length;
  }
  if (batch.length > 0) yield batch;
}

/** Sends pieces of the recording's session. The sweep is left to the caller, who can then say what it took. */
async function sendPieces(
  platform: Platform,
  { game, room = "imported" }: Manifest,
  pieces: AsyncIterable<unknown>,
): Promise<IngestAnswer[]> {
  const all: IngestAnswer[] = [];
  for await (const batch of inBatches(pieces)) {
    const { answers } = await platform.json<IngestBatchAnswer>("POST", "/sessions/ingest", {
      query: { import: true, sweep: false },
      headers: { "Content-Encoding": "gzip" },
      body: textLine(batchJson({ game, room }, batch)),
    });
    all.push(...answers);
  }
  return all;
}

async function send(platform: Platform, recording: Recording): Promise<Imported> {
  const { manifest, stream, build, segmentJson } = recording;
  const { session, game } = manifest;
  const progress = startProgress();
  const index: typeof stream.index = [];
  async function* readablePieces(): AsyncGenerator<unknown> {
    for (const ref of stream.index) {
      progress.show(`Importing segment ${index.length + 1} of ${stream.index.length}`);
      if (!(await stream.segment(ref.seq))) continue;
      index.push(ref);
      yield segmentJson(ref.seq);
    }
    yield* stream.tracks();
  }

  const storedBuild = build && (await platform.storeBuild(build));
  const answers = await sendPieces(platform, manifest, readablePieces()).finally(progress.done);
  if (index.length > 0 && stream.trackCuts.length > 0)
    await platform.json("PUT", route`/sessions/${session}/cuts`, { json: { cuts: stream.trackCuts } });
  const { removed } = await platform.json<SweepAnswer>("POST", "/sweep", { query: { game } });

  const stored = answers.filter((answer) => answer.stored);
  const refused = answers.length - stored.length;
  const mended = [...stored, storedBuild].filter((answer) => answer?.mended).length;
  const damaged = recording.damagedPlaces + stream.index.length - index.length;
  const { gaps, complete } = coverageOf({ index, header: stream.header });
  const warnings = [
    damaged > 0 && `The file is cut or damaged in ${counted(damaged, "place")}; the rest was imported.`,
    !complete && "The session is incomplete.",
    ...gaps.map(({ fromTick, toTick }) => `Ticks ${fromTick} to ${toTick} are missing.`),
    !build &&
      stream.header.build !== OBSERVED_BUILD &&
      "The file holds no build; the session plays only where its build is stored.",
    refused > 0 && `The platform refused ${counted(refused, "track segment")} as over its limits.`,
  ].filter((warning) => warning !== false);
  return {
    session,
    game,
    segments: index.length,
    trackSegments: stored.length - index.length,
    mended,
    removed,
    warnings,
  };
}

async function importFile(path: string, options: PlatformOptions & JsonOption): Promise<void> {
  const recording = await openRecordingFile(path);
  const imported = await usePlatform(options, (platform) => send(platform, recording)).finally(
    recording.close,
  );
  printWarnings(imported.warnings);
  if (options.json) return printJson(imported);
  const { session, game, segments, mended, removed } = imported;
  print(`Imported session ${session} of ${game} (${counted(segments, "segment")}).`);
  if (mended > 0) print(`This mended ${counted(mended, "damaged part")} of the stored copy.`);
  if (removed.length > 0) {
    print(
      `To stay within the caps of ${game}, the sweep removed ${counted(removed.length, "session")}: ${removed.join(", ")}.`,
      "`tickreel retention` raises the caps, and `tickreel keep` spares a session.",
    );
  }
}

export function register(program: Command): void {
  const command = program
    .command("import")
    .description("Put a .tickreel file into a platform, under the session's own id")
    .argument("<file>", "the recording");
  withExamples(withJson(withPlatform(command)), "import bug.tickreel").action(importFile);
}
