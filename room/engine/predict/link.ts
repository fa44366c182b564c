import type { Description } from "../../abi/description.ts";
import type { LoadPredictor } from "../../abi/predictor.ts";
import { unpack } from "../../exact-json.ts";
import type { Game } from "../game.ts";
import type { Linkage } from "../pinned/linkage.ts";
import { pinnedRuntime } from "../pinned/runtime.ts";
import type { GameRuntime } from "../runtime.ts";
import { GamePredictor } from "./predictor.ts";

/** The parts of a declaration that clients get. */
const PREDICTED_PARTS = ["onInput", "systems", "resources"];

/** The bundler prunes what it can see in the declaration. Code that adds to the declaration afterwards escapes it. */
function requirePruned(game: Game, { predict = [] }: Description): Game {
  const systems = Object.keys(game.systems ?? {});
  const [extra] = [
    ...Object.keys(game).filter((part) => !PREDICTED_PARTS.includes(part)),
    ...systems.filter((name) => !predict.includes(name)).map((name) => `systems.${name}`),
    ...predict.filter((name) => !systems.includes(name)).map((name) => `systems.${name}`),
  ];
  if (extra)
    throw new TypeError(`${extra} is set outside the declaration; write it inside defineGame({ … })`);
  return game;
}

/** The entry of the predictor's bundle. A build's `predictor.code` is a call to this. */
export function link(linkage: Linkage, packedDescription: unknown): LoadPredictor {
  // The bundler packed a description.
  const description = unpack(packedDescription) as Description;
  return (wasm, options) => {
    const runtime = pinnedRuntime(linkage, wasm);
    const instantiate: GameRuntime["instantiate"] = (ambient) =>
      requirePruned(runtime.instantiate(ambient), description);
    return new GamePredictor({ ...runtime, instantiate }, description, options);
  };
}
