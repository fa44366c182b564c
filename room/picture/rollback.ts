import type { Entry, Failure } from "../abi/entry.ts";
import type { Frame } from "../abi/frame.ts";
import {
  FIRST_PREDICTED_ID,
  type Notice,
  type PredictedInput,
  type Prediction,
  type Predictor,
} from "../abi/predictor.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { freezeDeep } from "../freeze.ts";
import type { BufferedFrame } from "./frame-buffer.ts";
import type { SpawnKeys } from "./spawn-keys.ts";

/** An input that is this long overdue was dropped, as by a rate limit. */
const GIVE_UP_SECONDS = 2;

/** The world at one tick: a frame, and how prediction has changed it. Entities go by their keys. */
export interface PredictedTick {
  base: BufferedFrame;
  /** Those that differ from the frame's, and the spawned ones. */
  changed: Map<number, EntityData>;
  gone: Set<number>;
  /** The predictor's id of each spawned one, with its key. */
  spawned: Map<number, number>;
}

/** A frame with nothing predicted. */
export function unchanged(base: BufferedFrame): PredictedTick {
  return { base, changed: new Map(), gone: new Set(), spawned: new Map() };
}

/** What the predictor has had to say. */
export interface Findings {
  events: Entry[];
  notices: Notice[];
  failure: Failure | null;
}

/** Runs a predictor from the newest frame with the inputs that the room has yet to acknowledge. */
export class Rollback {
  /** By kind, the fields that predicted code has ever changed. */
  written: Prediction["written"] = {};
  /** The predicted ticks since the last reset that were asked for. */
  ticks = new Map<number, PredictedTick>();
  readonly #predictor: Predictor;
  readonly #keys: SpawnKeys;
  readonly #tickRate: number;
  #inputs: PredictedInput[] = [];
  #causes: NonNullable<Frame["causes"]> = {};
  #base: BufferedFrame | undefined;
  #tick = 0;
  #isStale = true;

  constructor(predictor: Predictor, keys: SpawnKeys, tickRate: number) {
    this.#tickRate = tickRate;
    this.#predictor = predictor;
    this.#keys = keys;
  }

  /** The frame of the last reset. */
  get base(): BufferedFrame | undefined {
    return this.#base;
  }

  /** Takes a frame's news. The work waits for the next picture, so a burst of frames costs one rollback. */
  receive({ tick, ack = -1, causes = {}, gone = [] }: Frame): void {
    this.#isStale = true;
    this.#inputs = this.#inputs.filter(
      (input) => input.seq > ack && tick - input.tick < GIVE_UP_SECONDS * this.#tickRate,
    );
    for (const id of gone) delete this.#causes[id];
    Object.assign(this.#causes, causes);
  }

  add(input: PredictedInput): void {
    this.#inputs.push(input);
    if (input.tick <= this.#tick) this.#isStale = true;
  }

  /** Whether it must be reset before it can give this tick. */
  isStaleFor(tick: number): boolean {
    return this.#isStale || tick < this.#tick;
  }

  /** Goes back to a frame. Of the room's `events`, `findings` gets those that were not predicted. */
  reset(base: BufferedFrame, events: Entry[], findings: Findings): void {
    const news = this.#predictor.reset({ ...base.whole, events, causes: this.#causes });
    // The predictor knows which of its spawns each new entity is, though that may have come at another tick.
    const { causes, notices, failure } = this.#predictor.run(base.tick, []);
    for (const [id, cause] of Object.entries(causes)) this.#keys.confirm(Number(id), cause);
    findings.notices.push(...notices);
    findings.failure = failure;
    for (const event of news) findings.events.push(this.#keyed(event));
    this.ticks = new Map();
    this.#causes = {};
    this.#base = base;
    this.#tick = base.tick;
    this.#isStale = false;
  }

  /** Runs on to `toTick`, and keeps each tick from `fromTick`. */
  run(fromTick: number, toTick: number, findings: Findings): void {
    const base = this.#base;
    while (base && !findings.failure && this.#tick < toTick) {
      this.#tick = Math.min(Math.max(this.#tick + 1, fromTick), toTick);
      const prediction = this.#predictor.run(this.#tick, this.#inputs);
      findings.notices.push(...prediction.notices);
      findings.failure = prediction.failure;
      if (prediction.failure) return;
      const ahead = this.#aheadOf(base, prediction);
      for (const event of prediction.events) findings.events.push(this.#keyed(event, ahead));
      this.ticks.set(this.#tick, ahead);
      this.written = prediction.written;
    }
  }

  #aheadOf(base: BufferedFrame, { entities, gone, causes }: Prediction): PredictedTick {
    const ahead = { ...unchanged(base), gone: new Set(gone.map((id) => this.#keys.keyOf(id))) };
    for (const entity of entities) {
      const cause = entity.id >= FIRST_PREDICTED_ID ? causes[entity.id] : undefined;
      const key = cause === undefined ? this.#keys.keyOf(entity.id) : this.#keys.predict(cause, this.#tick);
      if (cause !== undefined) ahead.spawned.set(entity.id, key);
      ahead.changed.set(key, freezeDeep(key === entity.id ? entity : { ...entity, id: key }));
    }
    return ahead;
  }

  #keyed(event: Entry, ahead?: PredictedTick): Entry {
    const { entity } = event;
    return entity === null
      ? event
      : { ...event, entity: ahead?.spawned.get(entity) ?? this.#keys.keyOf(entity) };
  }
}
