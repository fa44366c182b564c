import type { Retention, SweepAnswer } from "../../room/api/retention.ts";
import { messageOf } from "../../room/errors.ts";
import type { Env } from "../env.ts";
import { deleteExcess, deleteExpired, SWEEP_PAGE } from "../store/deletion.ts";
import { allGames, getRetention, usageOf } from "../store/games.ts";
import { type JobRequest, saveRequests } from "../store/jobs.ts";
import { enqueue, enqueueOverdue } from "./queue.ts";
import type { Result, Work } from "./work.ts";

/** A page takes six of an invocation's 1,000 queries. */
const MAX_PAGES = 100;
const IDS_IN_THE_LOG = 20;

/** Adds the ids to `removed` as they go, so that they are known even if a later page fails. False if it stopped early. */
async function sweepGame(env: Env, game: string, retention: Retention, removed: string[]): Promise<boolean> {
  const { maxAgeDays } = retention;
  const steps = [
    ...(maxAgeDays === null ? [] : [() => deleteExpired(env, game, maxAgeDays)]),
    () => deleteExcess(env, game, retention),
  ];
  for (const step of steps) {
    for (let full = true; full; ) {
      if (removed.length >= MAX_PAGES * SWEEP_PAGE) return false;
      const page = await step();
      removed.push(...page.map(({ id }) => id));
      full = page.length === SWEEP_PAGE;
    }
  }
  return true;
}

export async function sweepJob({ env }: Work, game: string): Promise<Result> {
  const removed: string[] = [];
  const retention = await getRetention(env, game);
  try {
    return (await sweepGame(env, game, retention, removed)) ? undefined : { againInMs: 0 };
  } finally {
    if (removed.length > 0) {
      const more = removed.length > IDS_IN_THE_LOG ? ` and ${removed.length - IDS_IN_THE_LOG} more` : "";
      console.log(`swept from ${game}: ${removed.slice(0, IDS_IN_THE_LOG).join(", ")}${more}`);
      await enqueue(env, [{ task: { kind: "purge" } }]);
    }
  }
}

/** Sweeps every game, or one. The queue takes over any whose sweep fails or is too long for one request. */
export async function sweepNow(env: Env, only?: string): Promise<SweepAnswer> {
  const answer: SweepAnswer = { removed: [], games: [] };
  const leftovers: JobRequest[] = [];
  for (const game of only ? [only] : (await allGames(env)).map(({ slug }) => slug)) {
    const before = answer.removed.length;
    const retention = await getRetention(env, game);
    const unfinished = await sweepGame(env, game, retention, answer.removed).then(
      (finished) => (finished ? null : "there were too many sessions for one request"),
      messageOf,
    );
    if (unfinished) leftovers.push({ task: { kind: "sweep", game } });
    const removed = answer.removed.length - before;
    answer.games.push({ game, removed, remaining: await usageOf(env, game), retention, unfinished });
  }
  await saveRequests(env, leftovers);
  await enqueueOverdue(env);
  return answer;
}

/** Leaves the sweep of every game to the queue. */
export async function requestSweeps(env: Env): Promise<void> {
  const games = await allGames(env);
  await saveRequests(
    env,
    games.map(({ slug }) => ({ task: { kind: "sweep", game: slug } })),
  );
}
