import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { defineConfig, type Plugin } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import tsconfig from "./tsconfig.json" with { type: "json" };

/** The package's own names lead to its source, as they do for the compiler. */
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, paths]) => ({
  find: new RegExp(`^${name}$`),
  replacement: resolve(import.meta.dirname, ...paths),
}));

/** Loads these files as the Worker's bundle does, so that a test can import the Worker's own modules. */
const workerModules: Plugin = {
  name: "worker-modules",
  enforce: "pre",
  async load(path) {
    if (/\.(sql|txt)$/.test(path)) return `export default ${JSON.stringify(await readFile(path, "utf8"))};`;
    if (!path.endsWith(".wasm")) return undefined;
    return `import { readFileSync } from "node:fs";
      export default new WebAssembly.Module(readFileSync(${JSON.stringify(path)}));`;
  },
};

/** Starts the files that run commands and browsers first, so that no core is left idle behind one of them at the end. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number =>
      Number(/test\/(cli|web|docs|wrangler)/.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  plugins: [workerModules],
  resolve: { alias },
  test: {
    include: ["test/**/*.test.ts", "games/**/*.test.ts", "cli/starter/*.test.ts"],
    exclude: ["test/fixtures/**"],
    globalSetup: "test/support/build.ts",
    server: { deps: { inline: [/\.wasm$/] } },
    // The default leaves a core free, but these tests mostly wait for a runtime or a browser.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowFirst },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
