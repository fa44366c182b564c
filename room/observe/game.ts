import type { Description } from "../abi/description.ts";
import type { LoadedGame } from "../abi/simulation.ts";
import type { Game } from "../engine/game.ts";
import { loadGame } from "../engine/load.ts";

/** The game that replays an observed session: its kinds and no code, so that only patches change its world. */
export function observedGame({
  name,
  tickRate,
  keyframeSeconds,
  entities,
  globals,
}: Description): LoadedGame {
  const game: Game = { name, tickRate, keyframeSeconds, entities, globals };
  return loadGame({ instantiate: () => game, pinned: (work) => work(), locate: () => null });
}
