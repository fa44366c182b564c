import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type ErrorCode, TickreelError } from "../room/errors.ts";
import type { ErrorAnswer } from "../room/protocol/error.ts";
import { ENGINE_VERSION } from "../room/version.ts";
import { allow, type RequestContext } from "./auth/access.ts";
import { guardOrigin } from "./auth/origins.ts";
import { accessOf, type Env } from "./env.ts";
import { bugsRoutes } from "./routes/bugs.ts";
import { buildsRoutes, buildViewRoutes } from "./routes/builds.ts";
import { gamesRoutes } from "./routes/games.ts";
import { ingestRoutes } from "./routes/ingest.ts";
import { linksRoutes } from "./routes/links.ts";
import { lobbyRoutes } from "./routes/lobby.ts";
import { mcpRoutes } from "./routes/mcp.ts";
import { pagesRoutes } from "./routes/pages.ts";
import { playersRoutes } from "./routes/players.ts";
import { drainBody } from "./routes/request.ts";
import { roomsRoutes } from "./routes/rooms.ts";
import { sessionsRoutes } from "./routes/sessions.ts";
import { tablesRoutes } from "./routes/tables.ts";
import { ensureStarted } from "./start.ts";

const STATUS_BY_CODE: Record<ErrorCode, ContentfulStatusCode> = {
  "invalid-game": 400,
  "build-failed": 400,
  "invalid-build": 400,
  "invalid-input": 400,
  "invalid-segment": 400,
  "invalid-request": 400,
  "unsupported-format": 400,
  "unknown-entity": 400,
  "unknown-field": 400,
  "out-of-range": 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "build-missing": 409,
  "not-watchable": 409,
  "schema-mismatch": 409,
  "no-failure": 409,
  "observed-session": 409,
  conflict: 409,
  deleted: 410,
  "too-large": 413,
  "invalid-recording": 422,
  "game-fault": 422,
  "game-stuck": 422,
  "too-many": 429,
  internal: 500,
  "simulation-lost": 503,
  unavailable: 503,
};

function explain(thrown: Error, c: RequestContext): TickreelError {
  if (thrown instanceof TickreelError) return thrown;
  if (thrown instanceof HTTPException && thrown.status < 500)
    return new TickreelError("invalid-request", thrown.message);
  // The message may quote a query or a key, so it stays in the log.
  console.error(`${c.req.method} ${c.req.path} failed:`, thrown, thrown.cause ?? "");
  return new TickreelError("internal", "the platform failed, and its log says why; trying again is safe");
}

function answerError(thrown: Error, c: RequestContext): Response {
  const { code, message } = explain(thrown, c);
  const status = STATUS_BY_CODE[code] ?? 500;
  if (status === 401) c.header("WWW-Authenticate", "Bearer");
  if (status === 503 || status === 429) c.header("Retry-After", "2");
  return c.json({ error: { code, message } } satisfies ErrorAnswer, status);
}

/** Whether a player may be coming back to a seat, which the room holds. */
function isReconnect(c: RequestContext): boolean {
  return c.req.path.endsWith("/socket") && (c.req.query("resume") ?? c.req.query("player")) !== undefined;
}

export const app = new Hono<{ Bindings: Env }>()
  .use(async (c, next) => {
    await next();
    await drainBody(c);
  })
  .use(guardOrigin)
  // These come before the start, which needs D1, so that a game goes on through an outage of it.
  .route("/", pagesRoutes)
  .route("/", buildViewRoutes)
  .use(async (c, next) => {
    const starting = ensureStarted(c.env);
    if (isReconnect(c)) c.executionCtx.waitUntil(starting.catch(() => {}));
    else await starting;
    await next();
  })
  .get("/health", (c) => c.json({ ok: true, version: ENGINE_VERSION, access: accessOf(c.env) }))
  .get("/owner", allow("change"), (c) => c.json({ owner: true }))
  .route("/", roomsRoutes)
  .route("/", lobbyRoutes)
  .route("/", playersRoutes)
  .route("/", linksRoutes)
  .route("/", gamesRoutes)
  .route("/", bugsRoutes)
  .route("/", buildsRoutes)
  .route("/", ingestRoutes)
  .route("/", sessionsRoutes)
  .route("/", tablesRoutes)
  .route("/", mcpRoutes)
  .notFound((c) =>
    answerError(new TickreelError("not-found", `there is no route ${c.req.method} ${c.req.path}`), c),
  )
  .onError(answerError);
