import type { Seed } from "../abi/seed.ts";
import type { Simulation, Stage } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import type { RebuildBatch, Rebuilt } from "../picture/rebuilder.ts";
import type { BuildInfo } from "./build.ts";

/** The methods of a simulation that can be called across a sandbox. */
export type SimulationMethod = Exclude<keyof Simulation, "world">;

/**
 * A simulation somewhere else. Calls run in the order they were made, so they need not wait for each other.
 * Any of them may reject with `simulation-lost`.
 */
export type RemoteSimulation = {
  [Method in SimulationMethod]: (
    ...args: Parameters<Simulation[Method]>
  ) => Promise<ReturnType<Simulation[Method]>>;
} & {
  /** Plays on through the next steps of a take, and draws its pictures. Nothing else may move this simulation then. */
  rebuild(batch: RebuildBatch): Promise<Rebuilt[]>;
  close(): Promise<void>;
};

/** A build, loaded where it can do no harm. Replay, tables, queries and rooms are written against this. */
export interface Sandbox {
  info: BuildInfo;
  create(seed: Seed): Promise<RemoteSimulation>;
  restore(snapshot: Snapshot): Promise<RemoteSimulation>;
  traceSetup(seed: Seed): Promise<Stage[]>;
}
