import type { Entry, Failure } from "../room/abi/entry.ts";
import type { Values } from "../room/engine/field.ts";
import type { AnyGame, SentInput, ShapeOf, World } from "../room/engine/game.ts";
import type { Sink } from "../room/recording/sink.ts";

/** What a simulator and a replay both show. */
interface SimulationState<G extends AnyGame> {
  readonly tick: number;
  /** The world at `tick`. Writing to it throws. */
  readonly world: World<ShapeOf<G>>;
  /** Equal for equal worlds. */
  readonly checksum: string;
  /** Whether the game has ended, by `world.end()` or by a fault. It then stays at that tick. */
  readonly ended: boolean;
  /** The faults and broken invariants up to `tick`; the latest 1,000 at most. */
  readonly failures: Failure[];
  /** The latest 1,000 entries of the log, up to `tick`. */
  readonly log: Entry[];
}

/** The options of `simulate`. */
export interface SimulateOptions<G extends AnyGame = AnyGame> {
  /** Seeds the world and the bots. The default is 1. */
  seed?: number;
  /** The room's options. Those left out take their defaults. */
  options?: Partial<Values<ShapeOf<G>["options"]>>;
  /** By player, the saved data that they join with. */
  saved?: Record<string, Partial<Values<ShapeOf<G>["saved"]>>>;
  /** Gets a recording on `save`, on a fault and when an invariant breaks. Without one, nothing is recorded. */
  sink?: Sink;
  /** Keeps only about this much of the past for the sink. The default is all of it. */
  keepSeconds?: number;
}

/** A game under a test's control. Joins, leaves, inputs and tunes take effect in the next tick. */
export interface Simulator<G extends AnyGame = AnyGame> extends SimulationState<G> {
  /** The latest 1,000 inputs that `onInput` turned down. */
  readonly refusals: { tick: number; player: string; reason: string }[];
  /** With `bot`, the game's bot drives the player. */
  join(player: string, options?: { name?: string; bot?: boolean }): void;
  leave(player: string): void;
  /** Throws `invalid-input` for what a room would refuse. `seenTick` is the past, whole or not, for `world.seenBy`. */
  input(player: string, input: SentInput<ShapeOf<G>>, options?: { seenTick?: number }): void;
  tune<Name extends keyof ShapeOf<G>["tunables"] & string>(
    name: Name,
    value: ShapeOf<G>["tunables"][Name],
  ): void;
  /** Lets this much time pass before the next tick, as a sleeping room does, for `wakeIn` and `Date.now()`. */
  sleep(seconds: number): void;
  /** Plays one tick, or this many. */
  step(ticks?: number): void;
  /** Sends what is kept to the sink, as a session of its own that gives this reason. */
  save(reason: string): Promise<{ session: string }>;
  /** Waits until the sink has all that was sent to it, unasked saves included. Rejects if any of it was lost. */
  flush(): Promise<void>;
}

/** The options of `openReplay`. */
export interface ReplayOptions {
  /** Plays even on code that has lost a kind or a field, or changed a field's type or the tick rate. */
  allowSchemaChange?: boolean;
}

/** A recording's inputs, played on a game's current code. It is never put back on the recorded state. */
export interface Replay<G extends AnyGame = AnyGame> extends SimulationState<G> {
  readonly firstTick: number;
  readonly lastTick: number;
  /** Where the world began to differ from the recording, up to `tick`. Only fields that both builds have count. */
  readonly divergences: { tick: number }[];
  /** Ticks that a missing or damaged segment cost. Play starts again from the keyframe after each. */
  readonly gaps: { fromTick: number; toTick: number }[];
  /** False for a recording with gaps, or without its end. */
  readonly complete: boolean;
  /** How many recorded inputs and events, up to `tick`, this code could not apply. */
  readonly unsupported: number;
  /** The fields that are not compared, and the recorded values that this code has no place for. */
  readonly warnings: string[];
  /** Goes to a tick, forward or back. Read `world` anew afterwards. */
  seek(tick: number): void;
}
