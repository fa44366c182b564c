import { messageOf, TickreelError } from "../../room/errors.ts";
import { type Bug, type BugNews, isFailure } from "../../room/protocol/bug.ts";
import { listBugs } from "../store/bug-list.ts";
import { findNews, getWebhook, markNotified } from "../store/webhooks.ts";
import type { Result, Work } from "./work.ts";

const CALLS_PER_RUN = 20;
/** Chat services take about one message a second. */
const PAUSE_MS = 20_000;
const TIMEOUT_MS = 10_000;

function sentenceOf(event: BugNews["event"], { game, kind, system, id }: Bug): string {
  const claim = kind === "report" ? "a player's report" : "an error in a player's view";
  const failure = kind === "fault" ? `a fault in ${system}` : `invariant ${system}`;
  // An ingest token can name a system, and a chat service would act on markup in it.
  const what = isFailure(kind) ? failure.replace(/[^\p{L}\p{N}_ -]/gu, "") : claim;
  return `${event === "new" ? "New" : "Regressed"} in ${game}: ${what} (bug ${id}).`;
}

async function call(url: string, news: BugNews): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(news),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((cause) => {
    throw new TickreelError("unavailable", `the webhook did not answer: ${messageOf(cause)}`, { cause });
  });
  await response.body?.cancel();
  if (!response.ok) throw new TickreelError("unavailable", `the webhook answered ${response.status}`);
}

/** Tells a game's webhook of new and regressed bugs, each at least once. */
export async function notifyJob({ env, onProgress }: Work, game: string): Promise<Result> {
  const [url, news] = await Promise.all([getWebhook(env, game), findNews(env, game, CALLS_PER_RUN)]);
  if (url === null || news.length === 0) return undefined;
  const bugs = await listBugs(env, game);
  for (const { id, event } of news) {
    const bug = bugs.find((each) => each.id === id);
    if (bug) await call(url, { event, game, bug, text: sentenceOf(event, bug) });
    await markNotified(env, id, event);
    await onProgress();
  }
  return news.length === CALLS_PER_RUN ? { againInMs: PAUSE_MS } : undefined;
}
