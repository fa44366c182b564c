import { Hono } from "hono";
import type { Archive } from "../../analysis/mcp/tool.ts";
import { allow, authoriseSession, type RequestContext, readableSessions } from "../auth/access.ts";
import type { Env } from "../env.ts";
import { openSession } from "../sandbox/open-session.ts";
import { describeSession } from "../store/listing.ts";
import { findSession } from "../store/sessions.ts";
import { readableBugs } from "./bugs.ts";
import { withLatestPlay } from "./live-session.ts";

function archiveOf(c: RequestContext): Archive {
  return {
    list: (filters) => readableSessions(c, filters),
    bugs: (game) => readableBugs(c, game),
    async read(id, work) {
      const found = await findSession(c.env, id);
      authoriseSession(c, found);
      const session = await withLatestPlay(c.env, found);
      const [opened, { live, flags }] = await Promise.all([
        openSession(c.env, session),
        describeSession(c.env, session),
      ]);
      return work({ ...opened, live, flags });
    },
  };
}

export const mcpRoutes = new Hono<{ Bindings: Env }>()
  .post("/mcp", allow("read"), async (c) => {
    // The SDK is large, and a Worker has a second to start.
    const { answerMcp } = await import("../../analysis/mcp/http.ts");
    return answerMcp(c.req.raw, archiveOf(c));
  })
  // This is how a client learns that the server sends nothing unasked.
  .on(["GET", "DELETE"], "/mcp", (c) =>
    c.json({ error: { code: "invalid-request", message: "MCP is served by POST /mcp" } }, 405, {
      Allow: "POST",
    }),
  );
