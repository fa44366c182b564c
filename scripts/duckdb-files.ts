import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { DUCKDB_FOLDER } from "../room/protocol/http.ts";

const require = createRequire(import.meta.url);
const { devDependencies } = require("../package.json");
const STEM = `${DUCKDB_FOLDER}/${devDependencies["@duckdb/duckdb-wasm"]}`;

/** Where the platform serves the viewer's DuckDB. */
export const DUCKDB_FILES = { worker: `${STEM}.js`, wasm: `${STEM}.wasm.gz` };

/** Those files, by their paths under the platform's root. */
export async function duckdbFiles(): Promise<[string, Uint8Array][]> {
  const read = (name: string): Promise<Buffer> =>
    readFile(require.resolve(`@duckdb/duckdb-wasm/dist/${name}`));
  // The wasm is 34 MB, and an asset may have 25 MiB. Compressing takes seconds, so the last build's copy is kept.
  const wasm = await readFile(join(PACKAGE_ROOT, "dist", "public", DUCKDB_FILES.wasm)).catch(async () =>
    gzipSync(await read("duckdb-eh.wasm")),
  );
  return [
    [DUCKDB_FILES.worker.slice(1), await read("duckdb-browser-eh.worker.js")],
    [DUCKDB_FILES.wasm.slice(1), wasm],
  ];
}
