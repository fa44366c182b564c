import type { EntityPatch } from "./cue.ts";
import type { TunableValue } from "./description.ts";
import type { Entry } from "./entry.ts";
import type { Teleport } from "./history.ts";
import type { FieldValues } from "./seed.ts";
import type { Player } from "./snapshot.ts";

/** The id that `visible` gets for a spectator. No player may have it, and it owns nothing. */
export const SPECTATOR = "(spectator)";

/** The ways in which a frame can be written: as exact JSON, or as `binary-frame.ts` lays out. */
export const ENCODINGS = ["json", "binary"] as const;

export type Encoding = (typeof ENCODINGS)[number];

/** A `Frame` in one of the encodings. */
export type EncodedFrame = string | Uint8Array<ArrayBuffer>;

/** Whom a frame is made for. */
export interface Viewer {
  /** A player's id, `SPECTATOR`, or null to see everything. */
  player: string | null;
  /** Start again from nothing, as after a reconnect or a dropped frame. */
  whole?: boolean;
  /** Copied into the frame. */
  ack?: number;
  /** JSON, unless it is given. A build of abi 1 writes JSON whatever is asked. */
  encoding?: Encoding;
}

/** What changed, for one viewer, since that viewer's last frame. Empty parts are left out. */
export interface Frame {
  type: "state";
  tick: number;
  /** The `seq` of the viewer's latest input that this state has taken in or refused. */
  ack?: number;
  /** Forget everything that came before. */
  whole?: true;
  gone?: number[];
  /** Globals are the entity with id 0 and def `globals`. Fields that the viewer may not see are absent. */
  set?: EntityPatch[];
  /** By id, why predicted code spawned an entity that is new to the viewer. A prediction of it has the same cause. */
  causes?: Record<number, string>;
  /** Of the fields that `rewind` names, those that jumped since the viewer's last frame. */
  teleports?: Teleport[];
  /** Entries logged with `broadcast`, or with a `to` that names the viewer. */
  events?: Entry[];
  players?: Player[];
  tunables?: Record<string, TunableValue>;
  /** The room's options that the viewer may see. Only a whole frame has them. */
  options?: FieldValues;
  /** By player, the saved fields that the viewer may see, for each player where any of them changed. */
  saved?: Record<string, FieldValues>;
}
