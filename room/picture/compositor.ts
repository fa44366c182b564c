import type { Input } from "../abi/cue.ts";
import type { Description } from "../abi/description.ts";
import type { Entry } from "../abi/entry.ts";
import type { Frame } from "../abi/frame.ts";
import type { Predictor } from "../abi/predictor.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { FrameBuffer, type Span, seenOf } from "./frame-buffer.ts";
import { type Clocks, PARTS_PER_TICK, type Picture } from "./picture.ts";
import { Present, type Remarks } from "./present.ts";
import { SpawnKeys } from "./spawn-keys.ts";

/** A hidden tab draws nothing. When it comes back, it should not play every sound that it missed. */
const EVENT_LIFE_SECONDS = 2;
/** A view that is slow to set up should still get the events of the game's start. */
const FIRST_EVENTS_LIFE_SECONDS = 15;
/** How many pictures back an input may have been aimed. */
export const MAX_INPUT_AGE = 15;

/** An input that is on its way to the room. */
export interface AimedInput {
  seq: number;
  tick: number;
  input: Input;
  /** How many pictures have been drawn since the one that it was aimed by. */
  age: number;
}

export interface CompositorOptions {
  description: Description;
  player: string;
  /** A new one, for a game that declares `predict`. */
  predictor?: Predictor;
  /** Lists `corrections`, at some cost. It changes no picture. */
  findsCorrections?: boolean;
}

/** A picture, and what was found while making it. */
export interface Composed extends Omit<Remarks, "events"> {
  picture: Picture;
}

/**
 * Makes a player's pictures. It is a pure function of its steps, with no clock or I/O of its own, so a replay of
 * those steps shows what the player saw. Tracks rely on that: a change to any picture needs a new track version.
 */
export class Compositor {
  readonly #description: Description;
  readonly #buffer: FrameBuffer;
  readonly #keys = new SpawnKeys();
  readonly #present: Present | undefined;
  /** The room's events that no picture has had, by the tick of their frame. */
  #events: { tick: number; entries: Entry[] }[] = [];
  /** Of the latest pictures, newest first. */
  #spans: Span[] = [];

  constructor({ description, player, predictor, findsCorrections = false }: CompositorOptions) {
    this.#description = description;
    this.#buffer = new FrameBuffer(description);
    const [buffer, keys] = [this.#buffer, this.#keys];
    this.#present =
      predictor && new Present({ description, player, predictor, buffer, keys, findsCorrections });
  }

  /** Whether the picture would change with time alone, while its clocks stand still. */
  get isSettling(): boolean {
    return this.#present?.isSettling ?? false;
  }

  receive(frame: Frame): void {
    this.#buffer.add(frame);
    this.#present?.receive(frame);
    const life = this.#spans.length > 0 ? EVENT_LIFE_SECONDS : FIRST_EVENTS_LIFE_SECONDS;
    const oldest = frame.tick - life * this.#description.tickRate;
    this.#events = frame.whole ? [] : this.#events.filter(({ tick }) => tick >= oldest);
    if (frame.events?.length) this.#events.push({ tick: frame.tick, entries: frame.events });
  }

  send({ seq, tick, input, age }: AimedInput): void {
    const [span, { rewind }] = [this.#spans[age], this.#description];
    const seen = rewind && span && this.#blend(span, ({ def }) => Object.hasOwn(rewind, def));
    this.#present?.send({ seq, tick, input, seen });
  }

  compose({ time, past, present }: Clocks): Composed {
    const span = this.#buffer.advanceTo(past === 0 ? Infinity : past / PARTS_PER_TICK);
    const { newest } = this.#buffer;
    this.#spans = [span, ...this.#spans.slice(0, MAX_INPUT_AGE)];
    // An event comes with the picture that shows its tick.
    const eventsTick = this.#present ? newest.tick : span.from.tick;
    const due = this.#events.filter(({ tick }) => tick <= eventsTick).flatMap(({ entries }) => entries);
    this.#events = this.#events.filter(({ tick }) => tick > eventsTick);

    const remarks: Remarks = { events: [], notices: [], failure: null, corrections: [], shifts: [] };
    const drawn = this.#present?.draw({ time, position: present / PARTS_PER_TICK, span }, due, remarks);
    const entities = drawn?.entities ?? this.#blend(span).map((entity) => this.#keys.keyed(entity));
    const keys = [...this.#keys.confirmed, ...(drawn?.spawned ?? [])];
    if (keys.length > 0) entities.sort((a, b) => a.id - b.id);
    this.#keys.prune(
      newest.tick - this.#description.tickRate,
      (id) => newest.byId.has(id) || span.from.byId.has(id),
    );

    const { events, ...found } = remarks;
    const { tick, players, tunables, options, saved } = (drawn ? newest : span.from).whole;
    const picture: Picture = {
      ...{ tick: drawn?.tick ?? tick, entities, players, tunables, options, saved, keys },
      ...{ events: this.#present ? events : due, seen: seenOf(span), frameTick: newest.tick },
    };
    return { picture, ...found };
  }

  #blend(span: Span, isWanted: (entity: EntityData) => boolean = () => true): EntityData[] {
    return span.from.entities.filter(isWanted).map((entity) => this.#buffer.blend(entity, span));
  }
}
