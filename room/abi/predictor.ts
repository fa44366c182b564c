import type { Input } from "./cue.ts";
import type { Entry, Failure } from "./entry.ts";
import type { Frame } from "./frame.ts";
import type { Place } from "./simulation.ts";
import type { EntityData } from "./snapshot.ts";

/*
 * The interface between a build's predictor and a client. All of it is plain data, and it reads no clock: the same
 * calls in the same order give the same answers on every host.
 */

/** Predicted spawns have ids from here up, after any that a room gives out. They last only until the next `reset`. */
export const FIRST_PREDICTED_ID = 2 ** 30;

/** A build's `predictor.code` is a JavaScript expression whose value is this function. */
export type LoadPredictor = (
  wasm: Record<string, WebAssembly.Module>,
  options: PredictorOptions,
) => Predictor;

/** Makes a new predictor at each call. */
export type PredictorFactory = (options: PredictorOptions) => Predictor;

export interface PredictorOptions {
  /** Whose inputs are predicted. */
  player: string;
  /** Reports `notices`. It slows each read of a hidden field, so it is for the game's author. */
  explain?: boolean;
}

/** One long-lived world that runs a game's predicted code ahead of the room. */
export interface Predictor {
  /**
   * Rolls the world back, in place, to a whole frame, such as a mirror's. It keeps the frame's entities and skips
   * what is the same object next time, so they must not change. Give it the `events` and `causes` of all frames
   * since the last reset; it gives back those events that no run has fired already.
   */
  reset(frame: Frame): Entry[];
  /** Runs on from where the world stands. An input that is due by then is applied at the first tick, in order. */
  run(toTick: number, inputs: readonly PredictedInput[]): Prediction;
  /** By system or hook, what it has so far relied on that a client cannot match exactly. */
  readonly reliances?: ReadonlyMap<string, Reliance>;
}

/** A client's own copy of a resource, or a `world.onServer` that it skips. */
export type Reliance = "resource" | "server-code";

/** An input that the room has not acknowledged. Between two resets it is applied once, however often it is passed. */
export interface PredictedInput {
  seq: number;
  tick: number;
  input: Input;
  /** The entities of `rewind` kinds as they were drawn when it was sent, for `world.seenBy`. The frame's, if absent. */
  seen?: readonly EntityData[];
}

/** Where a predicted world stands. */
export interface Prediction {
  tick: number;
  /** The frame's entities that now differ from it, and the spawned ones, each with all that the player may see. */
  entities: EntityData[];
  /** The frame's entities that were despawned. */
  gone: number[];
  /** By id, why each spawned entity exists. The room's frame gives the same cause for its own. */
  causes: Record<number, string>;
  /** By kind, the fields that predicted code has changed in any run so far. It is a new object only when it has grown. */
  written: Readonly<Record<string, readonly string[]>>;
  /** The events of this run that the player would be sent, but for those that an earlier run has fired. */
  events: Entry[];
  /** The inputs of this run that `onInput` turned down. */
  refusals: { seq: number; reason: string }[];
  /** With `explain`: what makes this prediction differ from the room's play. Each is reported once. */
  notices: Notice[];
  /** Predicted code threw, or never finished. Until the next reset, nothing is predicted and nothing runs. */
  failure: Failure | null;
}

/** Something that predicted code wanted and a client lacks. */
export interface Notice extends Place {
  /** A hidden field reads as zero. A call stops at a random draw or the date. As modules load, both are made up. */
  kind: "hidden-read" | "random" | "date";
  /** The system or hook, or "load". */
  system: string;
  /** For a hidden read, such as "wrestler.vel". */
  field: string | null;
  /** One sentence for the author, with the place. */
  message: string;
}
