import type { Description } from "../room/abi/description.ts";
import type { LoadedGame } from "../room/abi/simulation.ts";
import { loadGame } from "../room/engine/load.ts";
import type { GameRuntime } from "../room/engine/runtime.ts";

/** An observed game as the engine sees it: kinds and no code, so that only patches change its world. */
export function observedRuntime({
  name,
  tickRate,
  keyframeSeconds,
  entities,
  globals,
}: Description): GameRuntime {
  const game = { name, tickRate, keyframeSeconds, entities, globals };
  return { instantiate: () => game, pinned: (work) => work(), locate: () => null };
}

/** The game that replays an observed session. */
export function observedGame(description: Description): LoadedGame {
  return loadGame(observedRuntime(description));
}
