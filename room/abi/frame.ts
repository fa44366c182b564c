import type { EntityPatch } from "./cue.ts";
import type { TunableValue } from "./description.ts";
import type { Entry } from "./entry.ts";
import type { Player } from "./snapshot.ts";

/** Whose eyes a frame is for. `null` sees everything. */
export interface Viewer {
  player: string | null;
  /** Start again from nothing, as after a reconnect or a dropped frame. */
  whole?: boolean;
}

/** What changed, for one viewer, since that viewer's last frame. It travels as exact JSON; empty parts are left out. */
export interface Frame {
  type: "state";
  tick: number;
  /** Forget everything that came before. */
  whole?: true;
  gone?: number[];
  /** Globals are the entity with id 0 and def `globals`. Fields that the viewer may not see are absent. */
  set?: EntityPatch[];
  /** Entries logged with `{ broadcast: true }`. */
  events?: Entry[];
  players?: Player[];
  tunables?: Record<string, TunableValue>;
}
