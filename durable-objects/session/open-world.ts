import type { Origin } from "../../room/abi/seed.ts";
import type { Played } from "../../room/abi/simulation.ts";
import type { Snapshot } from "../../room/abi/snapshot.ts";
import { requireStorable } from "../../room/engine/keyframe-size.ts";
import type { RemoteSimulation } from "../../room/sandbox/sandbox.ts";
import type { RoomSandbox } from "../host.ts";

/** A world, running in a sandbox, that a session can begin with. */
export interface OpenWorld {
  sandbox: RoomSandbox;
  simulation: RemoteSimulation;
  keyframe: Snapshot;
  /** Unless the world was carried over. */
  seed: Origin | undefined;
  /** What happened before the first tick, in `setup`. */
  first: Played;
}

/** Creates a world in this sandbox from an origin, or restores one from a snapshot. */
export async function openWorld(sandbox: RoomSandbox, from: Origin | Snapshot): Promise<OpenWorld> {
  const simulation = await ("tick" in from ? sandbox.restore(from) : sandbox.create(from));
  try {
    const keyframe = requireStorable(await simulation.snapshot());
    const first = await simulation.play({ toTick: keyframe.tick, cues: [] });
    return { sandbox, simulation, keyframe, seed: "tick" in from ? undefined : from, first };
  } catch (error) {
    await simulation.close();
    throw error;
  }
}
