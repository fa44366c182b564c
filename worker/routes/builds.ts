import { Hono } from "hono";
import { TickreelError } from "../../room/errors.ts";
import { MAX_BUILD_BYTES, MAX_SOURCE_BYTES } from "../../room/limits.ts";
import { parseAs } from "../../room/parse.ts";
import { hashSchema } from "../../room/protocol/game.ts";
import { decodeBuild } from "../../room/sandbox/build.ts";
import { decodeSource } from "../../room/sandbox/source.ts";
import { allow, type RequestContext } from "../auth/access.ts";
import type { Env } from "../env.ts";
import { enqueueOverdue } from "../jobs/queue.ts";
import { ensureStarted } from "../start.ts";
import { openBuild, openBuildView } from "../store/builds.ts";
import { sizedBody } from "../store/bytes.ts";
import { storeBuild, storeSource } from "../store/store-build.ts";
import { readBody } from "./request.ts";

function readHash(c: RequestContext): string {
  return parseAs(hashSchema, c.req.param("hash"), "invalid-request", "the hash in the path");
}

async function serve(
  c: RequestContext,
  open: typeof openBuild,
  cache: "public" | "private",
): Promise<Response> {
  const hash = readHash(c);
  const stored = await open(c.env, hash);
  if (!stored) throw new TickreelError("not-found", `there is no build ${hash} on this platform`);
  return c.body(sizedBody(stored), 200, {
    "Content-Type": "application/json",
    "Content-Security-Policy": "sandbox allow-scripts",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": `${cache}, max-age=31536000, immutable`,
  });
}

export const buildsRoutes = new Hono<{ Bindings: Env }>()
  .put("/builds/:hash", allow("change"), async (c) => {
    const hash = readHash(c);
    const build = await decodeBuild(await readBody(c, MAX_BUILD_BYTES, "the build"));
    if (build.info.hash !== hash) {
      throw new TickreelError(
        "invalid-build",
        `the build was sent as ${hash}, but its hash is ${build.info.hash}`,
      );
    }
    const { mended } = await storeBuild(c.env, build);
    await enqueueOverdue(c.env);
    return c.json({ stored: true, build: hash, ...(mended && { mended }) });
  })
  .put("/builds/:hash/source", allow("change"), async (c) => {
    const build = readHash(c);
    await storeSource(c.env, build, await decodeSource(await readBody(c, MAX_SOURCE_BYTES, "the source")));
    return c.json({ stored: true, build });
  })
  .get("/builds/:hash", allow("read"), (c) => serve(c, openBuild, "private"));

/** The start is waited for only where R2 alone has no answer, as before the examples are published. */
async function openViewEarly(env: Env, hash: string): ReturnType<typeof openBuildView> {
  const view = await openBuildView(env, hash).catch(() => undefined);
  if (view) return view;
  await ensureStarted(env);
  return openBuildView(env, hash);
}

export const buildViewRoutes = new Hono<{ Bindings: Env }>().get("/builds/:hash/view", (c) =>
  serve(c, openViewEarly, "public"),
);
