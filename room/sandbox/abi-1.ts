import type { Cue } from "../abi/cue.ts";
import type { Failure } from "../abi/entry.ts";
import type { EncodedFrame, Viewer } from "../abi/frame.ts";
import type { Seed } from "../abi/seed.ts";
import {
  ABI_VERSION,
  type LoadedGame,
  type Outcome,
  type Script,
  type Simulation,
  type Turn,
} from "../abi/simulation.ts";
import type { RandomState, Snapshot } from "../abi/snapshot.ts";
import { sizeFault } from "../engine/keyframe-size.ts";
import { seededRandom } from "../engine/random.ts";
import { isWatched } from "../engine/write-guard.ts";
import { hashText } from "../hash.ts";

/*
 * The adapter for builds of abi 1, which are stored data. It is the only code that knows how that version differs:
 * it has no `abi`, takes a number for a seed, keeps sfc32 alone, and lacks `wake` cues, `wakeIn`, `saves`, `ack`,
 * binary frames, `watch` and `keyframe`.
 */

/** As many bits of a key as a number holds. */
function numberOf(key: string): number {
  return Number.parseInt(key.slice(0, 13), 16);
}

function shortSeed(seed: Seed): number {
  return typeof seed === "number" ? seed : numberOf(seed.key);
}

/** Hashed first, since sfc32 gives its state away, and the key stays in the recording that came before. */
function sfc32State(state: RandomState): RandomState {
  return Array.isArray(state) ? state : seededRandom(numberOf(hashText(`${state.key} ${state.draws}`))).state;
}

function knownCues(cues: Cue[]): Cue[] {
  return cues.filter(({ type }) => type !== "wake");
}

function withAcks(frames: EncodedFrame[], viewers: Viewer[]): EncodedFrame[] {
  return frames.map((frame, index) => {
    const ack = viewers[index]?.ack;
    return ack === undefined ? frame : `${frame.slice(0, -1)},"ack":${ack}}`;
  });
}

/** A watch is a trace, which goes one tick at a time. */
function runScript(old: Simulation, { watch, ...script }: Script): Outcome {
  const cues = knownCues(script.cues);
  if (!watch) return old.run({ ...script, cues });
  const standing = old.run({ toTick: 0, cues: [] });
  if (standing.ended || standing.tick >= script.toTick) return standing;
  const { stages, ...outcome } = old.trace(cues);
  const writes = stages.flatMap(({ system, cue, changes: all }) => {
    const changes = all.filter((change) => isWatched(change, watch));
    return changes.length > 0 ? [{ tick: outcome.tick, system, cue, changes }] : [];
  });
  return {
    ...outcome,
    checksums: script.checksumTicks?.includes(outcome.tick) ? outcome.checksums : [],
    writes,
  };
}

function adaptSimulation(old: Simulation): Simulation {
  // Its bots have no key to draw from, and would play alike in every room.
  const [botSeed] = crypto.getRandomValues(new Uint32Array(1));
  let oversize: Failure | undefined;

  function cuesOf({ cues }: Turn): Cue[] {
    if (!oversize) return knownCues(cues);
    const tick = oversize.tick + 1;
    return [{ tick, type: "fault", failure: { ...oversize, tick } }];
  }

  return {
    play(turn) {
      const bots = turn.bots && { ...turn.bots, seed: turn.bots.seed ?? botSeed };
      const { frames, ...played } = old.play({ ...turn, bots, cues: cuesOf(turn) });
      return {
        ...played,
        wakeIn: null,
        saves: [],
        ...(frames && { frames: withAcks(frames, turn.viewers ?? []) }),
      };
    },
    run: (script) => ({ ...runScript(old, script), wakeIn: null }),
    trace: (cues) => ({ ...old.trace(knownCues(cues)), wakeIn: null }),
    snapshot: () => old.snapshot(),
    keyframe() {
      const snapshot = old.snapshot();
      oversize = sizeFault(snapshot);
      return oversize ? null : snapshot;
    },
    checksum: () => old.checksum(),
    collect: (collection) => old.collect(collection),
    columns: (last) => old.columns(last),
    visibleTo: (viewers) => withAcks(old.visibleTo(viewers), viewers),
    get world() {
      return old.world;
    },
  };
}

/** What a build's code gave, with the latest interface whichever version it has. */
export function withLatestAbi(game: LoadedGame): LoadedGame {
  if (game.abi === ABI_VERSION) return game;
  return {
    abi: ABI_VERSION,
    describe: () => game.describe(),
    create: (seed) => adaptSimulation(game.create(shortSeed(seed))),
    restore: (snapshot) =>
      adaptSimulation(game.restore({ ...snapshot, random: sfc32State(snapshot.random) })),
    traceSetup: (seed) => game.traceSetup(shortSeed(seed)),
  };
}

/** The seed to record beside the keyframe that it made: the one that makes the same world on any build. */
export function seedAsUsed(seed: Seed, keyframe: Snapshot): Seed {
  return Array.isArray(keyframe.random) ? shortSeed(seed) : seed;
}
