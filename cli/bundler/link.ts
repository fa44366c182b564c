import { SCOPE_NAMES } from "../../room/engine/pinned/linkage.ts";
import { type Authored, debugInfoText } from "./authored.ts";
import { EXPORTS } from "./bundle.ts";
import { FUEL, guardLoops, METER } from "./loops.ts";
import { WASM } from "./wasm.ts";

/** The text of a `Linkage`: a game's modules as a factory. The engine sits outside it, so all copies of a game share that. */
export function linkageText(
  dir: string,
  entry: string,
  game: Pick<Authored, "script" | "names">,
  script = guardLoops(game.script),
): string {
  const parameters = `{ ${SCOPE_NAMES.join(", ")} }, ${WASM}, ${METER}`;
  return [
    `{ ${debugInfoText(dir, entry, { ...game, script })}, factory: (() => { "use strict"; return (${parameters}) => { var ${FUEL} = 0;`,
    `${script.code}return ${EXPORTS}; }; })() }`,
  ].join("\n");
}
