import type { AnyGame, ShapeOf } from "../../room/engine/game.ts";
import type { ViewContext, ViewWorld } from "./view.ts";

export { defineView, type View, type ViewEvent } from "./view.ts";

/** What a view of `typeof game` is handed when it starts. */
export type ViewContextOf<G extends AnyGame> = ViewContext<ShapeOf<G>>;

/** The world that a view of `typeof game` draws. */
export type ViewWorldOf<G extends AnyGame> = ViewWorld<ShapeOf<G>>;
