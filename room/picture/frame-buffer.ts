import type { Description, FieldDescription, FieldDescriptions } from "../abi/description.ts";
import type { Frame } from "../abi/frame.ts";
import type { Seen } from "../abi/history.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { blendEntity } from "../engine/blend.ts";
import { GLOBALS } from "../engine/schema.ts";
import { distanceOf, TeleportDetector } from "../engine/teleports.ts";
import { Mirror } from "./mirror.ts";

/** How much is kept while nothing is drawn, as in a hidden tab. */
const KEEP_SECONDS = 2;
/** The predicted present may be this many frames behind the newest, on a link with no delay. */
const MIN_FRAMES = 4;

/** The world as one frame left it. */
export interface BufferedFrame {
  tick: number;
  /** A whole frame. */
  whole: Frame;
  entities: readonly EntityData[];
  byId: ReadonlyMap<number, EntityData>;
  /** By id, the smooth fields that jumped since the frame before. */
  teleports: Map<number, string[]>;
}

/** A point between two frames. */
export interface Span {
  from: BufferedFrame;
  to: BufferedFrame;
  blend: number;
}

export function seenOf({ from, to, blend }: Span): Seen {
  return { from: from.tick, to: to.tick, blend };
}

/** The latest frames, and the pictures between them. */
export class FrameBuffer {
  /** Tells jumps from movement in the frames' smooth fields. */
  readonly detector = new TeleportDetector();
  readonly #description: Description;
  readonly #smoothFields: Map<string, FieldDescriptions>;
  readonly #mirror = new Mirror();
  #frames: BufferedFrame[] = [];
  /** Of the newest frame's smooth fields that moved, by id and name. */
  #speeds = new Map<string, number>();
  #position = 0;

  constructor(description: Description) {
    this.#description = description;
    this.#smoothFields = new Map(
      Object.entries({ ...description.entities, [GLOBALS]: description.globals }).map(([def, fields]) => [
        def,
        Object.fromEntries(Object.entries(fields).filter(([, { smooth }]) => smooth)),
      ]),
    );
  }

  /** Before the first frame, an empty world. */
  get newest(): BufferedFrame {
    return this.#frames.at(-1) ?? this.#capture();
  }

  smoothFieldsOf(def: string): FieldDescriptions {
    return this.#smoothFields.get(def) ?? {};
  }

  add(frame: Frame): void {
    if (frame.whole) [this.#frames, this.#position] = [[], 0];
    const before = this.#frames.at(-1);
    this.#mirror.apply(frame);
    const arrived = this.#capture();
    if (before?.tick === frame.tick) {
      // A room that stands still may send a tick again.
      this.#frames.splice(-1, 1, { ...arrived, teleports: before.teleports });
      return;
    }
    if (before) this.#findTeleports(frame, before, arrived);
    this.#frames.push(arrived);
    this.#dropBefore(frame.tick - KEEP_SECONDS * this.#description.tickRate);
  }

  /** The point at a fractional tick, or as near to it as the frames reach. It never goes back. */
  advanceTo(tick: number): Span {
    const { newest } = this;
    this.#position = Math.min(Math.max(tick, this.#position, this.#frames[0]?.tick ?? 0), newest.tick);
    this.#dropBefore(this.#position);
    const from = this.at(this.#position) ?? newest;
    const to = this.#frames.find(({ tick: later }) => later > this.#position) ?? from;
    return { from, to, blend: to === from ? 0 : (this.#position - from.tick) / (to.tick - from.tick) };
  }

  /** The newest frame at or before a tick, if it is still kept. */
  at(tick: number): BufferedFrame | undefined {
    return this.#frames.findLast((arrived) => arrived.tick <= tick);
  }

  after(tick: number): BufferedFrame[] {
    return this.#frames.filter((arrived) => arrived.tick > tick);
  }

  /** An entity of a span's earlier frame, as it is drawn. */
  blend(entity: EntityData, { to, blend }: Span): EntityData {
    const { id, def } = entity;
    return blendEntity(this.smoothFieldsOf(def), entity, to.byId.get(id), blend, to.teleports.get(id));
  }

  /** An entity as it is drawn. One that came after the span waits where it first was. */
  interpolate(id: number, span: Span): EntityData | undefined {
    const entity = span.from.byId.get(id);
    if (entity) return this.blend(entity, span);
    return this.#frames.find(({ tick, byId }) => tick > span.from.tick && byId.has(id))?.byId.get(id);
  }

  #capture(): BufferedFrame {
    const { tick, entities } = this.#mirror;
    const last = this.#frames.at(-1);
    const byId = last?.entities === entities ? last.byId : new Map(entities.map((one) => [one.id, one]));
    return { tick, whole: this.#mirror.toFrame(), entities, byId, teleports: new Map() };
  }

  #dropBefore(tick: number): void {
    while (this.#frames.length > MIN_FRAMES && (this.#frames[1]?.tick ?? tick) <= tick) this.#frames.shift();
  }

  #findTeleports(frame: Frame, before: BufferedFrame, { byId, teleports }: BufferedFrame): void {
    const ticks = frame.tick - before.tick;
    const speedsBefore = this.#speeds;
    const note = (id: number, name: string): unknown =>
      teleports.set(id, [...(teleports.get(id) ?? []), name]);
    const judge = (from: EntityData, to: EntityData, name: string, field: FieldDescription): boolean => {
      const speed = distanceOf(field, from[name], to[name]) / ticks;
      this.#speeds.set(`${to.id}.${name}`, speed);
      return this.detector.isTeleport(`${to.def}.${name}`, speed, speedsBefore.get(`${to.id}.${name}`) ?? 0);
    };
    this.#speeds = new Map();
    this.detector.fade(ticks / this.#description.tickRate);
    for (const { id } of frame.set ?? []) {
      const [from, to] = [before.byId.get(id), byId.get(id)];
      if (!from || !to) continue;
      for (const [name, field] of Object.entries(this.smoothFieldsOf(to.def))) {
        if (from[name] === to[name]) continue;
        const isTeleport = judge(from, to, name, field) || from.def !== to.def;
        // The room judges the fields that it rewinds, since its hit test must blend them alike.
        if (isTeleport && !this.#description.rewind?.[to.def]?.includes(name)) note(id, name);
      }
    }
    for (const { id, field } of frame.teleports ?? []) note(id, field);
  }
}
