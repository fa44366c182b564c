import { createRequire } from "node:module";
import type * as Package from "miniflare";

// An `import` of this large CommonJS file scans it for its exports first, which doubles the time that it takes to load.
const loaded: typeof Package = createRequire(import.meta.url)("miniflare");

export const { Miniflare, MiniflareCoreError, NoOpLog, Response, Runtime, serializeConfig } = loaded;
export type Miniflare = Package.Miniflare;
