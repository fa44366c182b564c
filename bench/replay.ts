import { deepStrictEqual, ok } from "node:assert/strict";
import sumo from "../games/sumo/game.ts";
import type { EntityData } from "../room/abi/snapshot.ts";
import type { Game } from "../room/engine/game.ts";
import { pinnedMath } from "../room/engine/pinned/math.ts";
import { Playback } from "../room/replay/playback.ts";
import narrow from "./games/narrow/game.ts";
import reference from "./games/reference/game.ts";
import { cpuTimed, medians, type Row } from "./measure.ts";
import { playOnPlainObjects } from "./plain-world.ts";
import { NARROW, REFERENCE, recordScenario, type Scenario, type Session } from "./session.ts";

const SUMO: Scenario = { folder: "games/sumo", seconds: 600, bots: 4 };
const TILES: Scenario = { folder: "bench/games/tiles", seconds: 600 };

/** Replays a session, checking its checksums, and then gives what `read` finds. */
async function replay<T>(
  { stream, sandbox }: Session,
  read?: (playback: Playback) => Promise<T>,
): Promise<T | undefined> {
  const playback = new Playback(stream, sandbox);
  for await (const _step of playback.play());
  const found = await read?.(playback);
  await playback.close();
  deepStrictEqual(playback.fidelity.divergences, []);
  return found;
}

async function compare(name: string, scenario: Scenario, game: object, atMost: number): Promise<Row> {
  const session = await recordScenario(scenario);
  const keyframe = session.segments[0]?.keyframe;
  ok(keyframe);
  const cues = session.segments.flatMap((segment) => segment.cues);
  // Every game is a `Game`, but for the types of its own fields.
  const loop = (): EntityData[] => playOnPlainObjects(game as Game, keyframe, cues, session.ticks);
  deepStrictEqual((await replay(session, ({ simulation }) => simulation.snapshot()))?.entities, loop());
  const { ours, baseline } = await medians(15, {
    ours: () => cpuTimed(() => replay(session)),
    baseline: () => cpuTimed(loop),
  });
  const what = `Replay with checksums, ${name}, CPU in Node`;
  return { what, ours, against: "its code on plain objects", baseline, unit: "ms", target: { atMost } };
}

async function changeOneCell(): Promise<Row> {
  const session = await recordScenario(TILES);
  const { ours } = await medians(5, { ours: () => cpuTimed(() => replay(session)) });
  const what = "Replay of a tick that changes one cell of a 1 MB json field, CPU with set-up";
  return {
    what,
    ours: ours / session.ticks,
    against: "the limit",
    baseline: 0.02,
    unit: "ms",
    target: { atMost: 1 },
  };
}

export async function* measure(): AsyncGenerator<Row> {
  yield compare("reference shape", REFERENCE, reference, 2.2);
  yield compare("narrow game", NARROW, narrow, 2.2);
  // On plain objects, sumo plays the same bouts only with the functions that its build has.
  const { cos, sin, atan2, hypot } = pinnedMath(Math.random);
  Object.assign(Math, { cos, sin, atan2, hypot });
  yield compare("sumo with four bots", SUMO, sumo, 4.5);
  yield changeOneCell();
}
