import { messageOf } from "../../room/errors.ts";
import type { GameItem } from "../../room/protocol/game.ts";
import type { Retention, SweepAnswer } from "../../room/protocol/retention.ts";
import type { Env } from "../env.ts";
import { deleteExcess, deleteExpired, SWEEP_PAGE } from "../store/deletion.ts";
import { getRetention, listGames } from "../store/games.ts";
import { requestSweeps, saveRequests } from "../store/jobs.ts";
import { enqueue, enqueueOverdue } from "./queue.ts";
import { sweepBuilds } from "./sweep-builds.ts";
import type { Result, Work } from "./work.ts";

/** A page takes five of an invocation's 1,000 queries, and each game has up to three that are not full. */
const MAX_PAGES = 100;
const MAX_GAMES = 25;
const IDS_IN_THE_LOG = 20;

/** Adds the ids to `removed` as they go, so that they are known even if a later page fails. False if it stopped early. */
async function sweepGame(env: Env, game: string, retention: Retention, removed: string[]): Promise<boolean> {
  const { maxAgeDays } = retention;
  const steps = [
    ...(maxAgeDays === null ? [] : [() => deleteExpired(env, game, maxAgeDays)]),
    () => deleteExcess(env, game, retention, "maxSessions"),
    () => deleteExcess(env, game, retention, "maxBytes"),
  ];
  for (const step of steps) {
    for (let full = true; full; ) {
      if (removed.length >= MAX_PAGES * SWEEP_PAGE) return false;
      const page = await step();
      removed.push(...page.map(({ id }) => id));
      full = page.length >= SWEEP_PAGE;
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

function mayExceed({ usage, retention }: GameItem): boolean {
  return (
    usage.sessions > retention.maxSessions ||
    usage.bytes > retention.maxBytes ||
    retention.maxAgeDays !== null
  );
}

/** Gives how many builds went. The queue takes over if it fails, or if there are more. */
async function sweepBuildsNow(env: Env): Promise<number> {
  const { removed, hasMore } = await sweepBuilds(env).catch(() => ({ removed: 0, hasMore: true }));
  if (hasMore) await saveRequests(env, [{ task: { kind: "sweep-builds" } }]);
  return removed;
}

/** Sweeps every game, or one, and then the builds. The queue takes over whatever fails, or is too much for one request. */
export async function sweepNow(env: Env, only?: string): Promise<SweepAnswer> {
  const removed: string[] = [];
  const outcomes = new Map<string, { removed: number; unfinished: string | null }>();
  for (const { game, retention } of (await listGames(env, only)).filter(mayExceed)) {
    const before = removed.length;
    const sweeping =
      outcomes.size < MAX_GAMES ? sweepGame(env, game, retention, removed) : Promise.resolve(false);
    const unfinished = await sweeping.then(
      (finished) => (finished ? null : "it was too much for one request"),
      messageOf,
    );
    outcomes.set(game, { removed: removed.length - before, unfinished });
  }
  if ([...outcomes.values()].some(({ unfinished }) => unfinished)) await requestSweeps(env, only);
  const removedBuilds = await sweepBuildsNow(env);
  await enqueueOverdue(env);
  const games = (await listGames(env, only)).map(({ game, usage, retention }) => ({
    game,
    ...(outcomes.get(game) ?? { removed: 0, unfinished: null }),
    remaining: usage,
    retention,
  }));
  return { removed, removedBuilds, games };
}
