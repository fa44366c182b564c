import type { Batch, Collection } from "./batch.ts";
import type { Cue } from "./cue.ts";
import type { Description } from "./description.ts";
import type { Entry, Failure } from "./entry.ts";
import type { Viewer } from "./frame.ts";
import type { Snapshot } from "./snapshot.ts";

/*
 * The interface between a build and its host. A build keeps the engine it was made with, so hosts support
 * every version ever released: add to this file, never change it. All of it is plain data, except `world`.
 */

export const ABI_VERSION = 1;

/** A build's `code` is a JavaScript expression whose value is this function. */
export type LoadGame = (wasm: Record<string, WebAssembly.Module>) => LoadedGame;

export interface LoadedGame {
  describe(): Description;
  /** A new world, after `setup`. Its first outcome carries what happened at tick 0, a fault included. */
  create(seed: number): Simulation;
  /** Fields that the snapshot lacks take their defaults. Kinds and fields that no longer fit are dropped. */
  restore(snapshot: Snapshot): Simulation;
  /** Runs `setup` on a world of its own, and says who changed what at tick 0. */
  traceSetup(seed: number): Stage[];
}

/** One world, with its own copy of the game's module scope. */
export interface Simulation {
  /** Plays new ticks: asks the bots, and takes a checksum each second, at a failure and at the end. */
  play(turn: Turn): Played;
  /** Replays recorded ticks. */
  run(script: Script): Outcome;
  /** Replays the next tick, and says who changed what. */
  trace(cues: Cue[]): Trace;
  snapshot(): Snapshot;
  checksum(): string;
  /** From now on, a tick's rows are collected as the world leaves that tick. `run` stops when the bounds are met. */
  collect(collection: Collection): void;
  /** Hands over the rows collected so far. Pass `last` to add those of the tick where the world stands. */
  columns(last: boolean): Batch;
  /** For each viewer, a `Frame` as exact JSON. A viewer that the previous call did not name gets a whole one. */
  visibleTo(viewers: Viewer[]): string[];
  /** The `World` that the game's code gets, read-only. It cannot leave the process that runs the build. */
  readonly world: object;
}

export interface Turn {
  /** Play stops earlier when the game ends, at a failure, or once it has logged a great deal. */
  toTick: number;
  /** In tick order. Those after the tick where play stops are not applied. */
  cues: Cue[];
  /** The players that the game's bot drives. Equal seeds give equal play, however the ticks are divided. */
  bots?: { players: string[]; seed: number };
  /** Asks for `visibleTo` after the last tick, which spares a room a second call into its sandbox. */
  viewers?: Viewer[];
  /** Where nobody watches: tries `visible` for every player once a second, to meet the faults that a room would. */
  tryVisible?: boolean;
}

export interface Script {
  /** The run stops earlier when the game ends, when collected rows meet their bounds, or after a great deal of log. */
  toTick: number;
  /** In tick order. Those at or before the world's tick are skipped, so a stopped script can be passed again. */
  cues: Cue[];
  /** In order: the ticks at which to take a checksum. */
  checksumTicks?: number[];
  stopAtFailure?: boolean;
  /**
   * For other code than was recorded. A `fault` cue is not applied: `visible`, the resources' `save` and the bot,
   * with this seed, are tried in its place, and only a fault of their own counts.
   */
  retryFaults?: { seed: number };
}

export interface Checksum {
  tick: number;
  checksum: string;
}

export interface Outcome {
  /** Where the world stands now. */
  tick: number;
  ended: Snapshot["ended"];
  locked: boolean;
  /** The collected rows have met their bounds; take them with `columns`. */
  full: boolean;
  checksums: Checksum[];
  log: Entry[];
  /** Each is in `log` as well. */
  failures: Failure[];
  /** Inputs that `onInput` turned down. They are recorded all the same. */
  refusals: { tick: number; player: string; reason: string }[];
  /** Cues that this code cannot apply, such as an input of a type that it lacks. They changed nothing. */
  unsupported: { cue: Cue; reason: string }[];
}

export interface Played extends Outcome {
  /** What to record: the cues that were applied, the bots' among them. */
  cues: Cue[];
  /** For the turn's `viewers`. */
  frames?: string[];
}

/** A place in the author's own code. */
export interface Place {
  file: string | null;
  line: number | null;
}

/** One write. `field` is null for a spawn or despawn itself; a spawn also writes each field, with `before` null. */
export interface Change extends Place {
  type: "spawn" | "write" | "despawn";
  def: string;
  id: number;
  field: string | null;
  before: unknown;
  after: unknown;
}

/** One step of a tick: a cue's hook, or a system. */
export interface Stage {
  /** The system's name, or the hook's, such as "onInput". */
  system: string;
  cue: Cue | null;
  /** In order. Writes that left the value as it was are not listed. */
  changes: Change[];
  /** Of the world after this stage. */
  checksum: string;
}

export interface Trace extends Outcome {
  stages: Stage[];
}
