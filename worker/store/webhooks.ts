import { and, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import type { BugNews } from "../../room/protocol/bug.ts";
import type { Env } from "../env.ts";
import { database } from "./database.ts";
import { bugs, webhooks } from "./schema.ts";

/** A bug's `news` after an event, which may be null for none. Nothing is saved up for a game without a webhook. */
export function newsForWebhook(event: SQL): SQL {
  return sql`coalesce(iif(exists (select 1 from webhooks where webhooks.game = bugs.game), ${event}, null), news)`;
}

export async function getWebhook(env: Env, game: string): Promise<string | null> {
  return (await database(env).select().from(webhooks).where(eq(webhooks.game, game)).get())?.url ?? null;
}

/** With null, it also forgets what the webhook had yet to hear. */
export async function setWebhook(env: Env, game: string, url: string | null): Promise<void> {
  const db = database(env);
  if (url !== null) {
    await db
      .insert(webhooks)
      .values({ game, url })
      .onConflictDoUpdate({ target: webhooks.game, set: { url } });
    return;
  }
  await db.batch([
    db.delete(webhooks).where(eq(webhooks.game, game)),
    db.update(bugs).set({ news: null }).where(whereNews(game)),
  ]);
}

function whereNews(game: string): SQL | undefined {
  return and(eq(bugs.game, game), isNotNull(bugs.news));
}

/** What a game's webhook has yet to hear: failures first, since anyone can send the rest. */
export async function findNews(
  env: Env,
  game: string,
  limit: number,
): Promise<{ id: string; event: BugNews["event"] }[]> {
  const rows = await database(env)
    .select({ id: bugs.id, event: bugs.news })
    .from(bugs)
    .where(whereNews(game))
    .orderBy(sql`kind not in ('fault', 'invariant')`, bugs.filedAt)
    .limit(limit);
  return rows.flatMap(({ id, event }) => (event ? { id, event } : []));
}

export async function markNotified(env: Env, id: string, event: BugNews["event"]): Promise<void> {
  await database(env)
    .update(bugs)
    .set({ news: null })
    .where(and(eq(bugs.id, id), eq(bugs.news, event)));
}
