import { AsyncDuckDB, VoidLogger } from "@duckdb/duckdb-wasm";
import { type Table, tableFromIPC, tableToIPC } from "@uwdata/flechette";
import { confinement, type Database } from "../../analysis/sql/query.ts";
import { TickreelError } from "../../room/errors.ts";
import { JSON_MACROS } from "./json-macros.ts";

const MEMORY_LIMIT = "1536MiB";

/** The schema of what the tables are made of, which keeps it out of `SHOW TABLES`. */
export const PARTS = "parts";

/** DuckDB's wasm is stored gzipped, since it is larger than an asset may be. */
async function fetchWasm(signal: AbortSignal): Promise<Blob> {
  const response = await fetch(DUCKDB_FILES.wasm, { signal }).catch(() => undefined);
  if (!response?.ok || !response.body)
    throw new TickreelError("unavailable", "DuckDB could not be fetched from the platform; try again");
  const bytes = response.body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(bytes, { headers: { "Content-Type": "application/wasm" } }).blob();
}

/** A confined DuckDB in a worker of this page. Aborting its signal ends it, even in mid-query. */
export class BrowserDatabase implements Database {
  readonly #duckdb: AsyncDuckDB;
  readonly #signal: AbortSignal;
  #connection = 0;

  static async open(closed: AbortSignal): Promise<BrowserDatabase> {
    closed.throwIfAborted();
    const database = new BrowserDatabase(closed);
    const wasm = URL.createObjectURL(await fetchWasm(closed));
    await database.#call((duckdb) => duckdb.instantiate(wasm)).finally(() => URL.revokeObjectURL(wasm));
    database.#connection = await database.#call((duckdb) => duckdb.connectInternal());
    const setup = [`SET memory_limit = '${MEMORY_LIMIT}'`, ...confinement(), `CREATE SCHEMA ${PARTS}`];
    await database.run([...setup, ...JSON_MACROS].join(";\n"));
    return database;
  }

  private constructor(closed: AbortSignal) {
    const worker = new Worker(DUCKDB_FILES.worker);
    const ended = new AbortController();
    const failure = new TickreelError("unavailable", "DuckDB stopped working in this browser; try again");
    worker.addEventListener("error", () => ended.abort(failure));
    closed.addEventListener("abort", () => ended.abort(closed.reason));
    ended.signal.addEventListener("abort", () => worker.terminate());
    this.#duckdb = new AsyncDuckDB(new VoidLogger(), worker);
    this.#signal = ended.signal;
  }

  /** Runs the page's own statements, and gives the last one's result as Arrow's bytes. */
  run(sql: string): Promise<Uint8Array> {
    return this.#call((duckdb) => duckdb.runQuery(this.#connection, sql));
  }

  /** Adds rows to a table of the schema `PARTS`. With `create`, makes that table. */
  insert(name: string, rows: Table, create: boolean): Promise<void> {
    const bytes = tableToIPC(rows, { format: "stream" }) ?? new Uint8Array();
    const options = { schema: PARTS, name, create };
    return this.#call((duckdb) => duckdb.insertArrowFromIPCStream(this.#connection, bytes, options));
  }

  async prepare(sql: string): Promise<void> {
    const statement = await this.#call((duckdb) => duckdb.createPrepared(this.#connection, sql));
    await this.#call((duckdb) => duckdb.closePrepared(this.#connection, statement));
  }

  async *rows(sql: string): AsyncGenerator<unknown[]> {
    const result = tableFromIPC(await this.run(sql), { useBigInt: true, useDecimalInt: true, useMap: true });
    for (let row = 0; row < result.numRows; row++) yield result.children.map((column) => column.at(row));
  }

  /** A worker that has ended answers nothing, so every call also waits for that. */
  #call<T>(call: (duckdb: AsyncDuckDB) => Promise<T>): Promise<T> {
    const signal = this.#signal;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const stop = (): void => reject(signal.reason);
      signal.addEventListener("abort", stop);
      call(this.#duckdb)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", stop));
    });
  }
}
