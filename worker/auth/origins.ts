import type { MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { TickreelError } from "../../room/errors.ts";
import { accessOf, type Env } from "../env.ts";
import type { RequestContext } from "./access.ts";

const LOCAL_HOST = /^(localhost|\d{1,3}(\.\d{1,3}){3}|\[[\da-f:.]+\])(:\d+)?$/i;
/** A page of the maker's own, such as Vite's. */
const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** What a page on another origin needs in order to play, or to send recordings with a token. None reads a session. */
const CROSS_ORIGIN_ROUTES = [
  /^POST \/games\/[^/]+\/(join|rooms|players)$/,
  /^GET \/games\/[^/]+\/(leaderboard|rooms\/[^/]+\/socket)$/,
  /^GET \/builds\/[^/]+\/view$/,
  // The play page's own files, for a sandboxed frame that embeds it.
  /^GET \/app\//,
  /^POST \/sessions\/ingest$/,
  /^PUT \/builds\/[^/]+$/,
];

/** With no cookies, a page elsewhere can do only what its own token or link allows. */
const allowAnyOrigin = cors({
  exposeHeaders: [
    "Accept-Ranges",
    "Content-Length",
    "Content-Location",
    "Content-Range",
    "ETag",
    "Retry-After",
  ],
  maxAge: 86_400,
});

function isCrossOriginRoute({ req }: RequestContext): boolean {
  const method = req.method === "OPTIONS" ? req.header("Access-Control-Request-Method") : req.method;
  return CROSS_ORIGIN_ROUTES.some((route) => route.test(`${method} ${req.path}`));
}

/** Locally, reading is open, so other sites must not reach the platform through the owner's browser. */
function refuseOtherSites(c: RequestContext): void {
  const host = c.req.header("Host") ?? new URL(c.req.url).host;
  if (!LOCAL_HOST.test(host)) {
    throw new TickreelError(
      "forbidden",
      `the Host is "${host}"; a local platform answers only to localhost or an IP address`,
    );
  }
  const origin = c.req.header("Origin");
  if (origin === undefined || origin.replace(/^https?:\/\//, "") === host.toLowerCase()) return;
  if (LOOPBACK_ORIGIN.test(origin) && isCrossOriginRoute(c)) return;
  throw new TickreelError(
    "forbidden",
    `the Origin is "${origin}"; a local platform answers only its own pages, at ${host}, and other pages on localhost only for play and ingest`,
  );
}

/** Decides which origins' pages may call a route, and tells their browsers. */
export const guardOrigin: MiddlewareHandler<{ Bindings: Env }> = (c, next) => {
  const isDeployed = accessOf(c.env) === "deployed";
  if (!isDeployed) refuseOtherSites(c);
  const isShared = isCrossOriginRoute(c) || (isDeployed && c.req.path.startsWith("/sessions/"));
  // A WebSocket has no CORS, and the answer to its upgrade takes no more headers.
  return isShared && !c.req.header("Upgrade") ? allowAnyOrigin(c, next) : next();
};
