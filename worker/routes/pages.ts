import { Hono } from "hono";
import { DUCKDB_FOLDER } from "../../room/protocol/http.ts";
import type { RequestContext } from "../auth/access.ts";
import type { Env } from "../env.ts";

/** Only these are served: the example builds lie among the assets too, and hold their games' code. */
const APP_FILE = /^\/app(\/\w[\w.-]*)+$/;

async function serveAsset(c: RequestContext, path: string): Promise<Response> {
  const asset = await c.env.ASSETS.fetch(new URL(path, c.req.url), { headers: c.req.raw.headers });
  if (asset.status === 404) return c.notFound();
  const response = new Response(asset.body, asset);
  response.headers.set("X-Content-Type-Options", "nosniff");
  // A link can hold a query, so the worker that runs it is kept off the network.
  if (path.startsWith(DUCKDB_FOLDER))
    response.headers.set(
      "Content-Security-Policy",
      "default-src 'none'; script-src 'unsafe-eval'; connect-src blob:",
    );
  return response;
}

async function servePanel(c: RequestContext): Promise<Response> {
  const response = await serveAsset(c, "/index.html");
  // It holds the owner's buttons. A play page may be embedded anywhere.
  response.headers.set("Content-Security-Policy", "frame-ancestors 'self'");
  return response;
}

/** The play page, at the address as people type it: with capitals, a slash at the end, or no game at all. */
function servePlayPage(c: RequestContext): Response | Promise<Response> {
  const { pathname, search } = new URL(c.req.url);
  const path = pathname.toLowerCase().replace(/\/$/, "");
  if (path === "/play") return c.redirect("/");
  // The page itself says what is wrong with any other name.
  return path === pathname ? serveAsset(c, "/index.html") : c.redirect(path + search);
}

export const pagesRoutes = new Hono<{ Bindings: Env }>()
  .get("/", servePanel)
  .get("/play/:game", servePlayPage)
  .get("/play/*", servePlayPage)
  .get("/app/*", (c) => (APP_FILE.test(c.req.path) ? serveAsset(c, c.req.path) : c.notFound()));
