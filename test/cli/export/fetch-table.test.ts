import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { fetchTable } from "../../../cli/export/fetch-table.ts";
import { Platform } from "../../../cli/platform/client.ts";

/** A platform whose table is never ready in time, and whose status is each of `statuses` in turn. A real one waits 25 s. */
async function slowPlatform(statuses) {
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    response.setHeader("Content-Type", "application/json");
    if (pathname.endsWith("/export")) return response.end(JSON.stringify(statuses.shift()));
    if (searchParams.has("rev")) return response.end(`revision ${searchParams.get("rev")}`);
    response.writeHead(503).end(JSON.stringify({ error: { code: "unavailable", message: "not built" } }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return new Platform({ url: `http://127.0.0.1:${server.address().port}` });
}

test("a live session that outgrows each build gives the first file built since it was asked for", async () => {
  const platform = await slowPlatform([
    { state: "building", rev: 2 },
    { state: "building", rev: 9 },
  ]);
  expect(await fetchTable(platform, "k3x9", "state", text)).toBe("revision 9");
});

test("a build that failed is an error, not a wait without end", async () => {
  const platform = await slowPlatform([{ state: "failed", rev: 2 }]);
  await expect(fetchTable(platform, "k3x9", "state", text)).rejects.toThrow("not built");
});
