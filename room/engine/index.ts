import type { AnyGame, Entity, Input, ShapeOf, World } from "./game.ts";

export { SPECTATOR } from "../abi/frame.ts";
export { type ErrorCode, TickreelError } from "../errors.ts";
export { defineGame } from "./define.ts";
export { type Field, field, type Vec2, type Vec3 } from "./field.ts";
export type { Game } from "./game.ts";

/** The world of `typeof game`. */
export type WorldOf<G extends AnyGame> = World<ShapeOf<G>>;

/** An entity of `typeof game`, of the kind `D` or of any. */
export type EntityOf<
  G extends AnyGame,
  D extends keyof ShapeOf<G>["entities"] & string = keyof ShapeOf<G>["entities"] & string,
> = Entity<ShapeOf<G>, D>;

/** An input of `typeof game`. */
export type InputOf<G extends AnyGame> = Input<ShapeOf<G>>;
