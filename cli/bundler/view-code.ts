import { join } from "node:path";
import type { Loader, Plugin } from "esbuild";
import { bundle, exportExpression } from "./bundle.ts";
import { ownTickreel, reportReads } from "./plugins.ts";

const INLINED = [
  "png",
  "jpg",
  "jpeg",
  "gif",
  "webp",
  "avif",
  "svg",
  "woff",
  "woff2",
  "ttf",
  "otf",
  "mp3",
  "ogg",
  "wav",
  "glb",
];

const LOADERS: Record<string, Loader> = {
  ...Object.fromEntries(INLINED.map((ending) => [`.${ending}`, "dataurl"])),
  ".wasm": "binary",
};

/** Players are sent the view, so the game is an empty module to it: its types are there, and its values are not. */
function withoutGame(gamePath: string, gameEntry: string): Plugin {
  return {
    name: "without-game",
    setup(build) {
      build.onLoad({ filter: /./ }, ({ path }) =>
        path === gamePath ? { contents: "export {}" } : undefined,
      );
      build.onEnd(({ errors, warnings }) => {
        const misuse = [...errors, ...warnings].find(({ text }) => text.includes(`export in "${gameEntry}"`));
        if (!misuse) return undefined;
        const text = `the view imports a value from ${gameEntry}, whose code players must not get; use \`import type\`, and move what both need into a file of its own`;
        return { errors: [{ text, location: misuse.location }] };
      });
    },
  };
}

/** An expression that adds the view's styles to the page, and whose value is its default export. */
export async function bundleView(
  dir: string,
  entries: { view: string; game: string },
  onRead: (path: string) => void,
): Promise<string> {
  const view = await bundle(dir, entries.view, {
    minify: true,
    loader: LOADERS,
    plugins: [reportReads(onRead), ownTickreel, withoutGame(join(dir, entries.game), entries.game)],
  });
  const styles = view.css
    ? `document.head.append(Object.assign(document.createElement("style"), { textContent: ${JSON.stringify(view.css)} }));`
    : "";
  return exportExpression(view, "default", styles);
}
