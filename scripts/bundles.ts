import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { buildGame } from "../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { warn } from "../cli/terminal/output.ts";
import manifest from "../package.json" with { type: "json" };
import { TickreelError } from "../room/errors.ts";
import { EXAMPLES_INDEX } from "../room/protocol/game.ts";
import { buildWeb, defineViewFrame } from "./build-web.ts";
import { leanZod } from "./lean-zod.ts";

/** Contents by path. */
export type Files = Map<string, Uint8Array>;

const FOR_WORKERD = {
  conditions: ["workerd", "worker", "browser"],
  external: ["cloudflare:*"],
} satisfies BuildOptions;

interface Bundle {
  files: Files;
  /** The npm packages that have code in it. */
  libraries: string[];
}

async function bundleWithLibraries(
  entryPoints: Record<string, string>,
  options: BuildOptions,
): Promise<Bundle> {
  const outdir = join(PACKAGE_ROOT, "dist");
  const { outputFiles, metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints,
    outdir,
    bundle: true,
    format: "esm",
    target: "es2023",
    ...options,
    write: false,
    metafile: true,
  });
  const libraries = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  return {
    files: new Map(outputFiles.map(({ path, contents }) => [relative(outdir, path), contents])),
    libraries: [...new Set(libraries)].sort(),
  };
}

async function bundle(entryPoints: Record<string, string>, options: BuildOptions): Promise<Files> {
  return (await bundleWithLibraries(entryPoints, options)).files;
}

/** The script that runs beside a build in its sandbox. */
export function bundleGuest(): Promise<Files> {
  return bundle(
    { "sandbox-guest": "worker/sandbox/guest.ts" },
    { ...FOR_WORKERD, outExtension: { ".js": ".txt" } },
  );
}

/** The CLI and the package's entry points. They share chunks, so that there is one `TickreelError`. */
export async function bundleNode(): Promise<Files> {
  return bundle(
    {
      cli: "cli/main.ts",
      "dev-runtime": "cli/dev/runtime-process.ts",
      "pool-worker": "cli/pool/worker-process.ts",
      "query-process": "cli/sql/query-process.ts",
      index: "room/engine/index.ts",
      view: "client/view/index.ts",
      client: "client/index.ts",
      testing: "testing/index.ts",
      recorder: "recorder/index.ts",
      "recorder-node": "recorder/node.ts",
    },
    {
      platform: "node",
      // Any other library goes inside, such as the math's hundreds of small modules.
      external: Object.keys(manifest.dependencies),
      splitting: true,
      define: await defineViewFrame(),
      loader: { ".txt": "text" },
      plugins: [leanZod],
    },
  );
}

/** Entry points with their libraries inside, for browsers, Workers and Node alike. */
export async function bundleStandalone(entryPoints: Record<string, string>): Promise<Bundle> {
  return bundleWithLibraries(entryPoints, {
    platform: "neutral",
    mainFields: ["module", "main"],
    external: ["node:*"],
    splitting: true,
    // Names stay, for stacks that can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    define: await defineViewFrame(),
    plugins: [leanZod],
  });
}

/** The Worker, with its wasm beside it. The benchmark makes its baselines by injecting files. */
export function bundleWorker(inject: string[] = []): Promise<Files> {
  return bundle(
    { index: "worker/index.ts" },
    {
      ...FOR_WORKERD,
      loader: { ".sql": "text", ".txt": "text", ".wasm": "copy" },
      assetNames: "[name]",
      plugins: [leanZod],
      inject,
    },
  );
}

/** The example games' builds, and the list of them that the Worker publishes on first use. */
async function bundleExamples(): Promise<Files> {
  const folder = join(PACKAGE_ROOT, "games");
  const folders = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isDirectory());
  const attempts = folders.map(({ name }) =>
    buildGame(join(folder, name)).catch((error) => {
      // Every command waits on this build, so a game in mid-edit must not fail it.
      if (!(error instanceof TickreelError)) throw error;
      warn(`games/${name} is left out of the examples:`, ...error.message.split("\n"));
      return [];
    }),
  );
  const builds = (await Promise.all(attempts)).flat();
  const index = builds.map(({ info }) => ({ game: info.description.name, build: info.hash }));
  const files: Files = new Map(builds.map(({ info, bytes }) => [`examples/${info.hash}.json`, bytes]));
  for (const { source } of builds) if (source) files.set(`examples/${source.hash}.json`, source.bytes);
  return files.set(EXAMPLES_INDEX, new TextEncoder().encode(JSON.stringify(index)));
}

/** What the Worker's `ASSETS` binding holds. */
export async function bundlePublic(): Promise<Files> {
  const [web, examples] = await Promise.all([buildWeb(), bundleExamples()]);
  return new Map([...web, ...examples]);
}
