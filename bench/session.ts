import { strictEqual } from "node:assert/strict";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { loadOwnGame } from "../cli/sources/own-game.ts";
import type { Cue } from "../room/abi/cue.ts";
import { seededOrigin } from "../room/engine/origin.ts";
import { botNames, randomName } from "../room/names.ts";
import { recordHeadless } from "../room/recording/headless.ts";
import type { Segment } from "../room/recording/segment.ts";
import { type Stream, streamOf } from "../room/recording/stream.ts";
import type { Build } from "../room/sandbox/build.ts";
import type { Sandbox } from "../room/sandbox/sandbox.ts";

/** A game's folder in the checkout, and how it is played. */
export interface Scenario {
  folder: string;
  seconds: number;
  bots?: number;
  seed?: number;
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
export async function recordScenario(scenario: Scenario): Promise<Session> {
  const { folder, seconds, bots = 0 } = scenario;
  const { build, sandbox } = await loadOwnGame(join(PACKAGE_ROOT, folder));
  const { name, tickRate } = build.info.description;
  const ticks = seconds * tickRate;
  const seed = seededOrigin(scenario.seed ?? 1);
  const players = botNames(bots);
  const cues = players.map((player): Cue => ({ tick: 1, type: "join", player, name: player, bot: true }));
  const options = { session: randomName(), startedAt: Date.now(), build: build.info, seed };
  const turn = { toTick: ticks, cues, bots: { players } };
  const segments: Segment[] = [];
  for await (const segment of recordHeadless(await sandbox.create(seed), options, turn))
    segments.push(segment);
  strictEqual(segments.at(-1)?.header.endTick, ticks, `${name} ended before its ${seconds} s were up`);
  return { build, sandbox, segments, stream: streamOf(name, segments), ticks };
}
