import { join, sep } from "node:path";
import type { Plugin } from "esbuild";
import { PACKAGE_ROOT } from "../package-root.ts";
import { ENGINE_FOLDER, IMPORTABLE } from "./engine.ts";

const SECOND_PASS = "second pass";

/** Resolves "tickreel" to this CLI's own source, unless the game's folder has installed another copy. */
export const ownTickreel: Plugin = {
  name: "tickreel",
  setup(build) {
    build.onResolve({ filter: /^tickreel(\/view)?$/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData === SECOND_PASS) return undefined;
      const found = await build.resolve(path, { kind, resolveDir, pluginData: SECOND_PASS });
      const isAnotherCopy = found.errors.length === 0 && !found.path.startsWith(join(PACKAGE_ROOT, sep));
      return { path: isAnotherCopy ? found.path : join(ENGINE_FOLDER, IMPORTABLE[path] ?? path) };
    });
  },
};

/** Reports files as they are read, since a build that fails lists none. */
export function reportReads(onRead: (path: string) => void): Plugin {
  return {
    name: "reads",
    setup(build) {
      build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => void onRead(path));
    },
  };
}
