import { Hono } from "hono";
import { TABLE_FILES } from "../../analysis/table/names.ts";
import { TickreelError } from "../../room/errors.ts";
import { KB } from "../../room/limits.ts";
import { parseAs } from "../../room/parse.ts";
import {
  DEFAULT_LINK_LIFETIME,
  type Link,
  type LinkOptions,
  linkOptionsSchema,
  linkReveals,
} from "../../room/protocol/link.ts";
import { readDuration } from "../../room/protocol/query.ts";
import { allow, type RequestContext, readableSession, secretOf } from "../auth/access.ts";
import { signLink } from "../auth/tokens.ts";
import type { Env } from "../env.ts";
import { isLive } from "../store/sessions.ts";
import { withLatestPlay } from "./live-session.ts";
import { parseJson, readBody } from "./request.ts";

/** The options are in the query or in a JSON body, and neither is needed. */
async function readOptions(c: RequestContext): Promise<LinkOptions> {
  const { tick, expires } = c.req.query();
  const body = await readBody(c, KB);
  const queried = parseAs(linkOptionsSchema, { tick, expires }, "invalid-request", "the query");
  return { ...queried, ...(body.length > 0 ? parseJson(body, linkOptionsSchema) : {}) };
}

export const linksRoutes = new Hono<{ Bindings: Env }>().post(
  "/sessions/:id/link",
  allow("change"),
  async (c) => {
    const { tick, expires = DEFAULT_LINK_LIFETIME } = await readOptions(c);
    const found = await readableSession(c);
    const session = tick !== undefined && tick > found.endTick ? await withLatestPlay(c.env, found) : found;
    const { id, game, startTick, endTick } = session;
    if (tick !== undefined && (tick < startTick || tick > endTick))
      throw new TickreelError(
        "out-of-range",
        `session ${id} has ticks ${startTick} to ${endTick}, and not ${tick}`,
      );
    const expiresAt = Date.now() + Math.round(readDuration(expires));
    const token = signLink(secretOf(c), id, expiresAt);
    const { origin } = new URL(c.req.url);
    return c.json({
      url: `${origin}/sessions/${id}/${TABLE_FILES.state}?link=${token}`,
      replayUrl: `${origin}/play/${game}?replay=${id}${tick === undefined ? "" : `&tick=${tick}`}#link=${token}`,
      expiresAt,
      reveals: linkReveals(isLive(session)),
    } satisfies Link);
  },
);
