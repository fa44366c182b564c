import { Hono } from "hono";
import { publishRequestSchema } from "../../room/protocol/game.ts";
import { retentionChangeSchema } from "../../room/protocol/retention.ts";
import { sessionFiltersSchema } from "../../room/protocol/session.ts";
import { allow, secretOf } from "../auth/access.ts";
import { signIngestToken } from "../auth/tokens.ts";
import type { Env } from "../env.ts";
import { startJob } from "../jobs/queue.ts";
import { sweepNow } from "../jobs/sweep.ts";
import { allGames, getRetention, listGames, publishGame, setRetention } from "../store/games.ts";
import { readJson, readName, readQuery } from "./request.ts";

export const gamesRoutes = new Hono<{ Bindings: Env }>()
  .get("/games", allow("read"), async (c) => c.json({ games: await listGames(c.env) }))
  .get("/playable", async (c) =>
    c.json({ games: (await allGames(c.env)).flatMap(({ slug, build }) => (build ? slug : [])) }),
  )
  .put("/games/:game", allow("change"), async (c) => {
    const game = readName(c, "game");
    const { build } = await readJson(c, publishRequestSchema);
    await publishGame(c.env, game, build);
    await startJob(c.env, { kind: "retry-bugs", game });
    return c.json({ game, build });
  })
  .post("/games/:game/token", allow("change"), (c) => {
    const game = readName(c, "game");
    return c.json({ game, token: signIngestToken(secretOf(c), game) });
  })
  .get("/games/:game/retention", allow("read"), async (c) =>
    c.json(await getRetention(c.env, readName(c, "game"))),
  )
  .put("/games/:game/retention", allow("change"), async (c) => {
    const change = await readJson(c, retentionChangeSchema);
    return c.json(await setRetention(c.env, readName(c, "game"), change));
  })
  .post("/sweep", allow("change"), async (c) => {
    const { game } = readQuery(c, sessionFiltersSchema.pick({ game: true }));
    return c.json(await sweepNow(c.env, game));
  });
