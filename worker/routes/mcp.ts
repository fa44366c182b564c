import { Hono } from "hono";
import type { Archive } from "../../analysis/mcp/tool.ts";
import { KB } from "../../room/limits.ts";
import { allow, authoriseSession, type RequestContext, readableSessions } from "../auth/access.ts";
import type { Env } from "../env.ts";
import { openSession } from "../sandbox/open-session.ts";
import { describeSession } from "../store/listing.ts";
import { findSession } from "../store/sessions.ts";

/** A request holds only a tool's arguments. */
const MAX_MCP_REQUEST_BYTES = 64 * KB;

function archiveOf(c: RequestContext): Archive {
  return {
    list: (filters) => readableSessions(c, filters),
    async read(id, work) {
      const session = await findSession(c.env, id);
      authoriseSession(c, session);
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
    const [{ createMcpServer }, { WebStandardStreamableHTTPServerTransport }] = await Promise.all([
      import("../../analysis/mcp/server.ts"),
      import("@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js"),
    ]);
    // With no session ids, each request stands alone, and may reach any isolate.
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: true,
      maxRequestBodySize: MAX_MCP_REQUEST_BYTES,
    });
    await createMcpServer(archiveOf(c)).connect(transport);
    return transport.handleRequest(c.req.raw);
  })
  // This is how a client learns that the server sends nothing unasked.
  .on(["GET", "DELETE"], "/mcp", (c) =>
    c.json({ error: { code: "invalid-request", message: "MCP is served by POST /mcp" } }, 405, {
      Allow: "POST",
    }),
  );
