/** The bundler gathers imported styles into `app/main.css`. */
declare module "*.css";

/* Code for sandboxed frames. `scripts/build-web.ts` bundles each, and writes it in as a string. */

/** `game-worker/main.ts`. */
declare const GAME_WORKER_SCRIPT: string;
/** `styles/generic-view.css`. */
declare const GENERIC_VIEW_STYLES: string;

/** Where the platform serves DuckDB: its worker's script, and its wasm, gzipped. */
declare const DUCKDB_FILES: { worker: string; wasm: string };
