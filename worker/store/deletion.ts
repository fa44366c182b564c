import { and, eq, inArray, isNotNull, lt, lte, min, ne, not, or, type SQL, sql } from "drizzle-orm";
import type { Retention } from "../../room/protocol/retention.ts";
import type { Env } from "../env.ts";
import { whereKeptExample } from "./bug-examples.ts";
import { type Database, database } from "./database.ts";
import { requestJob } from "./jobs.ts";
import { sessionPrefix } from "./keys.ts";
import { deleteUnder } from "./objects.ts";
import { type Cap, whereOverCap } from "./retention-order.ts";
import { purges, sessions, tableFiles, tombstones } from "./schema.ts";
import { type SessionRow, sessionUnknown, wasDeleted, whereLive } from "./sessions.ts";

/** Longer than any job may run, so that the second purge finds whatever was being written at the first. */
const SECOND_PURGE_MS = 20 * 60_000;
export const SWEEP_PAGE = 1000;
/** Each takes two or three of an invocation's 10,000 subrequests, and a query. */
const PURGE_PAGE = 200;
const DAY_MS = 86_400_000;
/** How long tracks that came first wait for their session. To sweep them is to refuse its segments. */
const TRACKS_WAIT_MS = 3_600_000;

type Deleted = Pick<SessionRow, "id" | "generation" | "arrival" | "game" | "room" | "creator" | "ended">;

/**
 * The statements that delete sessions. One conditional UPDATE picks them, so a keep or a segment that races it
 * is either seen or too late.
 */
export function deletionOf(db: Database, condition: SQL | undefined) {
  const now = Date.now();
  const { id, generation, arrival, game, room, creator, ended } = sessions;
  const doomed = sql`from sessions where doomed`;
  const purgeAt = (time: number): SQL =>
    sql`select 'sessions/' || id || '/' || life || '/', ${time} ${doomed}`;
  return [
    db
      .update(sessions)
      .set({ doomed: true })
      .where(condition)
      .returning({ id, generation, arrival, game, room, creator, ended }),
    db
      .insert(tombstones)
      .select(sql`select id, life ${doomed}`)
      .onConflictDoUpdate({ target: tombstones.id, set: { generation: sql`excluded.life` } }),
    db.insert(purges).select(sql`${purgeAt(now)} union all ${purgeAt(now + SECOND_PURGE_MS)}`),
    db.delete(sessions).where(sql`doomed`),
    requestJob(db, { task: { kind: "purge" } }),
  ] as const;
}

async function deleteWhere(env: Env, condition: SQL | undefined): Promise<Deleted[]> {
  const db = database(env);
  const [deleted] = await db.batch(deletionOf(db, condition));
  return deleted.sort((a, b) => a.arrival - b.arrival);
}

/** Deletes a session, kept or not. Deleting it again is no error, and resolves to nothing. */
export async function deleteSession(env: Env, id: string): Promise<Deleted | undefined> {
  const [deleted] = await deleteWhere(env, eq(sessions.id, id));
  // Should this fail, the purge job is already asked for.
  if (deleted) await deleteUnder(env, sessionPrefix(deleted)).catch(() => {});
  else if (!(await wasDeleted(env, id))) throw sessionUnknown(id);
  return deleted;
}

/** A game's newest is both the one that started last and the one that arrived last, which differ after an import. */
function whereSweepable(game: string): SQL | undefined {
  const newest = (order: string): SQL => sql`coalesce((select arrival from sessions
    where game = ${game} and header is not null order by ${sql.raw(order)} limit 1), 0)`;
  return and(
    eq(sessions.game, game),
    not(sessions.kept),
    not(whereLive()),
    not(whereKeptExample(game)),
    or(isNotNull(sessions.build), lt(sessions.startedAt, Date.now() - TRACKS_WAIT_MS)),
    ne(sessions.arrival, newest("startedAt desc, arrival desc")),
    ne(sessions.arrival, newest("arrival desc")),
  );
}

/** Deletes up to a page of the sessions that are past the age limit. */
export function deleteExpired(env: Env, game: string, maxAgeDays: number): Promise<Deleted[]> {
  const expired = database(env)
    .select({ arrival: sessions.arrival })
    .from(sessions)
    .where(and(whereSweepable(game), lt(sessions.startedAt, Date.now() - maxAgeDays * DAY_MS)))
    .limit(SWEEP_PAGE);
  return deleteWhere(env, inArray(sessions.arrival, expired));
}

/** Deletes up to a page of the sessions that matter least, and no more than the cap needs. */
export function deleteExcess(env: Env, game: string, retention: Retention, cap: Cap): Promise<Deleted[]> {
  const isSweepable = whereSweepable(game);
  return deleteWhere(env, whereOverCap(game, retention, { cap, isSweepable, limit: SWEEP_PAGE }));
}

/** Removes a page of the bytes that are due to go, expired tables among them, and says when more are. */
export async function purgeDue(env: Env, onStep: () => Promise<void>): Promise<number | undefined> {
  const db = database(env);
  const now = Date.now();
  const expired = sql`from table_files where expiresAt <= ${now}`;
  const [, , due] = await db.batch([
    db.insert(purges).select(sql`select key, ${now} ${expired}`).onConflictDoNothing(),
    db.delete(tableFiles).where(lte(tableFiles.expiresAt, now)),
    db.select().from(purges).where(lte(purges.dueAt, now)).limit(PURGE_PAGE),
  ]);
  for (const { prefix, dueAt } of due) {
    await deleteUnder(env, prefix);
    await db.delete(purges).where(and(eq(purges.prefix, prefix), eq(purges.dueAt, dueAt)));
    await onStep();
  }
  const [[purge], [file]] = await db.batch([
    db.select({ at: min(purges.dueAt) }).from(purges),
    db.select({ at: min(tableFiles.expiresAt) }).from(tableFiles),
  ]);
  const times = [purge?.at, file?.at].filter((at) => typeof at === "number");
  return times.length > 0 ? Math.min(...times) : undefined;
}
