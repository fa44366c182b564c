import type { Batch, Collection } from "./batch.ts";
import type { Cue } from "./cue.ts";
import type { Description } from "./description.ts";
import type { Entry, Failure } from "./entry.ts";
import type { EncodedFrame, Viewer } from "./frame.ts";
import type { FieldValues, Seed } from "./seed.ts";
import type { Snapshot } from "./snapshot.ts";

/*
 * The interface between a build and its host. A build keeps the engine it was made with, so hosts support
 * every version ever released: this folder declares the latest, and room/sandbox/abi-1.ts adapts the one before.
 * All of it is plain data, except `world`.
 */

/** The version of this interface, which new builds have. */
export const ABI_VERSION = 2;

/** A build's `code` is a JavaScript expression whose value is this function. */
export type LoadGame = (wasm: Record<string, WebAssembly.Module>) => LoadedGame;

/** A build's game, from which any number of worlds can be made. */
export interface LoadedGame {
  readonly abi: typeof ABI_VERSION;
  describe(): Description;
  /** A new world, after `setup`. Its first outcome carries what happened at tick 0, a fault included. */
  create(seed: Seed): Simulation;
  /**
   * Fields that the snapshot lacks take their defaults, and those that are no longer declared are dropped.
   * Throws `schema-mismatch` for a value that no longer fits, and for what may be a rename without `was`.
   */
  restore(snapshot: Snapshot): Simulation;
  /** Runs `setup` on a world of its own, and says who changed what at tick 0. */
  traceSetup(seed: Seed): Stage[];
}

/** One world, with its own copy of the game's module scope. */
export interface Simulation {
  /** Plays new ticks: asks the bots, and takes a checksum each second, at a failure and at the end. */
  play(turn: Turn): Played;
  /** Replays recorded ticks. */
  run(script: Script): Outcome;
  /** Replays the next tick, and says who changed what. With `brief` it may leave out places and checksums, which are most of the cost. */
  trace(cues: Cue[], options?: { brief?: boolean }): Trace;
  snapshot(): Snapshot;
  /** A snapshot to record. For a world too large to store it is null, and the next tick that is played is a fault. */
  keyframe(): Snapshot | null;
  checksum(): string;
  /** From now on, a tick's rows are collected as the world leaves that tick. `run` stops when the bounds are met. */
  collect(collection: Collection): void;
  /** Hands over the rows collected so far. Pass `last` to add those of the tick where the world stands. */
  columns(last: boolean): Batch;
  /** For each viewer, a `Frame`. A viewer that the previous call did not name gets a whole one. */
  visibleTo(viewers: Viewer[]): EncodedFrame[];
  /** The `World` that the game's code gets, read-only. It cannot leave the process that runs the build. */
  readonly world: object;
}

/** What the game's bot is to do in a turn. */
export interface BotOrders {
  /** The players that it drives. */
  players: string[];
  /** Its random numbers follow from the world's key, however the ticks are divided. A seed varies them. */
  seed?: number;
  /** For a live room: a bot that throws is switched off, with a fault that does not end the session. */
  disableOnFault?: boolean;
}

/** New ticks to play. */
export interface Turn {
  /** Play stops earlier when the game ends, at a failure, or once its log and cues are heavy. */
  toTick: number;
  /** In tick order. Those after the tick where play stops are not applied. */
  cues: Cue[];
  bots?: BotOrders;
  /** Asks for `visibleTo` after the last tick, which spares a room a second call into its sandbox. */
  viewers?: Viewer[];
  /** Where nobody watches: tries `visible` for every player once a second, to meet the faults that a room would. */
  tryVisible?: boolean;
  /** For recorded cues on other code, as in a `Script`. */
  retryFaults?: Script["retryFaults"];
}

/** Recorded ticks to replay. */
export interface Script {
  /** The run stops earlier when the game ends, when collected rows meet their bounds, or after a great deal of log. */
  toTick: number;
  /** In tick order. Those at or before the world's tick are skipped, so a stopped script can be passed again. */
  cues: Cue[];
  /** In order: the ticks at which to take a checksum. */
  checksumTicks?: number[];
  stopAtFailure?: boolean;
  /** The caller does not read the log, so the outcome may leave it out. */
  quiet?: boolean;
  /**
   * For other code than was recorded. A `fault` cue is not applied: `visible`, the resources' `save` and the bot,
   * with this seed, are tried in its place, and only a fault of their own counts.
   */
  retryFaults?: { seed: number };
  /** Asks for the outcome's `writes`: the changes to one field of one entity, and its spawn and despawn. */
  watch?: { id: number; field: string };
}

/** The world's checksum at the end of one tick. */
export interface Checksum {
  tick: number;
  checksum: string;
}

/** What happened during a call, and the state that it left. */
export interface Outcome {
  /** Where the world stands now. */
  tick: number;
  ended: Snapshot["ended"];
  locked: boolean;
  /** The seconds until `onWake` is due, for a room that stops its clock to set an alarm by. */
  wakeIn: number | null;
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
  /** For a script's `watch`: the stages that changed it, if any did. */
  writes?: WatchedStage[];
  /** What a probe has read, if there is one in the build's code and it ran. */
  hits?: Hit[];
}

/** A stage of some tick, with only the changes that were asked for. */
export type WatchedStage = Omit<Stage, "checksum"> & { tick: number };

/** One value of a probe's expression. */
export interface Hit {
  tick: number;
  /** A copy, as plain data. It is null where the expression gave `undefined`, or threw. */
  value: unknown;
  /** Set where it gave `undefined`. */
  undefined?: true;
  /** What it threw. */
  error?: string;
  /** It changed a field, or spawned or despawned an entity. */
  wrote?: true;
}

/** One call of `world.save`. Its parts apply in this order: `set`, `add`, `max`, `min`. */
export interface SaveOperation {
  tick: number;
  player: string;
  set?: FieldValues;
  add?: FieldValues;
  max?: FieldValues;
  min?: FieldValues;
}

/** The outcome of new ticks. */
export interface Played extends Outcome {
  /** What to record: the cues that were applied, the bots' among them. */
  cues: Cue[];
  /** For the room to apply to stored data, in order and exactly once. A bot's are left out, and a replay has none. */
  saves: SaveOperation[];
  /** For the turn's `viewers`. */
  frames?: EncodedFrame[];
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

/** The outcome of one tick, with its stages. */
export interface Trace extends Outcome {
  stages: Stage[];
}
