import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { ABI_VERSION } from "../../room/abi/simulation.ts";
import { TickreelError } from "../../room/errors.ts";
import { type Build, encodeBuild } from "../../room/sandbox/build.ts";
import { encodeSource } from "../../room/sandbox/source.ts";
import { ENGINE_VERSION } from "../../room/version.ts";
import { loadInNode } from "../sandbox/node.ts";
import { readAssets } from "./assets.ts";
import { bundleGame } from "./game-code.ts";
import { gitStamp } from "./git.ts";
import { bundlePredictor } from "./predictor/predictor-code.ts";
import { bundleView } from "./view-code.ts";

/** The behaviour of workerd that new builds ask for, and keep for good. */
const COMPATIBILITY_DATE = "2026-04-26";

const GAME_ENTRIES = ["game.ts", "game.js"];
const VIEW_ENTRIES = ["view.ts", "view.tsx", "view.js", "view.jsx"];

export interface BuildOptions {
  /** Gets the absolute path of each file that is read, even if the build then fails. */
  onRead?(path: string): void;
}

async function findFolder(given: string): Promise<string> {
  const found = await stat(given).catch(() => undefined);
  if (found?.isDirectory()) return realpath(given);
  const problem = found ? `${given} is a file` : `there is no folder ${given}`;
  throw new TickreelError("not-found", `${problem}; a game is a folder with a game.ts or game.js in it`);
}

/** Bundles a game's folder with the engine. It runs the game's modules in this process, to read their declaration. */
export async function buildGame(folder: string, options: BuildOptions = {}): Promise<Build> {
  const dir = await findFolder(folder);
  const names = await readdir(dir);
  const game = GAME_ENTRIES.find((name) => names.includes(name));
  const viewEntry = VIEW_ENTRIES.find((name) => names.includes(name));
  if (!game) {
    throw new TickreelError(
      "not-found",
      `${folder} has no game.ts or game.js; \`tickreel init <dir>\` makes a new game`,
    );
  }

  const sources = new Set<string>();
  function onRead(path: string): void {
    sources.add(path);
    options.onRead?.(path);
  }

  const bundled = await bundleGame(dir, game, onRead);
  const { code, wasm } = bundled;
  const view = viewEntry ? await bundleView(dir, { view: viewEntry, game }, onRead) : null;
  const assets = names.includes("assets") ? await readAssets(join(dir, "assets"), onRead) : {};
  const manifest = {
    abi: ABI_VERSION,
    engine: ENGINE_VERSION,
    compatibilityDate: COMPATIBILITY_DATE,
    git: await gitStamp(dir, sources),
    description: loadInNode({ code, wasm }).describe(),
  };
  const { description } = manifest;
  const predictor = description.predict && (await bundlePredictor(dir, game, bundled, description));
  const source = await encodeSource({ ...view?.source, ...bundled.source }, bundled.map);
  const build = await encodeBuild({
    manifest,
    code,
    wasm,
    view: view?.code ?? null,
    predictor,
    assets,
    sourceHash: source.hash,
  });
  return { ...build, source };
}
