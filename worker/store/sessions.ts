import { and, desc, eq, gt, isNotNull, type SQL, sql } from "drizzle-orm";
import type { SQLiteUpdateSetSource } from "drizzle-orm/sqlite-core";
import { TickreelError } from "../../room/errors.ts";
import { parseAs } from "../../room/parse.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { nameSchema, OBSERVED_BUILD } from "../../room/recording/segment.ts";
import type { SessionHeader } from "../../room/recording/stream.ts";
import type { Env } from "../env.ts";
import { type Database, database, runBatch, type Statement } from "./database.ts";
import { builds, flags, sessions, tombstones } from "./schema.ts";

/** How long a session with no final segment counts as live after its room was last heard from. */
const LIVE_MS = 60_000;

export type SessionRow = typeof sessions.$inferSelect;

/** A session of which at least one segment has arrived. */
export type Session = SessionRow & { header: SessionHeader };

/** The `set` of an update. */
export type SessionChange = SQLiteUpdateSetSource<typeof sessions>;

type Sum = "segments" | "trackSegments" | "ticks" | "inputs" | "bytes" | "trackBytes" | "mends";

/** Adds to a session's sums, whatever they are by the time the statement runs. */
export function addToSums(amounts: Partial<Record<Sum, number>>): SessionChange {
  return Object.fromEntries(
    Object.entries(amounts).map(([name, amount]) => [name, sql`${sql.identifier(name)} + ${amount}`]),
  );
}

/** Names the state of a session's segments. It rises with each one that is added or mended. */
export function revisionOf({ segments, mends }: SessionRow): number {
  return segments + mends;
}

export function hasSegments(row: SessionRow | undefined): row is Session {
  return Boolean(row?.header);
}

export function isLive({ ended, heardAt }: SessionRow): boolean {
  return !ended && heardAt > Date.now() - LIVE_MS;
}

/** `isLive`, for a query. */
export function whereLive(): SQL {
  return sql`(not ${sessions.ended} and ${gt(sessions.heardAt, Date.now() - LIVE_MS)})`;
}

/** The sessions that count against the retention caps: all but those of rooms that sleep, whose heartbeat lies ahead. */
export function whereCapped(): SQL {
  return sql`(${sessions.ended} or ${sessions.heardAt} <= ${Date.now() + LIVE_MS})`;
}

/** Whether no segment and no tick is missing so far. */
export function isUnbroken({ segments, lastSeq, ticks, startTick, endTick }: SessionRow): boolean {
  return segments === lastSeq + 1 && ticks === endTick - startTick;
}

export function isComplete(session: SessionRow): boolean {
  return session.ended && isUnbroken(session);
}

export const whereWatchable = sql`(${sessions.hasKeyframe} and (${sessions.build} = ${OBSERVED_BUILD}
  or exists (select 1 from ${builds} where ${builds.hash} = ${sessions.build})))`;

export function arrivalOf(id: string): SQL<number> {
  return sql`(select arrival from sessions where id = ${id})`;
}

export function sessionUnknown(id: string): TickreelError {
  return new TickreelError(
    "not-found",
    `there is no session ${id}; \`tickreel sessions\` lists those there are`,
  );
}

export function sessionDeleted(id: string): TickreelError {
  return new TickreelError("not-found", `session ${id} was deleted`);
}

export async function wasDeleted(env: Env, id: string): Promise<boolean> {
  return (await database(env).select().from(tombstones).where(eq(tombstones.id, id)).get()) !== undefined;
}

async function findLast(env: Env, game: string | undefined): Promise<Session> {
  const newest = (where: SQL): Promise<SessionRow | undefined> =>
    database(env)
      .select()
      .from(sessions)
      .where(and(where, game === undefined ? undefined : eq(sessions.game, game)))
      .orderBy(desc(sessions.startedAt), desc(sessions.arrival))
      .limit(1)
      .get();
  const row = await newest(whereWatchable);
  if (hasSegments(row)) return row;
  const ofGame = game === undefined ? "" : ` of ${game}`;
  const waiting = await newest(isNotNull(sessions.header));
  throw new TickreelError(
    "not-found",
    waiting
      ? `no session${ofGame} is watchable yet; the newest, ${waiting.id}, still lacks a keyframe or its build`
      : `there is no session${ofGame} yet; play a game, or import a recording`,
  );
}

/** The session of that id, or for "last" the newest watchable one, of `game` if given. */
export async function findSession(env: Env, id: string, game?: string): Promise<Session> {
  if (id === "last") return findLast(env, game);
  parseAs(nameSchema, id, "invalid-request", "the session's id");
  const row = await database(env).select().from(sessions).where(eq(sessions.id, id)).get();
  if (hasSegments(row)) return row;
  throw (await wasDeleted(env, id)) ? sessionDeleted(id) : sessionUnknown(id);
}

/** The session as it stands now, unless it was deleted. */
export function findByArrival(env: Env, arrival: number): Promise<SessionRow | undefined> {
  return database(env).select().from(sessions).where(eq(sessions.arrival, arrival)).get();
}

/** Keeps a session live while its room sends no segments: for a moment if it is paused, or `until` its sleep runs out. */
export async function heartbeat(env: Env, id: string, until = Date.now()): Promise<void> {
  await database(env)
    .update(sessions)
    .set({ heardAt: sql`max(heardAt, ${until})` })
    .where(eq(sessions.id, id));
}

export async function setKept(env: Env, session: Session, kept: boolean): Promise<Session> {
  const [row] = await database(env)
    .update(sessions)
    .set({ kept })
    .where(eq(sessions.arrival, session.arrival))
    .returning();
  if (!hasSegments(row)) throw sessionDeleted(session.id);
  return row;
}

/** The statements that put a check's finding, or none, in the place of the last one. */
function replaceFinding(db: Database, arrival: SQL<number> | number, flag?: Flag): Statement[] {
  return [
    db.delete(flags).where(and(eq(flags.session, arrival), eq(flags.kind, "divergence"))),
    ...(flag ? [db.insert(flags).values({ session: arrival, ...flag })] : []),
    db
      .update(sessions)
      .set({ flagged: sql`exists (select 1 from flags where session = ${arrival})` })
      .where(eq(sessions.arrival, arrival)),
  ];
}

/** The statements that drop what the check found in a session that has since been mended. It is checked again. */
export function forgetCheck(db: Database, id: string): Statement[] {
  return replaceFinding(db, arrivalOf(id));
}

/** Notes that a session was verified, and flags it if it did not replay. */
export function recordCheck(env: Env, session: Session, flag: Flag | undefined): Promise<void> {
  const db = database(env);
  return runBatch(env, [
    ...replaceFinding(db, session.arrival, flag),
    db
      .update(sessions)
      .set({ checked: revisionOf(session) })
      .where(eq(sessions.arrival, session.arrival)),
  ]);
}
