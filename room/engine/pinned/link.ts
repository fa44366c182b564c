import type { LoadGame } from "../../abi/simulation.ts";
import { loadGame } from "../load.ts";
import type { Linkage } from "./linkage.ts";
import { pinnedRuntime } from "./runtime.ts";

/** The entry of the engine's bundle. A build's code is a call to this. */
export function link(linkage: Linkage): LoadGame {
  return (wasm) => loadGame(pinnedRuntime(linkage, wasm));
}
