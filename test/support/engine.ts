import { snapshotSchema } from "../../room/abi/snapshot.ts";
import { loadGame } from "../../room/engine/load.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import { closeSegment, Recorder } from "../../room/recording/recorder.ts";
import { streamOf } from "../../room/recording/stream.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import { ENGINE_VERSION } from "../../room/version.ts";

/**
 * A `defineGame` value in the engine, with no bundling: nothing is pinned, and failures have no file or line.
 * Pass a function that makes the game to give each simulation its own "module scope".
 */
export function loadPlain(game) {
  return loadGame({
    instantiate: (ambient) => (typeof game === "function" ? game(ambient) : game),
    pinned: (work) => work(),
    locate: () => null,
  });
}

export function plainSandbox(game, hash = "plain") {
  const loaded = loadPlain(game);
  const description = loaded.describe();
  const info = {
    hash,
    abi: loaded.abi,
    engine: ENGINE_VERSION,
    compatibilityDate: "2026-04-26",
    git: null,
    description,
  };
  return localSandbox(loaded, info);
}

/** A simulation restored from another's keyframe, which is written and read as a segment's would be. */
export function restoredCopy(game, simulation) {
  return game.restore(snapshotSchema.parse(parseExact(stringifyExact(simulation.snapshot()))));
}

export const join = (tick, player) => ({ tick, type: "join", player, name: player });
export const leave = (tick, player) => ({ tick, type: "leave", player });
export const input = (tick, player, sent) => ({ tick, type: "input", player, input: sent });

/** Plays and records a session. `states[tick]` is the live snapshot of each tick, if `keepStates`. */
export async function recordSession(sandbox, options) {
  const { ticks, cues = [], bots = [], seed = 1, session = "test", keepStates = false } = options;
  const simulation = await sandbox.create(seed);
  const keyframe = await simulation.snapshot();
  const recorder = new Recorder({
    session,
    startedAt: 1_798_000_000_000,
    build: sandbox.info,
    keyframe,
    seed,
  });
  const segments = [];
  const states = [keyframe];
  for (let over = false; !over; ) {
    const toTick = Math.min(ticks, keepStates ? recorder.tick + 1 : recorder.dueTick);
    const played = await simulation.play({
      toTick,
      cues,
      bots: { players: bots, seed: typeof seed === "number" ? seed : 0 },
    });
    recorder.add(played);
    if (keepStates) states[played.tick] = await simulation.snapshot();
    over = played.tick >= ticks || played.ended !== null;
    if (over || recorder.due) segments.push(await closeSegment(recorder, simulation, over));
  }
  await simulation.close();
  return { segments, states, stream: streamOf(sandbox.info.description.name, segments) };
}
