import type { Severity } from "../../room/abi/entry.ts";
import type { AnyGame, Entity, SentInput, Shape, ShapeOf, World } from "../../room/engine/game.ts";
import type { Ending } from "../../room/protocol/socket.ts";

/** What one player may see of the world. It is frozen, and a field that is hidden from them is `undefined`. */
export interface ViewWorld<S extends Shape = Shape>
  extends Pick<World<S>, "tick" | "dt" | "tunables" | "options" | "saved"> {
  readonly globals: Readonly<World<S>["globals"]>;
  /** Players' ids, in the order they joined. */
  readonly players: readonly string[];
  /** The name that a player joined with, or "" for one who is not here. */
  nameOf(player: string | null): string;
  /** A new array in id order. An entity that changes is a new object, so remember entities by `id`. */
  all<D extends keyof S["entities"] & string>(def: D): Readonly<Entity<S, D>>[];
  /** Those of `all(def)` that this player owns. */
  owned<D extends keyof S["entities"] & string>(def: D, player: string | null): Readonly<Entity<S, D>>[];
  /** The visible entity with this id. */
  get(id: number): Readonly<Entity<S>> | undefined;
}

/** An entry that the game logged with `{ broadcast: true }`. */
export interface ViewEvent {
  tick: number;
  kind: string;
  severity: Severity;
  entity: number | null;
  /** As they were logged, after a trip through JSON. */
  facts: Record<string, unknown>;
}

/** The options of `send`. */
export interface SendOptions {
  /**
   * The input stays in force until the next of its type, as a direction does. It is sent only when it changes, and
   * again after a reconnect, a restart or autoplay, so that no key stays held. Send one as the view starts, too.
   */
  held?: boolean;
}

/** What a view is handed when it starts. */
export interface ViewContext<S extends Shape = Shape> {
  /** This player's id. For a spectator, and in a replay that shows everything, it is "", which owns nothing. */
  me: string;
  /** Sends an input as that player. In a replay it does nothing. */
  send(input: SentInput<S>, options?: SendOptions): void;
  /** Starts a new session with the same players, once this one has ended. In a replay it does nothing. */
  rematch(): void;
  /** A URL for a file of the game's `assets/` folder, such as `asset("coin.png")`. */
  asset(path: string): string;
}

/** What `draw` gets beside the world. */
export interface DrawFrame {
  /** Those since the last `draw`. */
  events: ViewEvent[];
  /** How the session ended, once it has. */
  ended: Ending | null;
  /** The room is sleeping: it plays no ticks, but its timer runs. */
  asleep: boolean;
}

/** A view that is running. */
export interface Drawing<S extends Shape = Shape> {
  /** Runs once a frame. */
  draw(world: ViewWorld<S>, frame: DrawFrame): void;
  /** The view shows the result of `world.end()` and offers a rematch, so the play page covers it with no notice. */
  drawsEnding?: boolean;
  /** Runs before the view is taken off the page. */
  dispose?(): void;
}

/** Sets up inside `element`, which fills the stage and has the keyboard's focus. */
export type View<S extends Shape = Shape> = (
  element: HTMLElement,
  context: ViewContext<S>,
) => Drawing<S> | Promise<Drawing<S>>;

/** Declares how a game is drawn and controlled, in live play and in replays alike. */
export function defineView<G extends AnyGame = AnyGame>(view: View<ShapeOf<G>>): View<ShapeOf<G>> {
  return view;
}
