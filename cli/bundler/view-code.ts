import { realpath } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Loader, Plugin } from "esbuild";
import { bundleAuthored, debugInfoText } from "./authored.ts";
import { EXPORTS } from "./bundle.ts";
import { ownTickreel, reportReads } from "./plugins.ts";

const INLINED = "png jpg jpeg gif webp avif svg woff woff2 ttf otf mp3 ogg wav glb".split(" ");

const LOADERS: Record<string, Loader> = {
  ...Object.fromEntries(INLINED.map((ending) => [`.${ending}`, "dataurl"])),
  ".wasm": "binary",
};

/** Players are sent the view, so the game is an empty module to it: its types are there, and its values are not. */
function withoutGame(gamePath: string, gameName: string): Plugin {
  return {
    name: "without-game",
    setup(build) {
      build.onLoad({ filter: /./ }, ({ path }) =>
        path === gamePath ? { contents: "export {}" } : undefined,
      );
      // A named import of a value is an error already, but one through `import * as` is only a warning.
      build.onEnd(({ warnings }) => ({
        errors: warnings.filter(({ text }) => text.includes(`export in "${gameName}"`)),
      }));
    },
  };
}

/**
 * The view's `code` is an expression that adds its styles to the page, and whose value is its default export.
 * That function carries a line table as `debugInfo`; what the view throws as it loads, the function throws.
 */
export async function bundleView(
  dir: string,
  entries: { view: string; game: string },
  onRead: (path: string) => void,
): Promise<{ code: string; source: Record<string, string> }> {
  // esbuild follows links, in what it loads and in what it says.
  const gamePath = await realpath(join(dir, entries.game));
  const gameName = relative(dir, gamePath).replaceAll(sep, "/");
  const options = {
    stdin: { contents: `export { default } from "./${entries.view}";`, resolveDir: dir },
    minifyWhitespace: true,
    loader: LOADERS,
    plugins: [reportReads(onRead), ownTickreel, withoutGame(gamePath, gameName)],
  };
  const view = await bundleAuthored(dir, options, [
    [
      `export in "${gameName}"`,
      "players must not get the game's code; use `import type`, and move what both need into a file of its own",
    ],
    [`export in "${entries.view}" for import "default"`, "write `export default defineView(…)`"],
  ]);
  const styles = view.css
    ? `document.head.append(Object.assign(document.createElement("style"), { textContent: ${JSON.stringify(view.css)} }));`
    : "";
  const code = [
    `(() => {"use strict";${styles}const tickreelDebugInfo = { ${debugInfoText(dir, entries.view, view)} }; let tickreelView; try {`,
    `${view.script.code}tickreelView = ${EXPORTS}.default; } catch (error) { tickreelView = () => { throw error; }; }`,
    'return typeof tickreelView === "function" ? Object.assign(tickreelView, { debugInfo: tickreelDebugInfo }) : tickreelView; })()',
  ].join("\n");
  // To the view's bundle, the game is an empty file.
  const { [gameName]: _, ...source } = view.source;
  return { code, source };
}
