import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";

const WEB = fileURLToPath(new URL("../web", import.meta.url));

const SHARED = {
  absWorkingDir: WEB,
  outdir: "public",
  bundle: true,
  minify: true,
  target: ["es2022", "safari16.4"],
  write: false,
  logLevel: "silent",
} satisfies BuildOptions;

/** The web app's files, by their paths under the platform's root. `index.html` is every page. */
export async function buildWeb(): Promise<Map<string, Uint8Array>> {
  const results = await Promise.all([
    build({
      ...SHARED,
      entryPoints: { index: "index.html", "app/icon": "icon.svg", "app/main": "main.tsx" },
      loader: { ".html": "copy", ".svg": "copy" },
      // Players never fetch the replay viewer.
      splitting: true,
      format: "esm",
      chunkNames: "app/[name]-[hash]",
    }),
    // These run under an opaque origin, which cannot import modules from the platform.
    build({
      ...SHARED,
      entryPoints: { "app/view-frame": "view-frame/main.ts", "app/game-worker": "game-worker/main.ts" },
      format: "iife",
    }),
  ]);
  const files = results.flatMap(({ outputFiles }) => outputFiles);
  const pathOf = (file: string): string => relative(join(WEB, SHARED.outdir), file).replaceAll(sep, "/");
  return new Map(files.map(({ path, contents }) => [pathOf(path), contents]));
}
