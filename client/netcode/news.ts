import type { Input } from "../../room/abi/cue.ts";
import type { Frame } from "../../room/abi/frame.ts";
import type { Seen } from "../../room/abi/history.ts";

/** When an input is meant for, and the picture that it was aimed by, where these are known. */
export interface Aim {
  tick?: number;
  seen?: Seen;
}

/** An input of a predicted game that the room has yet to acknowledge. */
export interface Pending extends Aim {
  seq: number;
  input: Input;
}

/** What a live picture is made from. It is plain data, so that it can go to a view's frame. */
export type News =
  | { type: "frame"; frame: Frame }
  /** The room's clock has started anew. At 0 ticks a second it stands still. */
  | { type: "pace"; session: string; ticksPerSecond: number; rttMs: number }
  /** A ping is back, which reached the room when its clock read `tick`. */
  | { type: "pong"; tick: number; rttMs: number }
  | ({ type: "sent" } & Pending)
  /** The connection is back, and the room has had no input after `seq`. */
  | { type: "lost"; seq: number };
