import { createRequire } from "node:module";
import type * as Package from "miniflare";

const require = createRequire(import.meta.url);

// An `import` of this large CommonJS file scans it for its exports first, which doubles the time that it takes to load.
const loaded: typeof Package = require("miniflare");

/** The workerd that Miniflare would start. */
export function workerdPath(): string {
  return createRequire(require.resolve("miniflare"))("workerd").default;
}

export const { Miniflare, MiniflareCoreError, NoOpLog, Response, Runtime, serializeConfig } = loaded;
export const { QUEUES_PLUGIN, SharedBindings } = loaded;
export type Miniflare = Package.Miniflare;
