import type { Fields, Values } from "../room/engine/field.ts";
import type { LogOptions, Settings } from "../room/engine/game.ts";
import type { Sink } from "../room/recording/sink.ts";
import type { Loss } from "./upload-queue.ts";

type Kinds = Record<string, Fields>;

/** The options of `observe`. */
export interface ObserveOptions<E extends Kinds = Kinds, G extends Fields = Fields>
  extends Pick<Settings, "name" | "tickRate" | "keyframeSeconds"> {
  /** The kinds of entity and their fields, as `defineGame` takes them. */
  entities: E;
  globals?: G;
  sink: Sink;
  /** Keeps only this many seconds, in memory. They go to the sink on `save`, and at no other time. */
  keepSeconds?: number;
  /** About how much may wait for a slow sink before segments are dropped. The default is 64 MB. */
  bufferBytes?: number;
  /** Told when ticks begin to be dropped. The default warns on the console. */
  onLoss?(loss: Loss): void;
}

/** One entity in a frame. A field that is left out has its default; a property that was not declared is ignored. */
export type ObservedEntity<E extends Kinds = Kinds> = {
  [Def in keyof E & string]: { def: Def; id: number; owner?: string | null } & Partial<Values<E[Def]>>;
}[keyof E & string];

/** What became of a session. */
export interface Receipt {
  session: string;
  /** The ticks that never reached the sink. They are gaps in the session. */
  lost: Loss[];
}

/** Records a game that runs somewhere else. Only `save` and `close` wait for the sink, and neither rejects. */
export interface Observer<E extends Kinds = Kinds, G extends Fields = Fields> {
  /** The session's id. */
  readonly session: string;
  /** The tick of the latest frame; 0 before the first. */
  readonly tick: number;
  /**
   * Records the next tick: every living entity, and any globals. A global that is left out keeps its value. Values are copied.
   * Throws `invalid-input`, and records nothing, when the frame does not fit the declaration.
   */
  frame(entities: Iterable<ObservedEntity<E>>, globals?: Partial<Values<G>>): void;
  /** Adds an entry to the log, at the latest frame. It copies its facts, and never throws. */
  log(kind: string, facts?: unknown, options?: LogOptions): void;
  /** Starts a named stretch of play, such as a round, at the latest frame. */
  beginPhase(type: string): void;
  /** Ends the open phase of this type, if there is one. */
  endPhase(type: string): void;
  /** Flags this moment, and sends what there is. With `keepSeconds`, that is a session of its own. */
  save(reason: string): Promise<Receipt>;
  /** Ends the session. Frames and entries that come later are ignored. */
  close(): Promise<Receipt>;
}
