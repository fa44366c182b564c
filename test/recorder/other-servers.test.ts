import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Client } from "colyseus.js";
import { build } from "esbuild";
import { field, httpSink, observe } from "tickreel/recorder";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { Miniflare } from "../../cli/platform/miniflare.ts";
import { launchBrowser } from "../support/browser.ts";
import { runCli, scratchFolder } from "../support/cli.ts";
import { query } from "../support/duckdb.ts";
import { startTestPlatform, type TestPlatform } from "../support/platform.ts";

const entities = { car: { x: field.number() } };

let platform: TestPlatform;
let token: string;

beforeAll(async () => {
  platform = await startTestPlatform({ access: "deployed" });
  token = (await platform.client.json("POST", "/games/rally/token")).token;
});

/** Runs the sample in the manual that contains `mark`, as a module in a folder of its own. */
async function importSample(mark: string, edit = (code, _folder) => code) {
  const page = readFileSync(join(PACKAGE_ROOT, "docs/other-servers.md"), "utf8");
  const code = [...page.matchAll(/```js\n(.*?)```/gs)].find(([, sample]) => sample.includes(mark))[1];
  const folder = scratchFolder();
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "sample.js"), edit(code, folder));
  return { folder, ...(await import(join(folder, "sample.js"))) };
}

async function exportOf(session: string, columns: string) {
  const state = await platform.client.bytes(`/sessions/${session}/export.parquet`);
  return query(`SELECT ${columns} FROM state ORDER BY tick, id`, { state });
}

test("the manual's Colyseus room records itself with an ingest token, and its export is the states that it had", async () => {
  vi.stubEnv("TICKREEL_URL", platform.url).stubEnv("TICKREEL_TOKEN", token);
  onTestFinished(() => vi.unstubAllEnvs());
  const sample = await importSample("colyseus");
  const states = [];
  let receipt: unknown;

  class Rally extends sample.Rally {
    updates = 0;

    update(elapsed) {
      super.update(elapsed);
      const tick = ++this.updates;
      for (const [owner, car] of this.state.cars) states.push({ tick, owner, ...car.toJSON() });
    }

    async onDispose() {
      await super.onDispose();
      receipt = await this.recorder.close();
    }
  }

  const http = createServer();
  const server = new Server({
    transport: new WebSocketTransport({ server: http }),
    greet: false,
    gracefullyShutdown: false,
  });
  server.define("rally", Rally);
  await server.listen(0, "127.0.0.1");
  try {
    const client = new Client(`ws://127.0.0.1:${http.address().port}`);
    const players = [await client.joinOrCreate("rally"), await client.joinOrCreate("rally")];
    for (const [index, player] of players.entries()) {
      player.send("throttle", Math.PI + index);
      await expect.poll(() => player.state.cars?.get(player.sessionId)?.x).toBeGreaterThan(1);
      await player.leave();
    }
    await expect.poll(() => receipt).toMatchObject({ lost: [] });
  } finally {
    await server.gracefullyShutdown(false);
  }

  expect(states.length).toBeGreaterThan(10);
  expect(await exportOf(receipt.session, "tick, id, owner, x, speed")).toEqual(states);
  expect(await platform.client.json("GET", "/sessions/last")).toMatchObject({
    game: "rally",
    watchable: true,
    live: false,
  });
  expect((await platform.client.json("GET", "/sessions/last/export")).report.faithful).toBe(true);
  expect((await platform.client.json("GET", "/sessions/last/log?kind=arrived")).entries).toHaveLength(2);
});

test("the manual's rolling window leaves a file that the commands read", async () => {
  const inFolder = (code, folder) =>
    code.replace('"fell.tickreel"', JSON.stringify(join(folder, "fell.tickreel")));
  const { folder } = await importSample("keepSeconds", inFolder);
  const args = ["why", "fell.tickreel", "--entity", 1, "--field", "height", "--tick", 5002, "--json"];
  expect((await runCli(args, { cwd: folder })).json).toMatchObject({ tick: 5002, before: 0, after: -1 });
});

/** A script whose `race()` records two frames. The bundler refuses any import of Node's. */
async function raceScript() {
  const contents = `import { field, httpSink, observe } from "./recorder/index.ts";
    globalThis.race = () => {
      const sink = httpSink(${JSON.stringify({ url: platform.url, token })});
      const recorder = observe({ name: "rally", tickRate: 30, entities: { car: { x: field.number() } }, sink });
      for (const x of [-0, Math.PI]) recorder.frame([{ def: "car", id: 1, x }]);
      return recorder.close();
    };`;
  const stdin = { contents, resolveDir: PACKAGE_ROOT };
  return (await build({ stdin, bundle: true, write: false, platform: "browser" })).outputFiles[0].text;
}

test("a Worker records itself, and so does a page on another origin", async () => {
  const script = await raceScript();
  const worker = new Miniflare({
    cf: false,
    modules: true,
    compatibilityDate: "2026-04-26",
    script: `${script}
      export default { fetch: async ({ method }) => method === "POST" ? Response.json(await race()) : new Response("a page") };`,
  });
  onTestFinished(() => worker.dispose());
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(String(await worker.ready));
  const fromWorker = await (await fetch(await worker.ready, { method: "POST" })).json();
  for (const { session, lost } of [fromWorker, await page.evaluate(`${script}; race()`)]) {
    expect(lost).toEqual([]);
    expect(await exportOf(session, "x")).toEqual([{ x: -0 }, { x: Math.PI }]);
  }
});

test("a token for another game is not tried again, and the receipt gives the platform's reason", async () => {
  const sink = httpSink({ url: `${platform.url}/`, token });
  const { lost } = await observe({ name: "other", tickRate: 30, entities, sink, onLoss() {} }).close();
  expect(lost).toMatchObject([{ reason: expect.stringMatching(/may only send segments of rally/) }]);
});

test("a segment that was stored, but whose answer was lost, is stored once", async () => {
  const inner = httpSink({ url: platform.url, token });
  let attempts = 0;
  async function write(delivery) {
    await inner.write(delivery);
    if (attempts++ === 0) throw new Error("the connection was reset");
  }
  const { session, lost } = await observe({ name: "rally", tickRate: 30, entities, sink: { write } }).close();
  expect([attempts, lost]).toEqual([2, []]);
  expect(await platform.client.json("GET", `/sessions/${session}`)).toMatchObject({
    segments: 1,
    complete: true,
  });
});

test("an address or a token that is missing is refused before the game starts", () => {
  expect(() => httpSink({ url: "localhost:8787", token })).toThrow(/http\(s\) address/);
  expect(() => httpSink({ url: platform.url, token: undefined })).toThrow(/tickreel token/);
});
