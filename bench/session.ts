import { join } from "node:path";
import { buildGame } from "../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { loadInNode } from "../cli/sandbox/node.ts";
import type { Cue } from "../room/abi/cue.ts";
import { randomName } from "../room/names.ts";
import type { Build } from "../room/recording/build.ts";
import { closeSegment, Recorder } from "../room/recording/recorder.ts";
import type { Segment } from "../room/recording/segment.ts";
import { type Stream, streamOf } from "../room/recording/stream.ts";
import { localSandbox } from "../room/sandbox/local.ts";
import type { Sandbox } from "../room/sandbox/sandbox.ts";

/** A game's folder in the checkout, and how it is played. */
export interface Scenario {
  folder: string;
  seconds: number;
  bots?: number;
}

export const REFERENCE: Scenario = { folder: "bench/games/reference", seconds: 27 };
export const NARROW: Scenario = { folder: "bench/games/narrow", seconds: 600 };

export interface Session {
  build: Build;
  sandbox: Sandbox;
  segments: Segment[];
  stream: Stream;
  ticks: number;
}

/** Plays and records a scenario in this process. */
export async function recordScenario({ folder, seconds, bots = 0 }: Scenario): Promise<Session> {
  const build = await buildGame(join(PACKAGE_ROOT, folder));
  const { name, tickRate } = build.info.description;
  const ticks = seconds * tickRate;
  const seed = 1;
  const players = Array.from({ length: bots }, (_, index) => `bot-${index + 1}`);
  const cues = players.map((player): Cue => ({ tick: 1, type: "join", player, name: player, bot: true }));
  const sandbox = localSandbox(loadInNode(build), build.info);
  const simulation = await sandbox.create(seed);
  const keyframe = await simulation.snapshot();
  const recorder = new Recorder({ session: randomName(), startedAt: Date.now(), build: build.info, keyframe, seed });
  const segments: Segment[] = [];
  while (recorder.tick < ticks) {
    const played = await simulation.play({ toTick: Math.min(ticks, recorder.dueTick), cues, bots: { players, seed } });
    if (played.ended) throw new Error(`${name} ended at tick ${played.tick}, before its ${seconds} s were up`);
    recorder.add(played);
    const final = played.tick === ticks;
    if (final || recorder.due) segments.push(await closeSegment(recorder, simulation, final));
  }
  await simulation.close();
  return { build, sandbox, segments, stream: streamOf(name, segments), ticks };
}
