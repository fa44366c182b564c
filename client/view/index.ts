import type { AnyGame, ShapeOf } from "../../room/engine/game.ts";
import type { ViewWorld } from "./view.ts";

export { defineView, type View, type ViewEvent } from "./view.ts";

/** The world that a view of `typeof game` draws. */
export type ViewWorldOf<G extends AnyGame> = ViewWorld<ShapeOf<G>>;
