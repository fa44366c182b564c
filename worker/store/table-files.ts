import { and, desc, eq, lt, not, notInArray, type SQL, sql } from "drizzle-orm";
import { TRACK_TABLES } from "../../analysis/table/names.ts";
import type { Report } from "../../room/protocol/table-report.ts";
import type { Env } from "../env.ts";
import { database } from "./database.ts";
import { requestJob } from "./jobs.ts";
import { newTableKey } from "./keys.ts";
import { deleteObjects, putChunks } from "./objects.ts";
import { purges, type TableAddress, tableFiles } from "./schema.ts";
import { revisionOf, type Session } from "./sessions.ts";

const HOUR_MS = 3_600_000;
export const SUPERSEDED_MS = HOUR_MS;
const UNUSED_MS = 7 * 24 * HOUR_MS;
/** A reader makes many Range requests; one write for them all is enough. */
const TOUCH_INTERVAL_MS = 60_000;

export type TableFile = typeof tableFiles.$inferSelect;

/** Names the state of the session that a table is built from. Tracks matter to two tables alone. */
export function tableRevision(session: Session, { name }: TableAddress): number {
  return revisionOf(session) + (TRACK_TABLES.includes(name) ? session.trackSegments : 0);
}

function whereRange(session: number, { fromTick, toTick }: TableAddress): SQL | undefined {
  return and(
    eq(tableFiles.session, session),
    eq(tableFiles.fromTick, fromTick),
    eq(tableFiles.toTick, toTick),
  );
}

function whereAddress(session: number, address: TableAddress): SQL | undefined {
  return and(whereRange(session, address), eq(tableFiles.name, address.name));
}

/** The file of that revision, or else the newest. */
export function findTableFile(
  env: Env,
  session: Session,
  address: TableAddress,
  rev?: number,
): Promise<TableFile | undefined> {
  return database(env)
    .select()
    .from(tableFiles)
    .where(
      and(whereAddress(session.arrival, address), rev === undefined ? undefined : eq(tableFiles.rev, rev)),
    )
    .orderBy(desc(tableFiles.rev))
    .limit(1)
    .get();
}

/** The report of another table of the same ticks and segments. */
export async function findKnownReport(
  env: Env,
  session: Session,
  address: TableAddress,
): Promise<Report | undefined> {
  const file = await database(env)
    .select()
    .from(tableFiles)
    .where(
      and(
        whereRange(session.arrival, address),
        eq(tableFiles.rev, revisionOf(session)),
        notInArray(tableFiles.name, TRACK_TABLES),
      ),
    )
    .limit(1)
    .get();
  return file?.report;
}

export async function touchTableFile(env: Env, file: TableFile): Promise<void> {
  const now = Date.now();
  if (now - file.usedAt < TOUCH_INTERVAL_MS) return;
  await database(env)
    .update(tableFiles)
    .set({ usedAt: now, expiresAt: now + UNUSED_MS })
    .where(and(whereAddress(file.session, file), eq(tableFiles.rev, file.rev), not(tableFiles.superseded)));
}

/** Resolves to nothing when the bytes have just been purged. */
export async function openTableFile(
  env: Env,
  { key }: TableFile,
  range?: R2Range,
): Promise<ReadableStream | undefined> {
  return (await env.BUCKET.get(key, { range }))?.body;
}

/** Writes a table under a key of its own, and lists it unless the session was deleted or another job was quicker. */
export async function storeTableFile(
  env: Env,
  session: Session,
  address: TableAddress,
  table: { bytes: AsyncIterable<Uint8Array>; report(): Report },
): Promise<void> {
  const db = database(env);
  const key = newTableKey(session);
  // Should this job die after writing, the purge removes the bytes.
  await db.batch([
    db.insert(purges).values({ prefix: key, dueAt: Date.now() + HOUR_MS }),
    requestJob(db, { task: { kind: "purge" }, delayMs: HOUR_MS }),
  ]);
  const bytes = await putChunks(env, key, table.bytes);

  const now = Date.now();
  const { name, fromTick, toTick } = address;
  const rev = tableRevision(session, address);
  const here = whereAddress(session.arrival, address);
  const [listed] = await db.batch([
    db
      .insert(tableFiles)
      .select(
        sql`select arrival, ${name}, ${fromTick}, ${toTick}, ${rev}, ${key}, ${bytes}, ${JSON.stringify(table.report())},
          false, ${now}, ${now + UNUSED_MS} from sessions where arrival = ${session.arrival}
          and exists (select 1 from purges where prefix = ${key} and dueAt > ${now})`,
      )
      .onConflictDoNothing()
      .returning({ key: tableFiles.key }),
    db
      .update(tableFiles)
      .set({ superseded: true, expiresAt: now + SUPERSEDED_MS })
      .where(
        and(
          here,
          not(tableFiles.superseded),
          lt(tableFiles.rev, sql`(select max(rev) from table_files where ${here})`),
        ),
      ),
    db
      .delete(purges)
      .where(
        and(eq(purges.prefix, key), sql`exists (select 1 from table_files where ${here} and key = ${key})`),
      ),
  ]);
  if (listed.length === 0) await deleteObjects(env, [key]);
}
