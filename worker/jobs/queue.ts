import { z } from "zod";
import { messageOf } from "../../room/errors.ts";
import type { Env } from "../env.ts";
import { findOverdue, isExport, type JobRequest, jobId, saveRequests } from "../store/jobs.ts";
import type { Task } from "../store/schema.ts";

/** A job that is due later than this is left to the overdue scan. */
const MAX_DELAY_MS = 10 * 60_000;
/** The most that `sendBatch` takes. */
const MESSAGES_PER_BATCH = 100;
const MAX_OVERDUE_PER_SCAN = 2000;

/** A message only says that a job may be due. D1 decides, so one may be lost, repeated or late. */
export const messageSchema = z.object({ job: z.string() });

/** The jobs that this isolate is running. Locally that is all of them, and one who waits need not keep asking D1. */
export const runningHere = new Set<string>();

async function sendTo(queue: Queue, due: { job: string; delayMs: number }[]): Promise<void> {
  const messages = due
    .filter(({ delayMs }) => delayMs <= MAX_DELAY_MS)
    .map(({ job, delayMs }) => ({ body: { job }, delaySeconds: Math.max(0, Math.ceil(delayMs / 1000)) }));
  try {
    for (let start = 0; start < messages.length; start += MESSAGES_PER_BATCH) {
      await queue.sendBatch(messages.slice(start, start + MESSAGES_PER_BATCH));
    }
  } catch (error) {
    console.warn(`the queue refused a message, so its job waits for the overdue scan: ${messageOf(error)}`);
  }
}

/** Exports have a queue of their own, since somebody waits for them. */
async function send(env: Env, due: { job: string; delayMs: number }[]): Promise<void> {
  await sendTo(
    env.EXPORTS,
    due.filter(({ job }) => isExport(job)),
  );
  await sendTo(
    env.JOBS,
    due.filter(({ job }) => !isExport(job)),
  );
}

/** Tells the queue of jobs that are already in D1. It never fails. */
export function enqueue(env: Env, requests: JobRequest[]): Promise<void> {
  return send(
    env,
    requests.map(({ task, delayMs = 0 }) => ({ job: jobId(task), delayMs })),
  );
}

/** Asks for a job, and tells the queue of it. */
export async function startJob(env: Env, task: Task): Promise<void> {
  await saveRequests(env, [{ task }]);
  await enqueue(env, [{ task }]);
}

export async function enqueueOverdue(env: Env): Promise<void> {
  const overdue = await findOverdue(env, MAX_OVERDUE_PER_SCAN);
  await send(
    env,
    overdue.map((job) => ({ job, delayMs: 0 })),
  );
}
