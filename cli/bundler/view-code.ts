import { realpath } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Loader, Plugin } from "esbuild";
import { bundle, exportExpression } from "./bundle.ts";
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

/** An expression that adds the view's styles to the page, and whose value is its default export. */
export async function bundleView(
  dir: string,
  entries: { view: string; game: string },
  onRead: (path: string) => void,
): Promise<string> {
  // esbuild follows links, in what it loads and in what it says.
  const gamePath = await realpath(join(dir, entries.game));
  const gameName = relative(dir, gamePath).replaceAll(sep, "/");
  const options = {
    stdin: { contents: `export { default } from "./${entries.view}";`, resolveDir: dir },
    minify: true,
    loader: LOADERS,
    plugins: [reportReads(onRead), ownTickreel, withoutGame(gamePath, gameName)],
  };
  const view = await bundle(dir, options, [
    [
      `export in "${gameName}"`,
      "players must not get the game's code; use `import type`, and move what both need into a file of its own",
    ],
    [`export in "${entries.view}" for import "default"`, "write `export default defineView(…)`"],
  ]);
  const styles = view.css
    ? `document.head.append(Object.assign(document.createElement("style"), { textContent: ${JSON.stringify(view.css)} }));`
    : "";
  return exportExpression(view, "default", styles);
}
