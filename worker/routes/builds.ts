import { Hono } from "hono";
import { TickreelError } from "../../room/errors.ts";
import { MAX_BUILD_BYTES } from "../../room/limits.ts";
import { parseAs } from "../../room/parse.ts";
import { hashSchema } from "../../room/protocol/game.ts";
import { allow, type RequestContext } from "../auth/access.ts";
import type { Env } from "../env.ts";
import { enqueueOverdue } from "../jobs/queue.ts";
import { openBuildFile, storeBuild } from "../store/builds.ts";
import type { BuildFile } from "../store/keys.ts";
import { readBody } from "./request.ts";

function readHash(c: RequestContext): string {
  return parseAs(hashSchema, c.req.param("hash"), "invalid-request", "the hash in the path");
}

async function serve(c: RequestContext, file: BuildFile): Promise<Response> {
  const hash = readHash(c);
  const stored = await openBuildFile(c.env, hash, file);
  if (!stored) throw new TickreelError("not-found", `there is no build ${hash} on this platform`);
  return c.body(stored.body, 200, {
    "Content-Type": "application/json",
    "Content-Security-Policy": "sandbox allow-scripts",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": `${file === "view" ? "public" : "private"}, max-age=31536000, immutable`,
  });
}

export const buildsRoutes = new Hono<{ Bindings: Env }>()
  .put("/builds/:hash", allow("change"), async (c) => {
    const build = readHash(c);
    await storeBuild(c.env, build, await readBody(c, MAX_BUILD_BYTES, "the build"));
    await enqueueOverdue(c.env);
    return c.json({ stored: true, build });
  })
  .get("/builds/:hash", allow("read"), (c) => serve(c, "whole"))
  .get("/builds/:hash/view", (c) => serve(c, "view"));
