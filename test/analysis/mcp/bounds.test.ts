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

test("every optional argument of every tool may be null or empty", async () => {
  const required = { key: "page_1", tag: "strokes", def: "page", op: ">", value: 0 };
  for (const { name, inputSchema } of (await client.listTools()).tools) {
    const needed = name === "why" ? ["key", "tag"] : (inputSchema.required ?? []);
    const plain = Object.fromEntries(needed.map((argument) => [argument, required[argument]]));
    const expected = await ask(name, plain);
    expect(expected, name).not.toHaveProperty("error");
    for (const blank of [null, ""]) {
      const blanks = Object.fromEntries(
        Object.keys(inputSchema.properties).map((argument) => [argument, blank]),
      );
      expect(await ask(name, { ...blanks, ...plain }), name).toEqual(expected);
    }
  }
});

test.each([
  [{ tick: "1", tags: '["strokes"]' }, 0],
  [{ t: "0.2", tick: "null", tags: "strokes" }, 50],
])("the arguments %j are read as their JSON", async (args, strokes) => {
  expect((await ask("get_state", { key: "page_1", ...args })).values).toEqual({ strokes });
});

test.each([{ tick: "soon" }, { tick: "1.5" }, { tick: true }, { key: null }])(
  "the argument %j fits in no reading, and is refused by name",
  async (args) => {
    const result = await client.callTool({ name: "get_state", arguments: { key: "page_1", ...args } });
    expect(result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(Object.keys(args)[0]) }],
    });
  },
);
