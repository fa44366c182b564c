import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { defineGame, field } from "tickreel";
import { expect, test } from "vitest";
import { createMcpServer } from "../../../analysis/mcp/server.ts";
import { input, join, plainSandbox, recordSession } from "../../support/engine.ts";

const LONG = 100_000;

const scribbling = (letter) =>
  plainSandbox(
    defineGame({
      name: "scribbling",
      tickRate: 10,
      entities: { page: { text: field.string(), strokes: field.int() } },
      inputs: { stroke: {} },
      setup: (world) => void world.spawn("page"),
      onInput(world) {
        for (const page of world.all("page")) {
          page.text = letter.repeat(LONG);
          page.strokes += 1;
        }
      },
    }),
    letter,
  );

const sandbox = scribbling("a");
const cues = [join(1, "ann"), ...Array(50).fill(input(2, "ann", { type: "stroke" }))];
const { stream } = await recordSession(sandbox, { ticks: 5, cues });
const flags = Array.from({ length: 100 }, (_, tick) => ({ tick, kind: "fault", message: "again" }));

const [near, far] = InMemoryTransport.createLinkedPair();
await createMcpServer({
  list: async () => ({ sessions: [{ id: "test", flags }], cursor: null }),
  read: (_id, work) => work({ stream, sandbox, live: false }),
  loadFolder: async () => scribbling("b"),
}).connect(far);
const client = new Client({ name: "test", version: "1" });
await client.connect(near);

const ask = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;

test("why and verify_session cut a very long value", async () => {
  const cut = { truncated: true, length: LONG };
  expect(await ask("why", { entity: 1, field: "text" })).toMatchObject({ before: "", after: cut });
  expect((await ask("verify_session", { with: "b" })).first).toMatchObject({ expected: cut, actual: cut });
});

test("why lists the latest of many writes in one tick, and counts the rest", async () => {
  const { after, earlier, moreEarlier, message } = await ask("why", { entity: 1, field: "strokes" });
  expect([after, earlier[0].after, earlier.at(-1).after, moreEarlier]).toEqual([50, 40, 49, 39]);
  expect(message.split("\n")).toHaveLength(11);
});

test("list_sessions gives a session's first flags, and counts the rest", async () => {
  const { sessions } = await ask("list_sessions", {});
  expect(sessions).toEqual([{ id: "test", flags: flags.slice(0, 3), moreFlags: 97 }]);
});
