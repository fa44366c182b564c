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

const NO_JSON_SCHEMA = `const refusing = () => () => {
  throw new Error("the pages are built without zod's JSON Schema writer; see scripts/lean-zod.ts");
};
export { refusing as createStandardJSONSchemaMethod, refusing as createToJSONSchemaMethod };`;

/** Every schema has a `toJSONSchema` method, so no bundler drops the writer behind it. Only the MCP server needs that. */
export const zodWithoutJsonSchema: Plugin = {
  name: "zod-without-json-schema",
  setup({ onResolve, onLoad }) {
    const namespace = "no-json-schema";
    onResolve({ filter: /\/(to-json-schema|json-schema-processors)\.js$/ }, ({ importer }) =>
      /zod.v4.classic.schemas\.js$/.test(importer) ? { path: "zod", namespace } : undefined,
    );
    onLoad({ filter: /zod/, namespace }, () => ({ contents: NO_JSON_SCHEMA }));
  },
};
