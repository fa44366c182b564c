import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { buildGame } from "../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { EXAMPLES_INDEX } from "../room/api/game.ts";
import { buildWeb } from "./build-web.ts";

/** Contents by path. */
export type Files = Map<string, Uint8Array>;

const FOR_WORKERD = {
  conditions: ["workerd", "worker", "browser"],
  external: ["cloudflare:*"],
} satisfies BuildOptions;

async function bundle(entryPoints: Record<string, string>, options: BuildOptions): Promise<Files> {
  const outdir = join(PACKAGE_ROOT, "dist");
  const landed = Object.entries(entryPoints).filter(([, path]) => existsSync(join(PACKAGE_ROOT, path)));
  const { outputFiles } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: Object.fromEntries(landed),
    outdir,
    bundle: true,
    format: "esm",
    target: "es2023",
    ...options,
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [relative(outdir, path), contents]));
}

/** The script that runs beside a build in its sandbox. */
export function bundleGuest(): Promise<Files> {
  return bundle(
    { "sandbox-guest": "worker/sandbox/guest.ts" },
    { ...FOR_WORKERD, outExtension: { ".js": ".txt" } },
  );
}

/** The CLI and the package's entry points. They share chunks, so that there is one `TickreelError`. */
export function bundleNode(): Promise<Files> {
  return bundle(
    {
      cli: "cli/main.ts",
      "dev-runtime": "cli/dev/runtime-process.ts",
      index: "room/engine/index.ts",
      view: "room/view/index.ts",
      testing: "cli/testing/index.ts",
      recorder: "room/observe/index.ts",
      "recorder-node": "cli/recorder-node.ts",
    },
    { platform: "node", packages: "external", splitting: true, loader: { ".txt": "text" } },
  );
}

/** The Worker, with its wasm beside it. */
export function bundleWorker(): Promise<Files> {
  return bundle(
    { index: "worker/index.ts" },
    { ...FOR_WORKERD, loader: { ".sql": "text", ".txt": "text", ".wasm": "copy" }, assetNames: "[name]" },
  );
}

/** The example games' builds, and the list of them that the Worker publishes on first use. */
async function bundleExamples(): Promise<Files> {
  const folder = join(PACKAGE_ROOT, "games");
  const files: Files = new Map();
  const list: { game: string; build: string }[] = [];
  for (const name of existsSync(folder) ? (await readdir(folder)).sort() : []) {
    try {
      const { info, bytes } = await buildGame(join(folder, name));
      files.set(`examples/${info.hash}.json`, bytes);
      list.push({ game: info.description.name, build: info.hash });
    } catch (error) {
      console.error(`games/${name} was left out: ${error}`);
    }
  }
  return files.set(EXAMPLES_INDEX, new TextEncoder().encode(JSON.stringify(list)));
}

/** What the Worker's `ASSETS` binding holds. */
export async function bundlePublic(): Promise<Files> {
  const [web, examples] = await Promise.all([buildWeb(), bundleExamples()]);
  return new Map([...web, ...examples]);
}
