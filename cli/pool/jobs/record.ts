import type { Cue } from "../../../room/abi/cue.ts";
import type { FieldValues } from "../../../room/abi/seed.ts";
import { seededOrigin } from "../../../room/engine/origin.ts";
import { randomName } from "../../../room/names.ts";
import { recordHeadless } from "../../../room/recording/headless.ts";
import type { Build } from "../../../room/sandbox/build.ts";
import { type SavedRecording, saveRecording } from "../../files/save-recording.ts";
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
}

export interface RecordTask {
  seed: number;
  file: string;
}

export type Recorded = RecordTask & Omit<SavedRecording, "toTick"> & { session: string; ticks: number };

/** Gives the function that plays one seed headless, and writes its recording. */
export function seedRecorder({
  build,
  ticks,
  cues,
  bots,
  roomOptions,
}: RecordSettings): (task: RecordTask, onTick?: (tick: number) => void) => Promise<Recorded> {
  const { sandbox } = loadOwnBuild(build);
  return async ({ seed, file }, onTick) => {
    const session = randomName();
    const origin = seededOrigin(seed, roomOptions);
    const beginning = { session, startedAt: Date.now(), build: build.info, seed: origin };
    const turn = { toTick: ticks, cues, bots: { players: bots }, tryVisible: true };
    const segments = recordHeadless(await sandbox.create(origin), beginning, turn);
    const manifest = { game: build.info.description.name, session };
    const { toTick, ...saved } = await saveRecording(file, { manifest, build, segments }, onTick);
    return { session, file, seed, ticks: toTick, ...saved };
  };
}

/** Records one seed for each task, for `record --out DIR/`. */
export const job: Job<RecordSettings, RecordTask, Recorded> = {
  name: "record",
  start: async (settings) => ({ run: seedRecorder(settings) }),
};
