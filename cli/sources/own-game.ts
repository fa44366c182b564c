import type { PredictorFactory, PredictorOptions } from "../../room/abi/predictor.ts";
import type { LoadedGame } from "../../room/abi/simulation.ts";
import type { Build } from "../../room/sandbox/build.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { buildGame } from "../bundler/build-game.ts";
import { loadInNode, loadPredictorInNode } from "../sandbox/node.ts";

export interface OwnGame {
  build: Build;
  game: LoadedGame;
  predictors: PredictorFactory | undefined;
  sandbox: Sandbox;
}

/** Loads a build that was made from the user's own folder, and so may run in this process. */
export function loadOwnBuild(build: Build, deadlineMs?: number): OwnGame {
  const game = loadInNode(build, deadlineMs);
  const predictors = build.predictor && ((options: PredictorOptions) => loadPredictorInNode(build, options));
  return { build, game, predictors, sandbox: localSandbox(game, build.info, predictors) };
}

/** Builds and loads a folder that the user named. */
export async function loadOwnGame(folder: string, deadlineMs?: number): Promise<OwnGame> {
  return loadOwnBuild(await buildGame(folder), deadlineMs);
}
