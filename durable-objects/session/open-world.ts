import type { Played } from "../../room/abi/simulation.ts";
import type { Snapshot } from "../../room/abi/snapshot.ts";
import type { RemoteSimulation } from "../../room/sandbox/sandbox.ts";
import type { RoomSandbox } from "../host.ts";

/** A world, running in a sandbox, that a session can begin with. */
export interface OpenWorld {
  sandbox: RoomSandbox;
  simulation: RemoteSimulation;
  keyframe: Snapshot;
  /** Unless the world was carried over. */
  seed: number | undefined;
  /** What happened before the first tick, in `setup`. */
  first: Played;
}

export function randomSeed(): number {
  return crypto.getRandomValues(new Uint32Array(1))[0] ?? 0;
}

/** Creates a new world in this sandbox or, given a snapshot, restores that one. */
export async function openWorld(sandbox: RoomSandbox, from?: Snapshot): Promise<OpenWorld> {
  const seed = randomSeed();
  const simulation = await (from ? sandbox.restore(from) : sandbox.create(seed));
  try {
    const keyframe = await simulation.snapshot();
    const first = await simulation.play({ toTick: keyframe.tick, cues: [] });
    return { sandbox, simulation, keyframe, seed: from ? undefined : seed, first };
  } catch (error) {
    await simulation.close();
    throw error;
  }
}
