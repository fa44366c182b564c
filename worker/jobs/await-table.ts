import { TickreelError } from "../../room/errors.ts";
import type { ExportStatus } from "../../room/protocol/export.ts";
import type { Env } from "../env.ts";
import { requireWatchable } from "../sandbox/open-session.ts";
import { sleep } from "../sleep.ts";
import { findJob, isRunning, type Job, jobId, saveRequests } from "../store/jobs.ts";
import type { TableAddress, Task } from "../store/schema.ts";
import { findByArrival, type Session, sessionDeleted } from "../store/sessions.ts";
import { findTableFile, type TableFile, tableRevision } from "../store/table-files.ts";
import { enqueue, runningHere } from "./queue.ts";

/** Under the 30 s after which DuckDB gives up on a request. */
export const TABLE_WAIT_MS = 25_000;
/** Polls slow down as the wait grows, which keeps a request well within its 1,000 queries. */
const POLL = { firstMs: 10, lastMs: 500, shareOfWait: 0.05 };
const RESEND_MS = 3000;
/** For this long a failure is the answer, so that a client that polls gets to see it. */
const FAILURE_STANDS_MS = 10_000;

/** One table of one session. */
export interface Wanted {
  session: Session;
  address: TableAddress;
}

interface TableState {
  /** The newest, which may be stale. */
  file: TableFile | undefined;
  isFresh: boolean;
  job: Job | undefined;
}

function taskOf({ session, address }: Wanted): Task {
  return { kind: "export", session: session.id, ...address };
}

async function readTableState(env: Env, wanted: Wanted): Promise<TableState> {
  // In this order, since a job lists its file before it goes.
  const job = await findJob(env, jobId(taskOf(wanted)));
  const file = await findTableFile(env, wanted.session, wanted.address);
  return {
    job,
    file,
    isFresh: file !== undefined && file.rev >= tableRevision(wanted.session, wanted.address),
  };
}

function stateOf({ file, isFresh, job }: TableState): ExportStatus["state"] {
  if (isFresh) return "ready";
  if (job?.error) return "failed";
  if (job) return isRunning(job) ? "building" : "queued";
  return file ? "stale" : "none";
}

export async function tableStatus(env: Env, wanted: Wanted): Promise<ExportStatus> {
  const state = await readTableState(env, wanted);
  const { file, job, isFresh } = state;
  const error = isFresh ? undefined : job?.error;
  return {
    state: stateOf(state),
    progress: isFresh ? 1 : (job?.progress ?? 0),
    rev: file?.rev ?? null,
    bytes: file?.bytes ?? null,
    report: file?.report ?? null,
    error: error ? { code: error.code, message: error.message } : null,
  };
}

async function requireBuildable(env: Env, { session, address }: Wanted): Promise<void> {
  if (!(await findByArrival(env, session.arrival))) throw sessionDeleted(session.id);
  await requireWatchable(env, session);
  const { id, startTick, endTick } = session;
  if (address.fromTick > endTick || address.toTick < startTick) {
    throw new TickreelError(
      "out-of-range",
      `session ${id} has ticks ${startTick} to ${endTick}, and none of them was asked for`,
    );
  }
}

/** Until D1 is worth asking again. */
async function pause(job: string, waitedMs: number): Promise<void> {
  const latest = Date.now() + POLL.lastMs;
  if (!runningHere.has(job)) await sleep(Math.min(POLL.firstMs + waitedMs * POLL.shareOfWait, POLL.lastMs));
  while (runningHere.has(job) && Date.now() < latest) await sleep(POLL.firstMs);
}

/** A file at least as new as the session is now. Has the queue build one if need be, and waits `waitMs` for it. */
export async function awaitTable(env: Env, wanted: Wanted, waitMs: number): Promise<TableFile | undefined> {
  const requests = [{ task: taskOf(wanted) }];
  const startedAt = Date.now();
  let sentAt = 0;
  for (;;) {
    const { file, isFresh, job } = await readTableState(env, wanted);
    if (isFresh) return file;
    if (job?.error && job.error.at > startedAt - FAILURE_STANDS_MS) {
      throw new TickreelError(job.error.code, `the table could not be built: ${job.error.message}`);
    }
    const isNew = !job || job.error !== null;
    if (isNew) {
      await requireBuildable(env, wanted);
      await saveRequests(env, requests);
    }
    if (isNew || (!isRunning(job) && Date.now() - sentAt > RESEND_MS)) {
      sentAt = Date.now();
      await enqueue(env, requests);
    }
    const waited = Date.now() - startedAt;
    if (waited >= waitMs) return undefined;
    await pause(jobId(taskOf(wanted)), waited);
  }
}
