import type { Description } from "../abi/description.ts";
import type { Entry } from "../abi/entry.ts";
import type { Frame } from "../abi/frame.ts";
import type { PredictedInput, Predictor } from "../abi/predictor.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { distanceOf } from "../engine/teleports.ts";
import { type Correction, findCorrections } from "./corrections.ts";
import type { BufferedFrame, FrameBuffer, Span } from "./frame-buffer.ts";
import { CORRECTION_STEPS, Offsets } from "./offsets.ts";
import { type Findings, type PredictedTick, Rollback, unchanged } from "./rollback.ts";
import type { SpawnKeys } from "./spawn-keys.ts";
import { type Instant, Timelines } from "./timelines.ts";

/** No clock takes prediction further than this from the newest frame, which bounds the cost of a rollback. */
const MAX_AHEAD_SECONDS = 3;
/** How long prediction stays off after it first fails. It doubles with each failure. */
const FIRST_RETRY_SECONDS = 2;

/** How far a rollback moved one smooth field from where it was being drawn. */
export interface Shift {
  id: number;
  field: string;
  distance: number;
}

/** What was found while making a picture. */
export interface Remarks extends Findings {
  corrections: Correction[];
  shifts: Shift[];
}

interface PresentOptions {
  description: Description;
  player: string;
  predictor: Predictor;
  buffer: FrameBuffer;
  keys: SpawnKeys;
  findsCorrections: boolean;
}

/** When a picture is drawn. `position` is the predicted clock in ticks, or 0. */
interface When {
  time: number;
  position: number;
  span: Span;
}

/** A predicted picture's entities, in id order unless there are keys. */
interface Drawn {
  tick: number;
  entities: EntityData[];
  spawned: PredictedTick["spawned"];
}

/** The last predicted picture, before its offsets. */
interface Last {
  time: number;
  tick: number;
  instant: Instant;
  entities: Map<number, EntityData>;
}

/** The predicted side of a picture: it rolls back when there is news, and hides the difference that this makes. */
export class Present {
  readonly #options: PresentOptions;
  readonly #rollback: Rollback;
  readonly #timelines: Timelines;
  readonly #offsets = new Offsets();
  #last: Last | undefined;
  #retry = { tick: 0, seconds: FIRST_RETRY_SECONDS };

  constructor(options: PresentOptions) {
    const { description, player, predictor, buffer, keys } = options;
    this.#options = options;
    this.#rollback = new Rollback(predictor, keys, description.tickRate);
    this.#timelines = new Timelines(description, player, buffer, keys);
  }

  get isSettling(): boolean {
    return !this.#offsets.isEmpty;
  }

  receive(frame: Frame): void {
    this.#rollback.receive(frame);
  }

  send(input: PredictedInput): void {
    this.#rollback.add(input);
  }

  /** Gives nothing while prediction is off. `events` are the room's since the last call. */
  draw({ time, position, span }: When, events: Entry[], remarks: Remarks): Drawn | undefined {
    const { buffer, description, findsCorrections } = this.#options;
    const { newest } = buffer;
    const isOn = position > 0 && newest.tick >= this.#retry.tick;
    const farthest = newest.tick + Math.ceil(MAX_AHEAD_SECONDS * description.tickRate);
    const clock = isOn ? Math.min(Math.max(position, newest.tick), farthest) : newest.tick;
    const tick = Math.floor(clock);
    // After a longer wait, nobody has a picture in mind that this one should follow on from.
    const last = this.#last && time - this.#last.time < CORRECTION_STEPS ? this.#last : undefined;
    const arrived = buffer.after(this.#rollback.base?.tick ?? newest.tick);
    if (this.#rollback.isStaleFor(tick)) {
      const { ticks } = this.#rollback;
      this.#rollback.reset(newest, events, remarks);
      if (findsCorrections && isOn) remarks.corrections = this.#correctionsIn(arrived, ticks);
    }
    this.#rollback.run(findsCorrections ? 0 : Math.min(tick, last?.tick ?? tick) - 1, tick, remarks);
    // A predictor that is stuck says so at each reset.
    if (!isOn) remarks.failure = null;
    if (remarks.failure) {
      const { seconds } = this.#retry;
      this.#retry = { tick: newest.tick + seconds * description.tickRate, seconds: 2 * seconds };
    }
    const instant = isOn && !remarks.failure && this.#instantAt(tick, clock - tick, span);
    if (!instant) {
      this.#last = undefined;
      this.#offsets.clear();
      return undefined;
    }

    this.#offsets.expire(time);
    const hasNews = instant.after !== last?.instant.after;
    const wasPredicted = hasNews ? this.#predictedFields() : [];
    if (hasNews) this.#timelines.update(instant, tick, tick !== this.#last?.tick);
    const fields = hasNews ? [...wasPredicted, ...this.#predictedFields()] : [];
    if (last && hasNews) this.#hideChanges(fields, last, { time, tick, arrived }, remarks.shifts);
    const entities = this.#timelines.drawAll(instant, tick);
    this.#last = { time, tick, instant, entities };
    const shown = Array.from(entities.values(), (entity) => this.#offsets.apply(entity, time));
    if (description.rewind) shown.sort((a, b) => a.id - b.id);
    return { tick, entities: shown, spawned: instant.after.spawned };
  }

  /** The clock shows the way from one tick to the next, so an input for the tick after shows within a tick. */
  #instantAt(tick: number, blend: number, span: Span): Instant | undefined {
    const { buffer } = this.#options;
    const [before, after] = [tick - 1, tick].map((at) => {
      const arrived = at <= buffer.newest.tick ? buffer.at(at) : undefined;
      return arrived ? unchanged(arrived) : this.#rollback.ticks.get(at);
    });
    return after && { span, before: before ?? after, after, blend };
  }

  #predictedFields(): [key: number, name: string][] {
    return [...this.#timelines.predicted].flatMap(([key, fields]) =>
      Array.from(fields.keys(), (name): [number, string] => [key, name]),
    );
  }

  /** Draws the last picture again with what is known now, and turns each difference into an offset. */
  #hideChanges(
    fields: [key: number, name: string][],
    last: Last,
    { time, tick, arrived }: { time: number; tick: number; arrived: BufferedFrame[] },
    shifts: Shift[],
  ): void {
    const { buffer, keys } = this.#options;
    const instant = last.tick <= tick && this.#instantAt(last.tick, last.instant.blend, last.instant.span);
    if (!instant) return;
    const done = new Set<string>();
    for (const [key, name] of fields) {
      const [drawn, entity] = [last.entities.get(key), this.#timelines.entityAt(instant.after, key)];
      const field = entity && buffer.smoothFieldsOf(entity.def)[name];
      if (!drawn || !entity || !field || this.#timelines.isRewound(entity) || done.has(`${key}.${name}`))
        continue;
      done.add(`${key}.${name}`);
      const right = this.#timelines.draw(entity, instant, last.tick)[name];
      const distance = distanceOf(field, drawn[name], right);
      if (distance > 0) shifts.push({ id: keys.idOf(key), field: name, distance });
      const hasJumped =
        arrived.some(({ teleports }) => teleports.get(keys.idOf(key))?.includes(name)) ||
        this.#timelines.isJump(`${entity.def}.${name}`, distance, Math.max(1, tick - instant.span.from.tick));
      if (hasJumped) this.#offsets.drop(key, name);
      else this.#offsets.add(key, name, field, drawn[name], right, time);
    }
  }

  #correctionsIn(frames: BufferedFrame[], ticks: Rollback["ticks"]): Correction[] {
    const { buffer, keys } = this.#options;
    const isSmooth = (def: string, name: string): boolean => Object.hasOwn(buffer.smoothFieldsOf(def), name);
    return findCorrections(frames, {
      ticks,
      written: this.#rollback.written,
      timelines: this.#timelines,
      keys,
      isSmooth,
    });
  }
}
