import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";
import { DUCKDB_FILES, duckdbFiles } from "./duckdb-files.ts";
import { leanZod, zodWithoutJsonSchema } from "./lean-zod.ts";

const WEB = fileURLToPath(new URL("../web", import.meta.url));

const SHARED = {
  absWorkingDir: WEB,
  outdir: "public",
  bundle: true,
  minify: true,
  target: ["es2022", "safari16.4"],
  plugins: [leanZod, zodWithoutJsonSchema],
  write: false,
  logLevel: "silent",
} satisfies BuildOptions;

/** A bundle as a string literal. Sandboxed frames are handed their code, since a local platform refuses their origin. */
async function inlined(entry: string, define: Record<string, string> = {}): Promise<string> {
  const { outputFiles } = await build({ ...SHARED, entryPoints: [entry], format: "iife", define });
  return JSON.stringify(outputFiles[0]?.text);
}

/** The script of a view's frame, as a `define` for any bundle that holds `tickreel/client`. */
export async function defineViewFrame(): Promise<Record<string, string>> {
  const GENERIC_VIEW_STYLES = await inlined("styles/generic-view.css");
  return { VIEW_FRAME_SCRIPT: await inlined("view-frame/main.ts", { GENERIC_VIEW_STYLES }) };
}

/** The web app's files, by their paths under the platform's root. `index.html` is every page. */
export async function buildWeb(): Promise<Map<string, Uint8Array>> {
  const { outputFiles } = await build({
    ...SHARED,
    entryPoints: { index: "index.html", "app/icon": "icon.svg", "app/main": "main.tsx" },
    loader: { ".html": "copy", ".svg": "copy" },
    define: {
      ...(await defineViewFrame()),
      DUCKDB_FILES: JSON.stringify(DUCKDB_FILES),
      GAME_WORKER_SCRIPT: await inlined("game-worker/main.ts"),
    },
    // Each page, and each tool of the viewer, fetches only its own code.
    splitting: true,
    format: "esm",
    chunkNames: "app/[name]-[hash]",
  });
  const pathOf = (file: string): string => relative(join(WEB, SHARED.outdir), file).replaceAll(sep, "/");
  return new Map([
    ...outputFiles.map(({ path, contents }) => [pathOf(path), contents] as const),
    ...(await duckdbFiles()),
  ]);
}
