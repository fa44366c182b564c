import { once } from "node:events";
import { createServer } from "node:http";
import { build as bundle } from "esbuild";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Miniflare } from "../../../cli/platform/miniflare.ts";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { workerdSandbox } from "../../../cli/sandbox/workerd.ts";
import { encodeBuild } from "../../../room/sandbox/build.ts";
import { buildProbe, COUNTER_WASM } from "../../support/game-folder.ts";

/** A Worker that runs the scene named by the path, on the build in the body. */
const SCENES = `
import { TickreelError } from "./room/errors.ts";
import { decodeBuild } from "./room/sandbox/build.ts";
import { openSandbox } from "./worker/sandbox/open.ts";

const to = (toTick) => ({ toTick, cues: [] });
const scenes = {
  async reopen(open) {
    const sandbox = open("room");
    const simulation = await sandbox.create(1);
    const pending = simulation.run(to(2));
    await scheduler.wait(0);
    sandbox.reopen();
    await Promise.all([pending, simulation.run(to(3))]);
    sandbox.reopen();
    const { globals } = await simulation.snapshot();
    await simulation.close();
    return [globals.out, await (await sandbox.create(1)).checksum()];
  },
  async isolates(open) {
    const seen = [];
    for (const purpose of ["room", "room", "job"]) {
      const simulation = await open(purpose).create(1);
      await simulation.run(to(1));
      seen.push((await simulation.snapshot()).globals.out);
    }
    return seen;
  },
  async retry(open) {
    const missing = () => Promise.reject(new TickreelError("build-missing", "not yet"));
    const code = await open("job", missing).create(1).catch((error) => error.code);
    return [code, (await (await open("job").create(1)).run(to(1))).tick];
  },
  async sharing(open) {
    const simulation = await open("job").create(1);
    let turns = 0;
    const timer = setInterval(() => turns++, 1);
    const { tick } = await simulation.run(to(8));
    clearInterval(timer);
    return { tick, turns };
  },
  traceSetup: (open) => open("job").traceSetup(1).catch((error) => error.code),
};

export default {
  async fetch(request, env) {
    const build = await decodeBuild(new Uint8Array(await request.arrayBuffer()));
    const open = (purpose, fetchBuild = async () => build) => openSandbox(env.LOADER, { info: build.info, purpose, fetchBuild });
    return Response.json(await scenes[new URL(request.url).pathname.slice(1)](open));
  },
};`;

const { outputFiles } = await bundle({
  stdin: { contents: SCENES, resolveDir: process.cwd() },
  bundle: true,
  format: "esm",
  write: false,
});
const runtime = new Miniflare({
  compatibilityDate: "2026-04-26",
  modules: [{ type: "ESModule", path: "scenes.js", contents: outputFiles[0].text }],
  workerLoaders: { LOADER: {} },
  cf: false,
});
afterAll(() => runtime.dispose());

async function play(scene, build) {
  return (
    await runtime.dispatchFetch(`http://localhost/${scene}`, { method: "POST", body: build.bytes })
  ).json();
}

async function withCode(code) {
  const { hash: _, ...manifest } = (await buildProbe("")).info;
  return encodeBuild({ manifest, code, wasm: {}, view: null, assets: {} });
}

test("a simulation, wasm and all, carries over when its stub is reopened", async () => {
  const build = await buildProbe("world.globals.out = next();", 'import { next } from "./a.wasm";', {
    "a.wasm": COUNTER_WASM,
  });
  expect(await play("reopen", build)).toEqual([3, loadInNode(build).create(1).checksum()]);
});

test("rooms of one build share an isolate, and jobs have another", async () => {
  const build = await buildProbe("world.globals.out = globalThis.visits = (globalThis.visits ?? 0) + 1;");
  expect(await play("isolates", build)).toEqual([1, 2, 1]);
});

test("a build that could not be fetched keeps that error's code, and loads on the next try", async () => {
  expect(await play("retry", await buildProbe("world.globals.out = 1;"))).toEqual(["build-missing", 1]);
});

test("a job's replay lets others run between slow ticks", async () => {
  const spin = "for (const until = globalThis.Date.now() + 20; globalThis.Date.now() < until; );";
  const build = await withCode(`() => ({ abi: 2, create() {
    const lists = { checksums: [], log: [], failures: [], refusals: [], unsupported: [] };
    let tick = 0;
    return { run({ toTick }) {
      for (; tick < toTick; tick++) ${spin}
      return { tick, ...lists };
    } };
  } })`);
  const { tick, turns } = await play("sharing", build);
  expect([tick, turns >= 7]).toEqual([8, true]);
});

test("a build whose code is not JavaScript is refused", async () => {
  expect(await play("traceSetup", await withCode("not code"))).toBe("invalid-build");
});

test("code that was not made by the bundler still has no network, on the platform or in the CLI", async () => {
  const visits = [];
  const server = createServer((request, response) => response.end(String(visits.push(request.url)))).listen(
    0,
    "127.0.0.1",
  );
  onTestFinished(() => server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  // The first call fetches, and later ones report how that went.
  const build = await withCode(`() => {
    let result;
    return { traceSetup() {
      if (!result) waitUntil(fetch("${url}/game").then(({ status }) => { result = status; }, () => { result = "refused"; }));
      return (result ??= "waiting");
    } };
  }; import { waitUntil } from "cloudflare:workers"`);
  const sandbox = await workerdSandbox(build);
  onTestFinished(sandbox.close);

  await expect.poll(() => play("traceSetup", build)).toBe("refused");
  await expect.poll(() => sandbox.traceSetup(1)).toBe(403);
  await fetch(`${url}/test`);
  expect(visits).toEqual(["/test"]);
});
