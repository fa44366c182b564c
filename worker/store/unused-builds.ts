import { and, gt, inArray, lte, min, notLike, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { Env } from "../env.ts";
import { anyOf, type Database, database, type Statement } from "./database.ts";
import { requestJob } from "./jobs.ts";
import { deleteObjects } from "./objects.ts";
import { buildObjects, builds, games, purges, sessions, sightings } from "./schema.ts";

/** The columns that name a build. A build stays while any row of theirs names it, so a table that needs builds goes here. */
const NAMES_A_BUILD: SQLiteColumn[] = [games.build, sessions.build, sightings.build];

const BUILDS_PER_SWEEP = 500;

function whereUnused(): SQL | undefined {
  return and(
    lte(builds.keptUntil, Date.now()),
    ...NAMES_A_BUILD.map(
      (column) => sql`not exists (select 1 from ${column.table} where ${column} = ${builds.hash})`,
    ),
  );
}

/** Up to a page of the builds that nothing in D1 needs. A live room may still be running one. */
export async function findUnusedBuilds(env: Env): Promise<{ hashes: string[]; hasMore: boolean }> {
  const rows = await database(env)
    .select({ hash: builds.hash })
    .from(builds)
    .where(whereUnused())
    .limit(BUILDS_PER_SWEEP);
  return { hashes: rows.map(({ hash }) => hash), hasMore: rows.length === BUILDS_PER_SWEEP };
}

/** The statements that delete those rows of `build_objects`, and purge each object that no other row holds. */
export function releaseObjects(db: Database, condition: SQL, delayMs = 0): Statement[] {
  const lastHeld = sql`select distinct key, ${Date.now() + delayMs} from build_objects as released
    where (${condition}) and not exists (select 1 from build_objects where key = released.key and not (${condition}))`;
  return [
    db.insert(purges).select(lastHeld).onConflictDoNothing(),
    db.delete(buildObjects).where(condition),
    requestJob(db, { task: { kind: "purge" }, delayMs }),
  ];
}

/** Deletes those of the builds that are still unused, and says how many. */
export async function deleteBuilds(env: Env, hashes: string[]): Promise<number> {
  const db = database(env);
  const [deleted] = await db.batch([
    db
      .delete(builds)
      .where(and(inArray(builds.hash, anyOf(hashes)), whereUnused()))
      .returning({ outline: builds.outline }),
    ...releaseObjects(db, sql`build in ${anyOf(hashes)} and build not in (select hash from builds)`),
  ]);
  // Should this fail, the purge job is already asked for.
  await deleteObjects(
    env,
    deleted.map(({ outline }) => outline),
  ).catch(() => {});
  return deleted.length;
}

/** When the next build stops being new. */
export async function nextBuildExpiry(env: Env): Promise<number | undefined> {
  const row = await database(env)
    .select({ at: min(builds.keptUntil) })
    .from(builds)
    .where(gt(builds.keptUntil, Date.now()))
    .get();
  return row?.at ?? undefined;
}

/** The builds that are stored in one piece, with their own copy of every file, as version 0.1.0 stored them. */
export async function findUnpackedBuilds(env: Env): Promise<string[]> {
  const rows = await database(env)
    .select({ hash: builds.hash })
    .from(builds)
    .where(notLike(builds.outline, "%/outline-%"));
  return rows.map(({ hash }) => hash);
}
