import { and, eq, gt, inArray, isNotNull, isNull, lt, lte, or, type SQL, sql } from "drizzle-orm";
import type { TickreelError } from "../../room/errors.ts";
import { randomName } from "../../room/names.ts";
import type { Env } from "../env.ts";
import { type Database, database, runBatch, type Statement } from "./database.ts";
import { jobs, sessions, type Task } from "./schema.ts";
import { arrivalOf } from "./sessions.ts";

/** A running job renews its lease; one that stops doing so is taken to have died. */
const LEASE_MS = 30_000;

/** The machine that asked for a job may be ahead of the one that runs it. */
const CLOCK_SKEW_MS = 500;

export type Job = typeof jobs.$inferSelect;

/** Asking twice for the same work gives one job. */
export function jobId(task: Task): string {
  if (task.kind === "export") return `export:${task.session}:${task.name}:${task.fromTick}-${task.toTick}`;
  if ("game" in task) return `${task.kind}:${task.game}`;
  return "session" in task ? `${task.kind}:${task.session}` : task.kind;
}

export function isExport(id: string): boolean {
  return id.startsWith("export:");
}

function noLaterThan(time: number): SQL {
  return sql`min(coalesce(${jobs.dueAt}, ${time}), ${time})`;
}

export interface JobRequest {
  task: Task;
  delayMs?: number;
}

/** Has a job run no later than `delayMs` from now, and again if it is running. Batch it with its cause. */
export function requestJob(db: Database, { task, delayMs = 0 }: JobRequest): Statement {
  const dueAt = Date.now() + delayMs;
  return db
    .insert(jobs)
    .values({ id: jobId(task), task, session: "session" in task ? arrivalOf(task.session) : null, dueAt })
    .onConflictDoUpdate({
      target: jobs.id,
      set: { dueAt: noLaterThan(dueAt), error: null },
      // A room asks with every batch, and D1 bills a row that is written though nothing in it changes.
      setWhere: or(isNull(jobs.dueAt), gt(jobs.dueAt, dueAt), isNotNull(jobs.error)),
    });
}

export function saveRequests(env: Env, requests: JobRequest[]): Promise<void> {
  return runBatch(
    env,
    requests.map((request) => requestJob(database(env), request)),
  );
}

/** As `requestJob` for the sweep of every game, or of one, in a single query however many there are. */
export async function requestSweeps(env: Env, only?: string): Promise<void> {
  const now = Date.now();
  await database(env)
    .insert(jobs)
    .select(
      sql`select 'sweep:' || slug, json_object('kind', 'sweep', 'game', slug), null, ${now}, null, 0, 0, 0, null
        from games where slug = coalesce(${only ?? null}, slug)`,
    )
    .onConflictDoUpdate({ target: jobs.id, set: { dueAt: noLaterThan(now) } });
}

/** Wakes the checks that wait for a build. */
export function resumeChecks(db: Database, build: string): Statement {
  const waiting = db
    .select({ id: sql`'check:' || ${sessions.id}` })
    .from(sessions)
    .where(and(eq(sessions.build, build), eq(sessions.checked, 0)));
  return db.update(jobs).set({ dueAt: Date.now() }).where(inArray(jobs.id, waiting));
}

export function isRunning(job: Job): boolean {
  return job.leasedUntil > Date.now();
}

/** Due and not running, or abandoned by its runner. */
function whereOverdue(): SQL | undefined {
  const now = Date.now();
  return or(
    and(lte(jobs.dueAt, now + CLOCK_SKEW_MS), isNull(jobs.lease)),
    and(gt(jobs.leasedUntil, 0), lte(jobs.leasedUntil, now)),
  );
}

export async function findOverdue(env: Env, limit: number): Promise<string[]> {
  const rows = await database(env).select({ id: jobs.id }).from(jobs).where(whereOverdue()).limit(limit);
  return rows.map(({ id }) => id);
}

export function findJob(env: Env, id: string): Promise<Job | undefined> {
  return database(env).select().from(jobs).where(eq(jobs.id, id)).get();
}

/** Takes the job's lease, unless it is not due or someone holds it. */
export async function claimJob(env: Env, id: string): Promise<Job | undefined> {
  const [job] = await database(env)
    .update(jobs)
    .set({
      lease: randomName(),
      leasedUntil: Date.now() + LEASE_MS,
      dueAt: null,
      attempts: sql`${jobs.attempts} + 1`,
      progress: 0,
    })
    .where(and(eq(jobs.id, id), whereOverdue()))
    .returning();
  return job;
}

function whereHeld({ id, lease }: Job): SQL | undefined {
  return and(eq(jobs.id, id), eq(jobs.lease, lease ?? ""));
}

const released = { lease: null, leasedUntil: 0, progress: 0 };

/** False when the job is no longer this runner's: its session was deleted, or another runner has taken over. */
async function updateIfHeld(env: Env, job: Job, change: Partial<Job>): Promise<boolean> {
  const held = await database(env).update(jobs).set(change).where(whereHeld(job)).returning({ id: jobs.id });
  return held.length > 0;
}

export function renewLease(env: Env, job: Job, progress: number): Promise<boolean> {
  return updateIfHeld(env, job, { leasedUntil: Date.now() + LEASE_MS, progress });
}

/** Frees a job that failed, for another attempt. */
export function postponeJob(env: Env, job: Job, delayMs: number): Promise<boolean> {
  return updateIfHeld(env, job, { ...released, dueAt: Date.now() + delayMs });
}

/** Stops trying a job until it is asked for again, and keeps the reason for those who wait. */
export function giveUpJob(env: Env, job: Job, { code, message }: TickreelError): Promise<boolean> {
  return updateIfHeld(env, job, {
    ...released,
    dueAt: null,
    attempts: 0,
    error: { code, message, at: Date.now() },
  });
}

/** Ends the leases that were taken before `time`. */
export async function voidLeases(env: Env, time: number): Promise<void> {
  await database(env)
    .update(jobs)
    .set({ leasedUntil: 1 })
    .where(and(gt(jobs.leasedUntil, 0), lt(jobs.leasedUntil, time + LEASE_MS)));
}

/** Removes a job that is done. If it was asked for again, or `againInMs` is given, it stays, and this says when it is due. */
export async function finishJob(env: Env, job: Job, againInMs?: number): Promise<number | undefined> {
  const db = database(env);
  const again = againInMs === undefined ? {} : { dueAt: noLaterThan(Date.now() + againInMs) };
  const [[row]] = await db.batch([
    db
      .update(jobs)
      .set({ ...released, attempts: 0, ...again })
      .where(whereHeld(job))
      .returning({ dueAt: jobs.dueAt }),
    db
      .delete(jobs)
      .where(and(eq(jobs.id, job.id), isNull(jobs.lease), isNull(jobs.dueAt), isNull(jobs.error))),
  ]);
  return row?.dueAt ?? undefined;
}
