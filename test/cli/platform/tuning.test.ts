import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { Miniflare } from "../../../cli/platform/miniflare.ts";
import { tuneRuntimes } from "../../../cli/platform/tuning.ts";

async function answerOf(expression, padding = 0) {
  const script = `export default { fetch: async () => new Response(${expression}) }; // ${"x".repeat(padding)}`;
  const runtime = new Miniflare({ modules: true, script, cf: false });
  try {
    return await (await runtime.dispatchFetch("http://localhost/")).text();
  } finally {
    await runtime.dispose();
  }
}

// A large script makes a config of more segments, and so a table of another length.
test.each([
  [[], 0, "undefined"],
  [["--expose-gc"], 0, "function"],
  [["--single-threaded-gc", "--expose-gc"], 3e6, "function"],
])("the flags %j reach workerd's V8, with a script of %d bytes", async (v8Flags, padding, expected) => {
  tuneRuntimes({ v8Flags });
  expect(await answerOf("typeof gc", padding)).toBe(expected);
});

test("a body is read in larger chunks than workerd's own 4 KB", async () => {
  const firstChunk = "(await new Response(new Uint8Array(1e6)).body.getReader().read()).value.length";
  tuneRuntimes({ autogates: [] });
  expect(Number(await answerOf(firstChunk))).toBe(4096);
  tuneRuntimes();
  expect(Number(await answerOf(firstChunk))).toBeGreaterThan(4096);
});

test("a queue goes on delivering while this process is busy", async () => {
  const script = `let delivered = 0;
    export default {
      queue() { delivered++; },
      async fetch(request, env) {
        await env.JOBS.sendBatch([1, 2, 3].map((body) => ({ body })));
        for (let waits = 0; delivered < 3 && waits < 500; waits++) await scheduler.wait(20);
        return new Response(String(delivered));
      },
    };`;
  tuneRuntimes();
  const queues = { queueProducers: { JOBS: "jobs" }, queueConsumers: { jobs: { maxBatchSize: 1 } } };
  const runtime = new Miniflare({ modules: true, script, cf: false, ...queues });
  onTestFinished(() => runtime.dispose());
  const ask = `fetch("${await runtime.ready}").then((answer) => answer.text()).then(console.log)`;
  expect(execFileSync(process.execPath, ["-e", ask], { encoding: "utf8" })).toBe("3\n");
});
