import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../../cli/package-root.ts";
import { runCli } from "../../support/cli.ts";
import { startCloudflareStandIn } from "../../support/cloudflare.ts";

test("a dry run lists every step, passes wrangler's own, and creates nothing", async () => {
  const { account, env } = await startCloudflareStandIn();
  const run = await runCli(["deploy", "--dry-run"], { env: { ...env, CLOUDFLARE_API_TOKEN: undefined } });
  expect(run.stderr).toBe("");
  expect(run.code).toBe(0);
  for (const word of [
    "D1 database",
    "R2 bucket",
    "queue tickreel-jobs-dead",
    "migrations",
    "secret",
    "dry run",
  ]) {
    expect(run.stdout).toContain(word);
  }
  expect([account.databases, account.buckets, account.queues, [...account.scripts]].flat()).toEqual([]);
});

test("deploy creates what is absent, and a second run creates nothing and keeps the token", {
  timeout: 240_000,
}, async () => {
  const { account, env } = await startCloudflareStandIn();
  const first = await runCli(["deploy", "--name", "arcade", "--json"], { env });
  expect(first.json).toMatchObject({
    url: "https://arcade.stand-in.workers.dev",
    token: expect.stringMatching(/^\w{48}$/),
  });

  const [main, jobs] = [account.scripts.get("arcade"), account.scripts.get("arcade-jobs")];
  expect(main?.modules).toEqual(["index.js", "parquet_wasm_bg.wasm"]);
  for (const script of [main, jobs]) {
    expect(script?.metadata).toMatchObject({
      limits: { cpu_ms: 300_000, subrequests: 10_000_000 },
      observability: { enabled: true, logs: { invocation_logs: false } },
    });
    expect(script?.metadata.bindings).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: "DB", id: account.databases[0].uuid }),
        expect.objectContaining({ name: "BUCKET", bucket_name: "arcade" }),
        expect.objectContaining({ name: "JOBS", queue_name: "arcade-jobs" }),
        expect.objectContaining({ name: "EXPORTS", queue_name: "arcade-exports" }),
        expect.objectContaining({ name: "LOADER", type: "worker_loader" }),
      ]),
    );
    // Unset means the deployed rules.
    expect(script?.metadata.bindings.map(({ name }) => name)).not.toContain("TICKREEL_ACCESS");
  }
  expect(jobs?.metadata.bindings).toContainEqual(
    expect.objectContaining({ name: "ROOMS", script_name: "arcade" }),
  );
  expect(main?.metadata.bindings).toContainEqual({
    name: "TICKREEL_EXAMPLES",
    type: "plain_text",
    text: "false",
  });
  expect([...account.crons.keys()]).toEqual(["arcade"]);

  const second = await runCli(["deploy", "--name", "arcade", "--json"], { env });
  expect(second.json).toMatchObject({ token: null });
  expect(account).toMatchObject({
    databases: [{ name: "arcade" }],
    buckets: ["arcade"],
    localUploads: new Map([["arcade", true]]),
    queues: [
      {
        queue_name: "arcade-jobs",
        consumers: [{ script: "arcade-jobs", dead_letter_queue: "arcade-jobs-dead" }],
      },
      { queue_name: "arcade-exports", consumers: [{ script: "arcade-jobs" }] },
      { queue_name: "arcade-jobs-dead", consumers: [{ script: "arcade-jobs" }] },
    ],
    migrations: readdirSync(join(PACKAGE_ROOT, "migrations")).filter((name) => name.endsWith(".sql")),
    secrets: new Map([["TICKREEL_TOKEN", first.json.token]]),
  });
});

test("with no login, deploy says how to get one", async () => {
  const { env } = await startCloudflareStandIn();
  const run = await runCli(["deploy"], { env: { ...env, CLOUDFLARE_API_TOKEN: undefined } });
  expect(run.code).toBe(1);
  expect(run.stderr).toContain("npx wrangler login");
});
