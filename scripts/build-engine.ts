import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build, transform } from "esbuild";
import { bundle, EXPORTS } from "../cli/bundler/bundle.ts";
import { ENGINES, IMPORTABLE } from "../cli/bundler/engine.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import type { Files } from "./bundles.ts";

type File = [path: string, contents: Uint8Array];

/** The path by which esbuild labels a CommonJS module. It depends on where Tickreel was built. */
const MODULE_LABEL = /"[^"\n]*node_modules\/[^"\n]*"(?=\(exports)/g;

async function bundleEngine([name, entry]: [string, string]): Promise<File> {
  const bundled = await bundle(PACKAGE_ROOT, { entryPoints: [`./${entry}`], tsconfigRaw: {} });
  const { code } = await transform(bundled.code.replace(MODULE_LABEL, "module"), {
    // Names stay, since messages quote them.
    minifyWhitespace: true,
    minifySyntax: true,
    // Node prints the whole line that an uncaught error came from.
    lineLimit: 200,
  });
  return [`${name}.txt`, Buffer.from(`(() => {"use strict";${code}return ${EXPORTS}.link;})()`)];
}

/** As source, so that a game's build takes only the modules that it uses. */
async function importableSource(): Promise<File[]> {
  const { metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: Object.values(IMPORTABLE),
    outdir: "dist",
    bundle: true,
    packages: "external",
    write: false,
    metafile: true,
  });
  const copy = async (path: string): Promise<File> => [path, await readFile(join(PACKAGE_ROOT, path))];
  return Promise.all(Object.keys(metafile.inputs).map(copy));
}

/** What `ENGINE_FOLDER` holds. The engines have their math inside, so an installed Tickreel needs none of its libraries. */
export async function buildEngine(): Promise<Files> {
  const [source, ...engines] = await Promise.all([
    importableSource(),
    ...Object.entries(ENGINES).map(bundleEngine),
  ]);
  return new Map([...source, ...engines]);
}
