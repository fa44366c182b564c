import { transform } from "esbuild";
import { SCOPE_NAMES } from "../../room/engine/pinned/linkage.ts";
import { PACKAGE_ROOT } from "../package-root.ts";
import { type Authored, debugInfoText } from "./authored.ts";
import { bundle, EXPORTS } from "./bundle.ts";
import { FUEL, guardLoops, METER } from "./loops.ts";
import { WASM } from "./wasm.ts";

const engines = new Map<string, Promise<string>>();

/** The path by which esbuild labels a CommonJS module. It depends on where Tickreel is installed. */
const MODULE_LABEL = /"[^"\n]*node_modules\/[^"\n]*"(?=\(exports)/g;

async function bundleEngine(entry: string): Promise<string> {
  const bundled = await bundle(PACKAGE_ROOT, { entryPoints: [entry], tsconfigRaw: {} });
  const { code } = await transform(bundled.code.replace(MODULE_LABEL, "module"), {
    // Names stay, since messages quote them.
    minifyWhitespace: true,
    minifySyntax: true,
    // Node prints the whole line that an uncaught error came from.
    lineLimit: 200,
  });
  return `(() => {"use strict";${code}return ${EXPORTS}.link;})()`;
}

/** An expression whose value is the `link` that one of the engine's files exports. */
export function engineCode(entry: string): Promise<string> {
  const code = engines.get(entry) ?? bundleEngine(entry);
  engines.set(entry, code);
  return code;
}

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
