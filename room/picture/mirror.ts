import type { TunableValue } from "../abi/description.ts";
import type { Frame } from "../abi/frame.ts";
import type { FieldValues } from "../abi/seed.ts";
import type { EntityData, Player } from "../abi/snapshot.ts";
import { freezeDeep } from "../freeze.ts";

/** A client's copy of the world, kept current by frames. What it holds is frozen, and replaced on a change. */
export class Mirror {
  tick = 0;
  players: Player[] = [];
  tunables: Record<string, TunableValue> = {};
  options: FieldValues = {};
  /** By player. */
  saved: Record<string, FieldValues> = {};
  readonly #entities = new Map<number, EntityData>();
  #ordered: EntityData[] | undefined;

  apply(frame: Frame): void {
    if (frame.whole) {
      this.#entities.clear();
      this.players = [];
      this.tunables = {};
      this.options = freezeDeep(frame.options ?? {});
      this.saved = {};
    }
    this.tick = frame.tick;
    if (frame.players) this.players = freezeDeep(frame.players);
    if (frame.tunables) this.tunables = freezeDeep({ ...this.tunables, ...frame.tunables });
    if (frame.saved) this.saved = freezeDeep({ ...this.saved, ...frame.saved });
    for (const id of frame.gone ?? []) this.#entities.delete(id);
    for (const patch of frame.set ?? []) {
      const base = patch.def === undefined ? this.#entities.get(patch.id) : { def: patch.def, owner: null };
      if (base) this.#entities.set(patch.id, freezeDeep({ ...base, ...patch }));
    }
    if (frame.whole || frame.gone || frame.set) this.#ordered = undefined;
  }

  get(id: number): EntityData | undefined {
    return this.#entities.get(id);
  }

  /** In id order, the globals among them. An old entity may come into sight after a newer one. */
  get entities(): readonly EntityData[] {
    this.#ordered ??= [...this.#entities.values()].sort((a, b) => a.id - b.id);
    return this.#ordered;
  }

  /** The frame that makes another mirror equal to this one. */
  toFrame(): Frame {
    const { tick, players, tunables, options, saved } = this;
    return { type: "state", tick, whole: true, set: [...this.entities], players, tunables, options, saved };
  }
}
