import { Hono } from "hono";
import { TickreelError } from "../../room/errors.ts";
import { type BugList, bugQuerySchema, webhookSchema } from "../../room/protocol/bug.ts";
import { allow, isLanPlayer, type RequestContext, refusal } from "../auth/access.ts";
import type { Env } from "../env.ts";
import { awaitBugs } from "../jobs/await-bugs.ts";
import { startJob } from "../jobs/queue.ts";
import { deleteBug } from "../store/bug-list.ts";
import { getWebhook, setWebhook } from "../store/webhooks.ts";
import { readJson, readName, readQuery } from "./request.ts";

/** The bug list, for a caller who may read. A title may tell the players of a live room what the game hides. */
export function readableBugs(c: RequestContext, game: string | undefined, wait?: number): Promise<BugList> {
  if (isLanPlayer(c)) throw refusal(c, "the bug list");
  return awaitBugs(c.env, game, wait);
}

export const bugsRoutes = new Hono<{ Bindings: Env }>()
  .get("/bugs", allow("read"), async (c) =>
    c.json(await readableBugs(c, undefined, readQuery(c, bugQuerySchema).wait)),
  )
  .get("/games/:game/bugs", allow("read"), async (c) =>
    c.json(await readableBugs(c, readName(c, "game"), readQuery(c, bugQuerySchema).wait)),
  )
  .delete("/bugs/:id", allow("change"), async (c) => {
    const id = readName(c, "id");
    if (!(await deleteBug(c.env, id)))
      throw new TickreelError("not-found", `there is no bug ${id}; \`tickreel bugs\` lists those there are`);
    return c.json({ deleted: true, bug: id });
  })
  // Whoever knows a webhook's address can post to it, so only the owner may read it.
  .get("/games/:game/webhook", allow("change"), async (c) =>
    c.json({ url: await getWebhook(c.env, readName(c, "game")) }),
  )
  .put("/games/:game/webhook", allow("change"), async (c) => {
    const game = readName(c, "game");
    const { url } = await readJson(c, webhookSchema);
    await setWebhook(c.env, game, url);
    if (url !== null) await startJob(c.env, { kind: "notify", game });
    return c.json({ url });
  });
