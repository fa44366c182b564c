import type { Description } from "../room/abi/description.ts";
import type { Frame } from "../room/abi/frame.ts";
import type { EntityData } from "../room/abi/snapshot.ts";
import type { Entity, Shape } from "../room/engine/game.ts";
import { GLOBALS, GLOBALS_ID } from "../room/engine/schema.ts";
import { Mirror } from "./mirror.ts";
import type { ViewWorld } from "./view/view.ts";

/** One entity on its way from where it was drawn to where the latest frame put it. */
interface Glide {
  from: EntityData;
  startMs: number;
  endMs: number;
}

function blend(from: unknown, to: unknown, share: number): unknown {
  if (typeof from === "number" && typeof to === "number") {
    return Number.isFinite(to - from) && from !== to ? from + (to - from) * share : to;
  }
  if (typeof from !== "object" || typeof to !== "object" || from === null || to === null) return to;
  const parts = Object.entries(to).map(([axis, end]) => [axis, blend(Reflect.get(from, axis), end, share)]);
  return Object.freeze(Object.fromEntries(parts));
}

/**
 * The world as a view sees it. A smooth field sets off from the value that was last drawn, not from the previous
 * tick's, so a frame that comes early or late changes its pace and never makes it jump.
 */
export class SmoothedWorld {
  readonly #mirror = new Mirror();
  readonly #glides = new Map<number, Glide>();
  readonly #smoothFields: Map<string, string[]>;
  readonly #dt: number;

  constructor({ entities, globals, tickRate }: Pick<Description, "entities" | "globals" | "tickRate">) {
    this.#dt = 1 / tickRate;
    this.#smoothFields = new Map(
      Object.entries({ ...entities, globals }).map(([def, fields]) => [
        def,
        Object.keys(fields).filter((name) => fields[name]?.smooth),
      ]),
    );
  }

  /** Smooth fields reach this frame's values in `glideMs`. With 0, everything is there at once. */
  apply(frame: Frame, nowMs: number, glideMs: number): void {
    if (frame.whole || glideMs === 0) this.#glides.clear();
    for (const id of frame.gone ?? []) this.#glides.delete(id);
    for (const patch of frame.whole || glideMs === 0 ? [] : (frame.set ?? [])) {
      const before = patch.def === undefined ? this.#mirror.get(patch.id) : undefined;
      if (!before) this.#glides.delete(patch.id);
      else if (this.#smoothFields.get(before.def)?.some((name) => name in patch)) {
        this.#glides.set(patch.id, { from: this.#at(before, nowMs), startMs: nowMs, endMs: nowMs + glideMs });
      }
    }
    this.#mirror.apply(frame);
  }

  at(nowMs: number): ViewWorld {
    const { tick, tunables, players, entities, options, saved } = this.#mirror;
    const shown = new Map(entities.map((entity) => [entity.id, this.#at(entity, nowMs)]));
    // An observed game with no globals may give their id to an entity.
    const holder = shown.get(GLOBALS_ID)?.def === GLOBALS ? shown.get(GLOBALS_ID) : undefined;
    const { id: _id, def: _def, owner: _owner, ...globals }: Partial<EntityData> = holder ?? {};
    if (holder) shown.delete(GLOBALS_ID);
    const kinds = new Map<string, EntityData[]>();
    for (const entity of shown.values()) {
      if (!kinds.get(entity.def)?.push(entity)) kinds.set(entity.def, [entity]);
    }
    // They were grouped by that very `def`.
    const all = <D extends string>(def: D) => [...(kinds.get(def) ?? [])] as Readonly<Entity<Shape, D>>[];
    return Object.freeze({
      tick,
      dt: this.#dt,
      tunables,
      options,
      saved: (player) => (Object.hasOwn(saved, player) && saved[player]) || {},
      globals: Object.freeze(globals),
      players: Object.freeze(players.map(({ id }) => id)),
      nameOf: (player) => players.find(({ id }) => id === player)?.name ?? "",
      all,
      owned: (def, player) => all(def).filter(({ owner }) => owner === player),
      get: (id) => shown.get(id),
    } satisfies ViewWorld);
  }

  #at(entity: EntityData, nowMs: number): EntityData {
    const glide = this.#glides.get(entity.id);
    if (!glide || nowMs >= glide.endMs) return entity;
    const share = Math.max(0, (nowMs - glide.startMs) / (glide.endMs - glide.startMs));
    const shown = { ...entity };
    for (const name of this.#smoothFields.get(entity.def) ?? []) {
      if (name in entity) shown[name] = blend(glide.from[name], entity[name], share);
    }
    return Object.freeze(shown);
  }
}
