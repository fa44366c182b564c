import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

/** Imported as a namespace, zod sheds what a page does not call, such as its dozens of locales. */
export const leanZod: Plugin = {
  name: "lean-zod",
  setup({ onLoad }) {
    onLoad({ filter: /\.tsx?$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace('import { z } from "zod"', 'import * as z from "zod"'),
      loader: "default",
    }));
  },
};
