import type { Build } from "../sandbox/build.ts";
import type { Segment } from "./segment.ts";

/** One segment on its way to a sink, with all that a sink needs to begin a session from it. */
export interface Delivery {
  game: string;
  segment: Segment;
  /** The build that recorded it. An observed session has none. */
  build?: Build;
  /** Why a rolling window was saved. It goes into the recording's manifest. */
  reason?: string;
}

/** Where segments go. They arrive one at a time, in order; a write that rejects may be tried again. */
export interface Sink {
  /** A sink that is done at once returns nothing. `abandoned` fires when nobody waits for the write any more. */
  write(delivery: Delivery, abandoned?: AbortSignal): Promise<void> | void;
  /**
   * For a sink that can still write as its process exits: calls `listener` then, and from there on is done at once.
   * Gives a function that removes the listener.
   */
  onExit?(listener: (code: number) => void): () => void;
}
