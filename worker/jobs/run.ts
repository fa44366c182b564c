import { messageOf, TickreelError } from "../../room/errors.ts";
import type { Env } from "../env.ts";
import { purgeDue } from "../store/deletion.ts";
import { claimJob, finishJob, giveUpJob, type Job, postponeJob, renewLease } from "../store/jobs.ts";
import { findByArrival, hasSegments } from "../store/sessions.ts";
import { checkJob } from "./check.ts";
import { exportJob } from "./export.ts";
import { fileBugsJob } from "./file-bugs.ts";
import { notifyJob } from "./notify.ts";
import { enqueue, messageSchema, runningHere } from "./queue.ts";
import { retryBugsJob } from "./retry-bugs.ts";
import { stitchJob } from "./stitch.ts";
import { sweepJob } from "./sweep.ts";
import { sweepBuildsJob } from "./sweep-builds.ts";
import { isPassing, type Result, type Work } from "./work.ts";

/** The jobs that tidy the store are never given up, and `retry-bugs` gives up on one example at a time. */
const MAX_ATTEMPTS = 5;
const FIRST_BACKOFF_MS = 1000;
const MAX_BACKOFF_MS = 3_600_000;
/** Progress is saved often at first, then rarely enough to stay within an invocation's 1,000 queries. */
const RENEW_MS = { first: 250, last: 5000 };

function startWork(env: Env, job: Job): Work {
  const startedAt = Date.now();
  let renewedAt = startedAt;
  return {
    env,
    async onProgress(share = 0) {
      const interval = Math.min(RENEW_MS.first + (renewedAt - startedAt) / 10, RENEW_MS.last);
      if (Date.now() - renewedAt < interval) return;
      renewedAt = Date.now();
      if (!(await renewLease(env, job, share))) throw new TickreelError("unavailable", "its lease has ended");
    },
  };
}

async function perform(work: Work, { task, session: arrival, attempts }: Job): Promise<Result> {
  if (task.kind === "sweep") return sweepJob(work, task.game);
  if (task.kind === "retry-bugs") return retryBugsJob(work, task.game, attempts);
  if (task.kind === "notify") return notifyJob(work, task.game);
  if (task.kind === "sweep-builds") return sweepBuildsJob(work);
  if (task.kind === "purge") {
    const next = await purgeDue(work.env, work.onProgress);
    return next === undefined ? undefined : { againInMs: next - Date.now() };
  }
  const session = arrival === null ? undefined : await findByArrival(work.env, arrival);
  if (session && task.kind === "stitch") return stitchJob(work, session);
  if (!hasSegments(session)) return undefined;
  if (task.kind === "file-bugs") return fileBugsJob(work, session);
  return task.kind === "export" ? exportJob(work, session, task) : checkJob(work, session);
}

function mayGiveUp({ task }: Job): boolean {
  return ["export", "check", "file-bugs", "notify"].includes(task.kind);
}

async function handleFailure(env: Env, job: Job, thrown: unknown): Promise<void> {
  const error = thrown instanceof TickreelError ? thrown : new TickreelError("internal", messageOf(thrown));
  const isFinal = mayGiveUp(job) && (job.attempts >= MAX_ATTEMPTS || !isPassing(error));
  const delayMs = Math.min(FIRST_BACKOFF_MS * 2 ** (job.attempts - 1), MAX_BACKOFF_MS);
  const wasHeld = await (isFinal ? giveUpJob(env, job, error) : postponeJob(env, job, delayMs));
  // Otherwise its session was deleted under it, which is no fault.
  if (!wasHeld) return;
  console.warn(`job ${job.id} failed${isFinal ? "" : ", and will be tried again"}: ${error.message}`);
  if (!isFinal) await enqueue(env, [{ task: job.task, delayMs }]);
}

/** Runs a job if it is due and nobody else has it. */
async function runJob(env: Env, id: string): Promise<void> {
  const job = await claimJob(env, id);
  if (!job) return;
  runningHere.add(id);
  try {
    if (mayGiveUp(job) && job.attempts > MAX_ATTEMPTS) {
      throw new TickreelError(
        "too-large",
        "each attempt was cut off, most likely for its CPU time or memory; ask for fewer ticks",
      );
    }
    const result = await perform(startWork(env, job), job);
    const dueAt = await finishJob(env, job, result?.againInMs);
    if (dueAt !== undefined) await enqueue(env, [{ task: job.task, delayMs: dueAt - Date.now() }]);
  } catch (error) {
    await handleFailure(env, job, error);
  } finally {
    runningHere.delete(id);
  }
}

/** The queues' consumer. It throws only when D1 cannot be reached, and the queue then delivers the message again. */
export async function consume(env: Env, { queue, messages }: MessageBatch): Promise<void> {
  for (const message of messages) {
    const id = messageSchema.safeParse(message.body).data?.job;
    if (queue.endsWith("-dead"))
      console.warn(`the queue gave up on job ${id}; the overdue scan will send it again`);
    else if (id !== undefined) await runJob(env, id);
    message.ack();
  }
}
