import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { Hono } from "hono";
import { onTestFinished } from "vitest";
import { scratchFolder } from "./cli.ts";

interface Script {
  metadata: { bindings: Record<string, string>[]; migrations?: { new_tag: string } };
  modules: string[];
}

/** As much of Cloudflare's API as the real wrangler asks for in a deployment, on loopback. It runs no Worker. */
export async function startCloudflareStandIn() {
  const account = {
    databases: [] as { name: string; uuid: string }[],
    buckets: [] as string[],
    localUploads: new Map<string, boolean>(),
    queues: [] as { queue_name: string; queue_id: string; consumers: Record<string, string>[] }[],
    migrations: [] as string[],
    scripts: new Map<string, Script>(),
    secrets: new Map<string, string>(),
    crons: new Map<string, unknown>(),
  };
  const ok = (result: unknown = {}) => Response.json({ success: true, errors: [], messages: [], result });
  const absent = (code: number) =>
    Response.json({ success: false, errors: [{ code, message: "not found" }] }, { status: 404 });

  const api = new Hono().basePath("/accounts/:account");

  api.get("/d1/database", () => ok(account.databases));
  api.post("/d1/database", async (c) => {
    account.databases.push({ name: (await c.req.json()).name, uuid: randomUUID() });
    return ok(account.databases.at(-1));
  });
  api.post("/d1/database/:id/query", async (c) => {
    if (!account.databases.some(({ uuid }) => uuid === c.req.param("id"))) return absent(7404);
    const { sql } = await c.req.json();
    const applied = /INSERT INTO d1_migrations \(name\)\s+values \('(.+)'\)/.exec(sql)?.[1];
    if (applied) account.migrations.push(applied);
    return ok([{ success: true, meta: {}, results: account.migrations.map((name) => ({ name })) }]);
  });

  api.get("/r2/buckets/:name", (c) =>
    account.buckets.includes(c.req.param("name")) ? ok({ name: c.req.param("name") }) : absent(10006),
  );
  api.put("/r2/buckets/:name/local-uploads", async (c) =>
    ok(account.localUploads.set(c.req.param("name"), (await c.req.json()).enabled)),
  );
  api.post("/r2/buckets", async (c) => ok(account.buckets.push((await c.req.json()).name)));

  api.get("/queues", (c) => {
    const named = account.queues.filter(({ queue_name }) => c.req.queries("name")?.includes(queue_name));
    return ok(named.map((queue) => ({ ...queue, producers: [], settings: {} })));
  });
  api.post("/queues", async (c) => {
    account.queues.push({
      queue_name: (await c.req.json()).queue_name,
      queue_id: randomUUID(),
      consumers: [],
    });
    return ok(account.queues.at(-1));
  });
  api.post("/queues/:id/consumers", async (c) => {
    const { script_name: script, dead_letter_queue } = await c.req.json();
    const queue = account.queues.find(({ queue_id }) => queue_id === c.req.param("id"));
    return ok(queue?.consumers.push({ type: "worker", consumer_id: "1", script, dead_letter_queue }));
  });
  api.put("/queues/*", () => ok());

  api.get("/workers/subdomain", () => ok({ subdomain: "stand-in" }));
  api.get("/workers/services/:name", (c) =>
    account.scripts.has(c.req.param("name"))
      ? ok({ default_environment: { script: { last_deployed_from: "wrangler" } } })
      : absent(10090),
  );
  api.get("/workers/scripts", () =>
    ok(
      [...account.scripts].map(([id, { metadata }]) => ({ id, migration_tag: metadata.migrations?.new_tag })),
    ),
  );
  api.put("/workers/scripts/:name", async (c) => {
    const { metadata, ...modules } = await c.req.parseBody();
    account.scripts.set(c.req.param("name"), {
      metadata: JSON.parse(String(metadata)),
      modules: Object.keys(modules),
    });
    return ok();
  });
  api.get("/workers/scripts/:name/deployments", (c) =>
    account.scripts.has(c.req.param("name")) ? ok({ deployments: [] }) : absent(10007),
  );
  // A Worker that exists is updated as a new version, which is then deployed.
  api.post("/workers/scripts/:name/versions", () =>
    ok({ id: randomUUID(), resources: { script: {} }, metadata: {} }),
  );
  api.post("/workers/scripts/:name/deployments", () => ok());
  api.all("/workers/scripts/:name/script-settings", () => ok());
  api.get("/workers/scripts/:name/settings", () => ok({ bindings: [] }));
  api.post("/workers/scripts/:name/assets-upload-session", () => ok({ jwt: "uploaded", buckets: [] }));
  api.all("/workers/scripts/:name/subdomain", () => ok({ enabled: false, previews_enabled: false }));
  api.put("/workers/scripts/:name/schedules", async (c) =>
    ok(account.crons.set(c.req.param("name"), await c.req.json())),
  );
  api.get("/workers/scripts/:name/secrets", () => ok([...account.secrets.keys()].map((name) => ({ name }))));
  api.put("/workers/scripts/:name/secrets", async (c) => {
    const { name, text } = await c.req.json();
    return ok(account.secrets.set(name, text));
  });

  const app = new Hono().route("/", api);
  app.notFound(() => absent(7003));
  // `r2 bucket info` asks for the bucket's size.
  app.post("/graphql", (c) => c.json({ data: { viewer: { accounts: [{ r2StorageAdaptiveGroups: [] }] } } }));

  const server = createServer(async (request, response) => {
    const { method, url = "/", headers } = request;
    const body = method === "GET" ? undefined : await buffer(request);
    const answer = await app.request(url, {
      method,
      body,
      headers: { "Content-Type": headers["content-type"] ?? "" },
    });
    response.writeHead(answer.status, { "Content-Type": "application/json" }).end(await answer.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  const env = {
    CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    CLOUDFLARE_API_TOKEN: "stand-in",
    CLOUDFLARE_ACCOUNT_ID: "stand-in",
    // Wrangler finds no real login there, and sends nothing to a proxy.
    HOME: scratchFolder(),
    XDG_CONFIG_HOME: undefined,
    ...Object.fromEntries(
      ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"].map((name) => [name, undefined]),
    ),
  };
  return { account, env };
}
