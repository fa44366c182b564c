import { createRequire } from "node:module";
import { dirname } from "node:path";

/** Tickreel's own folder: the checkout, or its place in `node_modules`. It holds both the source and `dist/`. */
export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("tickreel/package.json"));
