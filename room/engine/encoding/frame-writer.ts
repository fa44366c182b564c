import type { Entry } from "../../abi/entry.ts";
import type { EncodedFrame } from "../../abi/frame.ts";
import type { Row } from "../row.ts";
import type { RowChanges } from "./row-changes.ts";

/** What every frame says, beside its entities. */
export interface FrameHead {
  tick: number;
  ack: number | undefined;
  whole: boolean;
  events: Entry[];
  /** Its other keys as exact JSON, each after a comma. */
  rest: string;
}

/** Writes one viewer's frames in one encoding, from a whole frame on. Only what `clearance` shows is written. */
export interface FrameWriter {
  introduce(row: Row, clearance: number): void;
  /** For a row that the viewer holds as it was before these changes. */
  update(changes: RowChanges, clearance: number): void;
  remove(id: number): void;
  /** Gives the frame, and begins the next. */
  finish(head: FrameHead): EncodedFrame;
}
