import { SCOPE_NAMES } from "../../room/engine/pinned/linkage.ts";
import { PACKAGE_ROOT } from "../package-root.ts";
import { type Authored, debugInfoText } from "./authored.ts";
import { bundle, EXPORTS } from "./bundle.ts";
import { FUEL, guardLoops, METER } from "./loops.ts";
import { WASM } from "./wasm.ts";

const engines = new Map<string, Promise<string>>();

/** An expression whose value is the `link` that one of the engine's files exports. */
export function engineCode(entry: string): Promise<string> {
  const code =
    engines.get(entry) ??
    bundle(PACKAGE_ROOT, {
      entryPoints: [entry],
      // Names stay, since messages quote them.
      minifyWhitespace: true,
      minifySyntax: true,
      // Node prints the whole line that an uncaught error came from.
      lineLimit: 200,
      tsconfigRaw: {},
    }).then((bundled) => `(() => {"use strict";${bundled.code}return ${EXPORTS}.link;})()`);
  engines.set(entry, code);
  return code;
}

/** The text of a `Linkage`: a game's modules as a factory. The engine sits outside it, so all copies of a game share that. */
export function linkageText(dir: string, entry: string, game: Pick<Authored, "script" | "names">): string {
  const script = guardLoops(game.script);
  const parameters = `{ ${SCOPE_NAMES.join(", ")} }, ${WASM}, ${METER}`;
  return [
    `{ ${debugInfoText(dir, entry, { ...game, script })}, factory: (() => { "use strict"; return (${parameters}) => { var ${FUEL} = 0;`,
    `${script.code}return ${EXPORTS}; }; })() }`,
  ].join("\n");
}
