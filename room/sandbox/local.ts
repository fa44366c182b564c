import type { PredictorFactory } from "../abi/predictor.ts";
import type { LoadedGame } from "../abi/simulation.ts";
import type { BuildInfo } from "./build.ts";
import { portSandbox } from "./port.ts";
import type { Sandbox } from "./sandbox.ts";
import { serveGame } from "./serve-game.ts";

/** A game in this very process. It isolates nothing, so it is only for code that the caller trusts. */
export function localSandbox(game: LoadedGame, info: BuildInfo, predictors?: PredictorFactory): Sandbox {
  return portSandbox(
    serveGame(() => game, { predictors }),
    info,
  );
}
