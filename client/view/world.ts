import type { EntityData } from "../../room/abi/snapshot.ts";
import type { Entity, Shape } from "../../room/engine/game.ts";
import { GLOBALS, GLOBALS_ID } from "../../room/engine/schema.ts";
import type { Picture } from "../../room/picture/picture.ts";
import type { ViewWorld } from "./view.ts";

type Shown = Pick<Picture, "tick" | "entities" | "players" | "tunables" | "options" | "saved" | "keys">;

/** A picture as a view reads it. */
export function worldOf(picture: Shown, tickRate: number): ViewWorld {
  const { tick, entities, keys, players = [], tunables = {}, options = {}, saved = {} } = picture;
  const shown = new Map(entities.map((entity) => [entity.id, entity]));
  // An observed game with no globals may give their id to an entity.
  const holder = shown.get(GLOBALS_ID)?.def === GLOBALS ? shown.get(GLOBALS_ID) : undefined;
  const { id: _id, def: _def, owner: _owner, ...globals }: Partial<EntityData> = holder ?? {};
  if (holder) shown.delete(GLOBALS_ID);
  const kinds = new Map<string, EntityData[]>();
  for (const entity of shown.values()) {
    if (!kinds.get(entity.def)?.push(entity)) kinds.set(entity.def, [entity]);
  }
  const keysById = new Map(keys);
  // They were grouped by that very `def`.
  const all = <D extends string>(def: D) => [...(kinds.get(def) ?? [])] as Readonly<Entity<Shape, D>>[];
  return Object.freeze({
    tick,
    dt: 1 / tickRate,
    tunables,
    options,
    saved: (player) => (Object.hasOwn(saved, player) && saved[player]) || {},
    globals: Object.freeze(globals),
    players: Object.freeze(players.map(({ id }) => id)),
    nameOf: (player) => players.find(({ id }) => id === player)?.name ?? "",
    all,
    owned: (def, player) => all(def).filter(({ owner }) => owner === player),
    get: (id) => shown.get(keysById.get(id) ?? id),
  } satisfies ViewWorld);
}
