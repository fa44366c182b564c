import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";

/** A DuckDB of its own, on one thread, that never fetches an extension. */
export function openDuckDb() {
  return DuckDBInstance.create(":memory:", { threads: "1", autoinstall_known_extensions: "false" });
}

/** Text, such as a path, as an SQL literal. */
export function literal(text: string) {
  return `'${text.replaceAll("'", "''")}'`;
}

/**
 * The rows of `sql`, with each of `tables` (Parquet bytes, or a path or glob) as a view of that name.
 * `count(*)` and other BIGINTs are bigints; doubles keep NaN and -0.
 */
export async function query(sql: string, tables: Record<string, Uint8Array | string> = {}) {
  const database = await openDuckDb();
  const connection = await database.connect();
  const written: string[] = [];
  try {
    for (const [name, table] of Object.entries(tables)) {
      const path = typeof table === "string" ? table : join(tmpdir(), `tickreel-${randomUUID()}.parquet`);
      if (typeof table !== "string") {
        written.push(path);
        await writeFile(path, table);
      }
      await connection.run(
        `CREATE VIEW "${name}" AS FROM read_parquet(${literal(path)}, union_by_name = true)`,
      );
    }
    return (await connection.runAndReadAll(sql)).getRowObjectsJS();
  } finally {
    connection.closeSync();
    database.closeSync();
    await Promise.all(written.map((path) => rm(path, { force: true })));
  }
}
