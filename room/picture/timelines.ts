import type { Description } from "../abi/description.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { blendValue } from "../engine/blend.ts";
import { distanceOf, TeleportDetector } from "../engine/teleports.ts";
import type { FrameBuffer, Span } from "./frame-buffer.ts";
import type { PredictedTick } from "./rollback.ts";
import type { SpawnKeys } from "./spawn-keys.ts";

/** Where both timelines stand: the past between two frames, and the present between two predicted ticks. */
export interface Instant {
  span: Span;
  before: PredictedTick;
  after: PredictedTick;
  blend: number;
}

/** A smooth field of one entity that is drawn in the present. */
interface Predicted {
  /** The latest tick at which prediction had changed it. */
  tick: number;
  /** Of its step to that tick. */
  speed: number;
  /** The latest tick that it teleported to. */
  jumpedAt: number | undefined;
}

/**
 * Decides where each field of a predicted game is drawn. A smooth field is in the present from when prediction
 * changes it until the past has caught up with that change, and otherwise in the past. Others' entities of a `rewind`
 * kind are wholly in the past, and everything else is in the present.
 */
export class Timelines {
  /** By key and name. */
  readonly predicted = new Map<number, Map<string, Predicted>>();
  readonly #rewind: NonNullable<Description["rewind"]>;
  readonly #dt: number;
  readonly #player: string;
  readonly #buffer: FrameBuffer;
  readonly #keys: SpawnKeys;
  readonly #detector = new TeleportDetector();

  constructor({ rewind = {}, tickRate }: Description, player: string, buffer: FrameBuffer, keys: SpawnKeys) {
    this.#rewind = rewind;
    this.#dt = 1 / tickRate;
    this.#player = player;
    this.#buffer = buffer;
    this.#keys = keys;
  }

  isRewound({ def, owner }: EntityData): boolean {
    return owner !== this.#player && Object.hasOwn(this.#rewind, def);
  }

  /** The entity of this key at a tick. */
  entityAt({ base, changed, gone }: PredictedTick, key: number): EntityData | undefined {
    const entity = changed.get(key) ?? (gone.has(key) ? undefined : base.byId.get(this.#keys.idOf(key)));
    return entity && this.#keys.keyed(entity);
  }

  /** Whether a field that is off by this much after some ticks has jumped, and not merely strayed. */
  isJump(label: string, distance: number, ticks: number): boolean {
    return (
      this.#detector.isTeleport(label, distance / ticks, 0) &&
      this.#buffer.detector.isTeleport(label, distance / ticks, 0)
    );
  }

  /** Notes which fields prediction has changed by this tick, and how fast. */
  update({ span, before, after }: Instant, tick: number, isNewTick: boolean): void {
    if (isNewTick) this.#detector.fade(this.#dt);
    for (const [key, entity] of after.changed) {
      if (this.isRewound(entity)) continue;
      const [base, from] = [after.base.byId.get(this.#keys.idOf(key)), this.entityAt(before, key)];
      const fields = this.predicted.get(key) ?? new Map<string, Predicted>();
      for (const [name, field] of Object.entries(this.#buffer.smoothFieldsOf(entity.def))) {
        if (base && base[name] === entity[name]) continue;
        const [label, last] = [`${entity.def}.${name}`, fields.get(name)];
        const speed = from ? distanceOf(field, from[name], entity[name]) : 0;
        const speedBefore = last && last.tick < tick ? last.speed : 0;
        const isTeleport =
          this.#detector.isTeleport(label, speed, speedBefore) && this.isJump(label, speed, 1);
        const jumpedAt = isTeleport ? tick : last?.jumpedAt === tick ? undefined : last?.jumpedAt;
        this.predicted.set(key, fields.set(name, { tick, speed, jumpedAt }));
      }
    }
    for (const [key, fields] of this.predicted) {
      for (const [name, last] of fields) if (last.tick < span.from.tick) fields.delete(name);
      if (fields.size === 0) this.predicted.delete(key);
    }
  }

  /** An entity of the present as it is drawn, before any offset. */
  draw(entity: EntityData, instant: Instant, tick: number): EntityData {
    const { id: key, def } = entity;
    let shown: EntityData | undefined;
    let past: EntityData | undefined;
    for (const [name, field] of Object.entries(this.#buffer.smoothFieldsOf(def))) {
      const predicted = this.predicted.get(key)?.get(name);
      if (!Object.hasOwn(entity, name) || predicted?.jumpedAt === tick) continue;
      if (!predicted) past ??= this.#buffer.interpolate(this.#keys.idOf(key), instant.span);
      const from = (predicted ? this.entityAt(instant.before, key) : past)?.[name];
      if (from === undefined || from === entity[name]) continue;
      shown ??= { ...entity };
      shown[name] = predicted ? blendValue(field, from, entity[name], instant.blend) : from;
    }
    return shown ? Object.freeze(shown) : entity;
  }

  /** Every entity as it is drawn, before any offset, by key. */
  drawAll(instant: Instant, tick: number): Map<number, EntityData> {
    const { span, after } = instant;
    const drawn = new Map<number, EntityData>();
    for (const key of [
      ...after.base.entities.map(({ id }) => this.#keys.keyOf(id)),
      ...after.spawned.values(),
    ]) {
      const entity = this.entityAt(after, key);
      if (entity && !this.isRewound(entity)) drawn.set(key, this.draw(entity, instant, tick));
    }
    for (const entity of span.from.entities) {
      if (!Object.hasOwn(this.#rewind, entity.def)) continue;
      const key = this.#keys.keyOf(entity.id);
      // One that has just changed hands is in neither of the two usual places.
      if (!drawn.has(key) && (this.isRewound(entity) || this.entityAt(after, key)))
        drawn.set(key, this.#keys.keyed(this.#buffer.blend(entity, span)));
    }
    return drawn;
  }
}
