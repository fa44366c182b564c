import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import manifest from "../package.json" with { type: "json" };
import { scratchFolder } from "./support/cli.ts";

const packageOf = (specifier: string) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];

test("the package depends on what it loads at run time, and on nothing else", async () => {
  const dist = join(PACKAGE_ROOT, "dist");
  const entryPoints = readdirSync(dist, { recursive: true })
    .filter((path) => /^(node.*\.js|engine.*\.ts)$/.test(path))
    .map((path) => join(dist, path));
  const { metafile } = await build({
    ...{ entryPoints, bundle: true, packages: "external", format: "esm", platform: "node" },
    ...{ splitting: true, outdir: dist, write: false, metafile: true, logLevel: "error" },
  });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) =>
    imports.filter(({ external }) => external).map(({ path }) => path),
  );
  const required = entryPoints.flatMap((path) =>
    [
      ...readFileSync(path, "utf8").matchAll(/(?:\brequire\d*(?:\.resolve)?|\.url\)\.resolve)\("([^"]+)"\)/g),
    ].map(([, specifier]) => specifier),
  );
  const loaded = new Set([...imported, ...required].filter((name) => !isBuiltin(name)).map(packageOf));
  loaded.delete(manifest.name);
  expect([...loaded].sort()).toEqual(Object.keys(manifest.dependencies));
});

test("a copy that was never built says how to build it", () => {
  const folder = scratchFolder();
  for (const path of ["bin", "package.json"])
    cpSync(join(PACKAGE_ROOT, path), join(folder, path), { recursive: true });
  const { status, stderr } = spawnSync(process.execPath, [join(folder, "bin", "tickreel.js")], {
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining("run npm run prepare")]);
});
