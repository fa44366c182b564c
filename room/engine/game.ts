import type { TunableValue } from "../abi/description.ts";
import type { Severity } from "../abi/entry.ts";
import type { Fields, Values } from "./field.ts";

/** The types that a game's declaration implies. */
export interface Shape {
  entities: Record<string, Fields>;
  globals: Fields;
  tunables: Record<string, TunableValue>;
  inputs: Record<string, Fields>;
  resources: Record<string, unknown>;
  options: Fields;
  saved: Fields;
}

type Def<S extends Shape> = keyof S["entities"] & string;

/** An entity of one of the kinds `D`. */
export type Entity<S extends Shape = Shape, D extends Def<S> = Def<S>> = {
  [Kind in D]: { readonly id: number; readonly def: Kind; owner: string | null } & Values<
    S["entities"][Kind]
  >;
}[D];

/** One of a game's inputs, told apart by `type`. */
export type Input<S extends Shape = Shape> = {
  [Type in keyof S["inputs"] & string]: { type: Type } & Values<S["inputs"][Type]>;
}[keyof S["inputs"] & string];

/** An input as it is sent: fields that are left out take their defaults. */
export type SentInput<S extends Shape = Shape> = {
  [Type in keyof S["inputs"] & string]: { type: Type } & Partial<Values<S["inputs"][Type]>>;
}[keyof S["inputs"] & string];

/** The options of `world.log`. */
export interface LogOptions {
  /** The default is "info". */
  severity?: Severity;
  /** The entity that the entry is about, or its id. */
  entity?: number | { readonly id: number };
  /** Also hand the entry to every player's view, for a sound or an effect. */
  broadcast?: boolean;
  /** Hand it only to these players' views, as a private message. */
  to?: readonly string[];
}

/** The values of those fields that hold a number or a bigint. */
type Amounts<F extends Fields> = {
  [Name in keyof F as F[Name]["default"] extends number | bigint ? Name : never]?: F[Name]["default"];
};

/** Changes to a player's saved data, applied in this order. Unlike values, they add up when two rooms make them. */
export interface SavedChanges<F extends Fields = Fields> {
  set?: Partial<Values<F>>;
  add?: Amounts<F>;
  /** Keeps the greater of the saved value and this one. */
  max?: Amounts<F>;
  /** Keeps the lesser. */
  min?: Amounts<F>;
}

/** The past that a player was looking at. Fields that `rewind` does not name have their latest values. */
export interface SeenWorld<S extends Shape = Shape> {
  /** The entities of a `rewind` kind that were in the player's picture, in id order. Some may since have gone. */
  all<D extends Def<S>>(def: D): Readonly<Entity<S, D>>[];
  get(id: number): Readonly<Entity<S>> | undefined;
}

/** The state of a game, and every way to change it. */
export interface World<S extends Shape = Shape> {
  /** The tick being played. Tick 0 is `setup`. */
  readonly tick: number;
  /** The seconds in one tick. */
  readonly dt: number;
  readonly globals: Values<S["globals"]>;
  /** The declared values, or those that the room was tuned to. */
  readonly tunables: Readonly<S["tunables"]>;
  /** The room's options, which are fixed when it is made. */
  readonly options: Readonly<Values<S["options"]>>;
  readonly resources: Readonly<S["resources"]>;
  /** Players' ids, in the order they joined. To sort or shuffle them, copy the list first. */
  readonly players: readonly string[];
  /** Adds an entity. Ids count up from 1 and are never reused. */
  spawn<D extends Def<S>>(
    def: D,
    fields?: Partial<Values<S["entities"][D]>>,
    options?: { owner?: string | null },
  ): Entity<S, D>;
  /** Removes an entity. Doing so twice is harmless. */
  despawn(entity: { readonly id: number }): void;
  /** A new array in id order, safe to walk while spawning and despawning. */
  all<D extends Def<S>>(def: D): Entity<S, D>[];
  /** Those of `all(def)` that this player owns. */
  owned<D extends Def<S>>(def: D, player: string | null): Entity<S, D>[];
  /** The living entity with this id. */
  get(id: number): Entity<S> | undefined;
  /** The next number in [0, 1) from the world's seeded generator, as `Math.random()` gives. */
  random(): number;
  /** Adds an entry to the session's log. It copies its facts, and never throws. */
  log(kind: string, facts?: unknown, options?: LogOptions): void;
  /** A player's saved data: as at their join, plus this session's own changes. */
  saved(player: string): Readonly<Values<S["saved"]>>;
  /** Changes a player's saved data, here at once and then for good. A bot's lasts only for the session. */
  save(player: string, changes: SavedChanges<S["saved"]>): void;
  /** Has `onWake` called in this many seconds, asleep or not. There is one timer: a call replaces it, and null cancels it. */
  wakeIn(seconds: number | null): void;
  /** What a player was looking at when they sent their latest input. The game must declare `rewind`. */
  seenBy(player: string): SeenWorld<S>;
  /** Runs code that a client's prediction leaves out, and that is never sent to a client. */
  onServer(work: () => void): void;
  /** Starts a named stretch of play, such as a round. */
  beginPhase(type: string): void;
  /** Ends the open phase of this type, if there is one. */
  endPhase(type: string): void;
  /** Admits no new players. */
  lock(): void;
  /** Admits new players again. */
  unlock(): void;
  /** Ends the session once this tick is over. The result is logged. */
  end(result?: unknown): void;
}

/** State that a library keeps for itself, such as a physics world. */
export interface Resource<T, W = World> {
  create(): T;
  /** Must hold all that the library's future depends on. */
  save(resource: T): Uint8Array | string;
  /** Gets what `save` gave. The type is both, so that either kind of `load` needs no cast. */
  load(saved: Uint8Array & string): T;
  /**
   * Lets predicted code use the resource. A client makes its own with `create`, and calls this at each rollback to
   * add, remove and place its bodies from the world's fields. The room never calls it.
   */
  sync?(resource: T, world: W): void;
}

/** The parts of a game that are typed by its fields. */
export interface Hooks<S extends Shape> {
  /** Builds the world at tick 0. */
  setup?(world: World<S>): void;
  onJoin?(world: World<S>, player: string, details: { name: string }): void;
  /** The player is already gone from `world.players`. */
  onLeave?(world: World<S>, player: string): void;
  /** May return why the input is refused, which is sent to its player. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook that never refuses has no return statement.
  onInput?(world: World<S>, player: string, input: Input<S>): string | undefined | void;
  /** The time that `world.wakeIn` set has come. */
  onWake?(world: World<S>): void;
  /** By kind, the fields whose last half second `world.seenBy` can show. */
  rewind?: { [Kind in Def<S>]?: readonly (keyof S["entities"][Kind] & string)[] };
  /**
   * The systems that each client runs ahead of the room, or true for all. They, `onInput` and what they import
   * are sent to every player, so that code is public.
   */
  predict?: boolean | readonly string[];
  /** Run in this order, every tick. */
  systems?: Record<string, (world: World<S>) => void>;
  /** Checked after every tick. Each returns a message when it does not hold. They only read the world. */
  // biome-ignore lint/suspicious/noConfusingVoidType: an invariant that holds may fall off its end.
  invariants?: Record<string, (world: World<S>) => string | false | null | undefined | void>;
  /** Whether a player, or `SPECTATOR`, is sent an entity at all. It only reads the world. */
  visible?(world: World<S>, player: string, entity: Entity<S>): boolean;
  /** The inputs that a bot sends before the next tick. It only reads the world. */
  bot?(world: World<S>, player: string, random: () => number): SentInput<S>[] | undefined;
}

/** A game's name and timing. */
export interface Settings {
  /** The slug: lower-case letters, digits and hyphens. */
  name: string;
  /** Ticks in a second of play. */
  tickRate: number;
  /** How often the whole state is recorded. The default is 30. */
  keyframeSeconds?: number;
  /** The default is 16. */
  maxPlayers?: number;
  /** How long a dropped socket keeps its seat. The default is 30. */
  reconnectSeconds?: number;
  /** How many may watch a room without a seat. The default is 0. */
  spectators?: number;
  /**
   * For turn-based games: the room stops ticking `afterSeconds` after its last input (2), and keeps its world
   * and seats for `keepDays` (30), even with nobody connected.
   */
  sleep?: { afterSeconds?: number; keepDays?: number };
  /** The room's clock stops when no human has sent an input for this long; with false, never. The default is 600. */
  idleSeconds?: number | false;
}

/** What `defineGame` returns. */
export interface Game<S extends Shape = Shape> extends Settings, Hooks<S> {
  entities: S["entities"];
  globals?: S["globals"];
  tunables?: S["tunables"];
  inputs?: S["inputs"];
  options?: S["options"];
  saved?: S["saved"];
  resources?: { [Name in keyof S["resources"]]: Resource<S["resources"][Name], World<S>> };
  /** Never set. It carries the game's types to `WorldOf`, views and tests. */
  readonly shape?: S;
}

/** Any game at all, as a constraint. */
export interface AnyGame {
  readonly shape?: Shape;
}

/** The types of `typeof game`. */
export type ShapeOf<G extends AnyGame> = NonNullable<G["shape"]>;
