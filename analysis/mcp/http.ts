import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { KB } from "../../room/limits.ts";
import { createMcpServer } from "./server.ts";
import type { Archive } from "./tool.ts";

/** A request holds only a tool's arguments. */
const LIMIT = { maxRequestBodySize: 64 * KB };

/** Answers one MCP request, in any version of the protocol. It keeps no state, so any isolate may get the next. */
export async function answerMcp(request: Request, archive: Archive): Promise<Response> {
  if (!(await isLegacyRequest(request, undefined, LIMIT))) {
    return createMcpHandler(() => createMcpServer(archive), { legacy: "reject", ...LIMIT }).fetch(request);
  }
  // The SDK's own fallback answers with an event stream, which a script cannot read as JSON.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true, ...LIMIT });
  await createMcpServer(archive).connect(transport);
  return transport.handleRequest(request);
}
