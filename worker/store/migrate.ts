import initial from "../../migrations/0000_initial.sql";
import trackLastSeq from "../../migrations/0001_track_last_seq.sql";
import batches from "../../migrations/0002_batches.sql";
import sharedBuilds from "../../migrations/0003_shared_builds.sql";
import savedData from "../../migrations/0004_saved_data.sql";
import sessionResult from "../../migrations/0005_session_result.sql";
import bugs from "../../migrations/0006_bugs.sql";
import flagPlayer from "../../migrations/0007_flag_player.sql";
import type { Env } from "../env.ts";

export const MIGRATIONS: Record<string, string> = {
  "0000_initial.sql": initial,
  "0001_track_last_seq.sql": trackLastSeq,
  "0002_batches.sql": batches,
  "0003_shared_builds.sql": sharedBuilds,
  "0004_saved_data.sql": savedData,
  "0005_session_result.sql": sessionResult,
  "0006_bugs.sql": bugs,
  "0007_flag_player.sql": flagPlayer,
};

/** The table of applied migrations, as `wrangler d1 migrations apply` makes it, so that either may go first. */
const CREATE_LEDGER = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)`;

async function appliedNames({ DB }: Env): Promise<string[]> {
  const [, ledger] = await DB.batch<{ name: string }>([
    DB.prepare(CREATE_LEDGER),
    DB.prepare("SELECT name FROM d1_migrations"),
  ]);
  return ledger?.results.map(({ name }) => name) ?? [];
}

/** Applies the migrations that the database lacks, each in one transaction. */
export async function migrate(env: Env): Promise<void> {
  const applied = await appliedNames(env);
  for (const [name, script] of Object.entries(MIGRATIONS)) {
    if (applied.includes(name)) continue;
    try {
      await env.DB.batch([
        env.DB.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name),
        ...script.split("--> statement-breakpoint").map((statement) => env.DB.prepare(statement)),
      ]);
    } catch (error) {
      // Another isolate may have got there first.
      if (!(await appliedNames(env)).includes(name)) throw error;
    }
  }
}
