import type { Cue } from "../../../room/abi/cue.ts";
import type { FieldValues } from "../../../room/abi/seed.ts";
import { seededOrigin } from "../../../room/engine/origin.ts";
import { randomName } from "../../../room/names.ts";
import type { Lag } from "../../../room/protocol/lag.ts";
import { recordHeadless } from "../../../room/recording/headless.ts";
import { readSegments } from "../../../room/recording/stream.ts";
import type { Build } from "../../../room/sandbox/build.ts";
import { type SavedRecording, saveRecording } from "../../files/save-recording.ts";
import { type PredictionSummary, summarisePrediction } from "../../lag/summary.ts";
import { watchWithLag } from "../../lag/watch.ts";
import { loadOwnBuild } from "../../sources/own-game.ts";
import type { Job } from "../job.ts";

/** What is the same for every seed. */
export interface RecordSettings {
  build: Build;
  ticks: number;
  cues: Cue[];
  /** The players that the game's bot drives. */
  bots: string[];
  roomOptions?: FieldValues;
  /** Each player watches over this network, and the recording has what they saw. */
  lag?: Lag | undefined;
}

export interface RecordTask {
  seed: number;
  file: string;
}

export type Recorded = RecordTask &
  Omit<SavedRecording, "toTick"> & { session: string; ticks: number; prediction?: PredictionSummary };

/** Gives the function that plays one seed headless, and writes its recording. */
export function seedRecorder({
  build,
  ticks,
  cues,
  bots,
  roomOptions,
  lag,
}: RecordSettings): (task: RecordTask, onTick?: (tick: number) => void) => Promise<Recorded> {
  const { sandbox } = loadOwnBuild(build);
  // A deadline costs a thread for each call, and these ticks have already been played under one.
  const game = lag && loadOwnBuild(build, Infinity);
  return async ({ seed, file }, onTick) => {
    const session = randomName();
    const origin = seededOrigin(seed, roomOptions);
    const beginning = { session, startedAt: Date.now(), build: build.info, seed: origin };
    const turn = { toTick: ticks, cues, bots: { players: bots }, tryVisible: true };
    const segments = recordHeadless(await sandbox.create(origin), beginning, turn);
    const manifest = { game: build.info.description.name, session };
    const stream = game && (await watchWithLag(game, segments, lag, seed));
    const contents = stream ? { segments: readSegments(stream), tracks: stream.tracks() } : { segments };
    const { toTick, ...saved } = await saveRecording(file, { manifest, build, ...contents }, onTick);
    const prediction = stream && build.predictor && (await summarisePrediction(stream, game.sandbox));
    return { session, file, seed, ticks: toTick, ...saved, ...(prediction && { prediction }) };
  };
}

/** Records one seed for each task, for `record --out DIR/`. */
export const job: Job<RecordSettings, RecordTask, Recorded> = {
  name: "record",
  start: async (settings) => ({ run: seedRecorder(settings) }),
};
