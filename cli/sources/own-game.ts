import type { LoadedGame } from "../../room/abi/simulation.ts";
import type { Build } from "../../room/sandbox/build.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { buildGame } from "../bundler/build-game.ts";
import { loadInNode } from "../sandbox/node.ts";

export interface OwnGame {
  build: Build;
  game: LoadedGame;
  sandbox: Sandbox;
}

/** Builds a folder that the user named. The code is their own, so it runs in this process. */
export async function loadOwnGame(folder: string, deadlineMs?: number): Promise<OwnGame> {
  const build = await buildGame(folder);
  const game = loadInNode(build, deadlineMs);
  return { build, game, sandbox: localSandbox(game, build.info) };
}
