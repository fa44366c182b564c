import { expect, test } from "vitest";
import { MAX_UNREAD_BYTES, MAX_WAITING_INPUTS } from "../../../durable-objects/limits.ts";
import { CLOSE_CODES, MAX_MESSAGE_BYTES } from "../../../room/protocol/socket.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters, say } from "../counters.ts";

const input = (sent) => JSON.stringify({ type: "input", input: sent });

test.each([
  ["text that is not JSON", "{", "invalid-request", /not valid JSON/],
  ["JSON that is no object", "null", "invalid-request", /malformed/],
  ["an unknown type", '{"type":"dance"}', "invalid-request", /at type/],
  ["bytes", new Uint8Array(4), "invalid-request", /binary/],
  ["no input", '{"type":"input"}', /invalid-/, /input/],
  ["an unknown input", input({ type: "fly" }), "invalid-input", /add, say/],
  ["an input out of bounds", input(add(101)), "invalid-input", /100/],
  [
    "deep nesting",
    input(say("deep")).replace('"deep"', "[".repeat(9000) + "]".repeat(9000)),
    "invalid-input",
    /say.text/,
  ],
  ["too many characters", input(say("x".repeat(MAX_MESSAGE_BYTES))), "too-large", /32 KB/],
  ["too many bytes", input(say("€".repeat(MAX_MESSAGE_BYTES / 2))), "too-large", /32 KB/],
  ["a long report", JSON.stringify({ type: "report", text: "x".repeat(1001) }), "invalid-request", /1000/],
])("%s gets an error, is not recorded, and costs nothing else", async (_what, message, code, cause) => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  a.send(message);
  a.input(add(2));
  await rig.pass(50);
  await rig.flush();
  expect(a.all("error")).toEqual([
    { type: "error", code: expect.stringMatching(code), message: expect.stringMatching(cause) },
  ]);
  const cues = rig.segments().flatMap((segment) => segment.cues);
  expect(cues).toMatchObject([{ type: "join" }, { input: add(2) }]);
});

test.each(["$5", "$$", "$NaN", "$n:1", "$b:!"])(
  "the text %s from a plain JSON client stays that text",
  async (text) => {
    const rig = new RoomRig(counters());
    const a = await rig.connect("a");
    a.send(input(say(text)));
    await rig.pass(50);
    expect(a.own.text).toBe(text);
  },
);

test("the game's own refusal goes to its sender alone, and the input is recorded", async () => {
  const rig = new RoomRig(counters());
  const [a, b] = [await rig.connect("a"), await rig.connect("b")];
  a.input(say("no"));
  await rig.pass(50);
  await rig.flush();
  expect([a.all("error"), b.all("error")]).toEqual([
    [{ type: "error", code: "refused", message: "not now" }],
    [],
  ]);
  expect(rig.segments().flatMap(({ cues }) => cues)).toContainEqual(
    expect.objectContaining({ input: say("no") }),
  );
});

test("a fault in onInput is stored at once, shown to the owner alone, and the room plays on", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.pass(100);
  a.input(say("throw"));
  a.input(add(2));
  await rig.pass(50);
  expect(rig.entries("fault")).toMatchObject([{ severity: "error", system: "onInput" }]);
  expect(rig.room.status()).toMatchObject({ ended: null, failure: { fatal: false } });
  expect(JSON.stringify(a.messages)).not.toMatch(/bad word/);
  expect(a.own.total).toBe(2);
});

test("a fault every tick does not make a segment every tick, and none is lost", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  for (let tick = 0; tick < 200; tick++) {
    a.input(say("throw"));
    await rig.pass(50);
  }
  await rig.control({ action: "pause" });
  expect(rig.entries("fault")).toHaveLength(200);
  expect(rig.segments().length).toBeLessThan(25);
});

test("a report is stored at once with the tick that it means, and a player has only a few", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.pass(1000);
  a.send({ type: "report", text: "<b>stuck</b>", tick: 5 });
  a.send({ type: "report", tick: 5000 });
  await rig.pass(0);
  expect(rig.entries("report").map(({ tick, facts }) => [tick, JSON.parse(facts)])).toEqual([
    [20, { player: a.id, text: "<b>stuck</b>", at: 5 }],
    [20, { player: a.id, text: "" }],
  ]);
  for (let count = 2; count < 11; count++) a.send({ type: "report" });
  expect(a.all("error")).toMatchObject([{ code: "too-many" }]);
});

test("a report is acknowledged once it is durable, even while ingest is down", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  const down = () => Promise.reject(new Error("down"));
  Object.assign(rig.hooks, { sync: down, ingest: down });
  a.send({ type: "report", text: "look", id: 7 });
  await rig.pass(20_000);
  expect(a.all("reported")).toEqual([]);
  rig.hooks.sync = () => {};
  await rig.pass(11_000);
  expect(a.all("reported")).toEqual([{ type: "reported", id: 7 }]);
  rig.restart();
  rig.hooks.ingest = () => {};
  await rig.pass(30_000);
  expect(rig.entries("report")).toMatchObject([{ text: "look" }]);
});

test("a report of a session that the room has left is refused by its id", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.control({ action: "restart" });
  a.send({ type: "report", session: a.welcome.session, id: 1 });
  await rig.flush();
  expect([a.all("error"), a.all("reported")]).toMatchObject([[{ code: "conflict", id: 1 }], []]);
  expect(rig.entries("report")).toEqual([]);
});

test("a view's errors are logged once each, and only so many", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  const { session } = a.welcome;
  a.send({ type: "view-error", session: "an-earlier-one", tick: 0, message: "stale" });
  for (let count = 0; count < 40; count++)
    a.send({ type: "view-error", session, tick: 0, message: `e${count >> 1}` });
  await rig.flush();
  expect(
    rig
      .entries("view-error")
      .map(({ message }) => message)
      .join(),
  ).toBe("e0,e1,e2,e3,e4,e5,e6,e7,e8,e9");
});

test("the longest report is kept whole", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  const text = '"\n'.repeat(400) + "x".repeat(200);
  a.send({ type: "report", text });
  await rig.pass(0);
  expect(rig.entries("report")).toMatchObject([{ text }]);
});

test("a flood is dropped with one warning, then closed; the others play on", async () => {
  const rig = new RoomRig(counters());
  const [a, b] = [await rig.connect("a"), await rig.connect("b")];
  for (let count = 0; count < 700; count++) a.input(add());
  await rig.pass(50);
  expect([a.own.total, a.all("error").length, a.closedWith]).toEqual([600, 1, undefined]);
  for (let count = 0; count < 5000; count++) a.input(add());
  b.input(add());
  await rig.pass(50);
  expect(a.closedWith).toBe(CLOSE_CODES.flooded);
  expect([b.own.total, b.status.players.length]).toEqual([1, 1]);
});

test("inputs cannot pile up without bound in a paused room", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.control({ action: "pause" });
  for (let count = 0; count <= MAX_WAITING_INPUTS; count++) {
    a.input(add());
    await rig.pass(5);
  }
  await rig.control({ action: "step" });
  expect(a.all("error")).toMatchObject([{ code: "too-many" }]);
  expect(a.own.total).toBe(MAX_WAITING_INPUTS);
});

test("a client that stops reading is sent no more, and gets a whole frame once it catches up", async () => {
  const bulk = (world) => {
    for (const counter of world.all("counter")) counter.text = String(world.tick).padEnd(50_000, ".");
  };
  const rig = new RoomRig(counters({ systems: { bulk } }));
  const [slow, quick] = [await rig.connect("a"), await rig.connect("b")];
  for (let second = 0; second < 6; second++) {
    slow.send({ type: "ping", received: 2 });
    quick.send({ type: "ping", received: quick.messages.length });
    await rig.pass(1000);
  }
  expect(JSON.stringify(slow.messages).length).toBeLessThan(MAX_UNREAD_BYTES + 200_000);
  expect(quick.all("state").filter(({ whole }) => whole)).toHaveLength(1);
  await rig.control({ action: "pause" });
  slow.send({ type: "ping", received: slow.messages.length });
  await rig.pass(0);
  expect(slow.entities).toEqual(quick.entities);
  expect(slow.tick).toBe(rig.room.status().tick);
});

test("a client that only listens is served for longer, then told why state stops, and a ping brings it back", async () => {
  const bulk = (world) => {
    for (const counter of world.all("counter")) counter.text = String(world.tick).padEnd(100_000, ".");
  };
  const rig = new RoomRig(counters({ systems: { bulk } }));
  const quiet = await rig.connect("a");
  await rig.pass(10_000);
  // 16 MB is 167.8 frames of 100,000 bytes.
  expect(quiet.all("state")).toHaveLength(168);
  expect(quiet.all("error")).toMatchObject([{ message: expect.stringContaining("until it pings") }]);
  quiet.send({ type: "ping" });
  await rig.pass(50);
  expect(quiet.tick).toBe(rig.room.status().tick);
});

test("perf samples become the player's track, with only the known measurements", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  const { session } = a.welcome;
  await rig.pass(1000);
  a.send({
    type: "perf",
    session,
    samples: [
      { tick: 3, frameMs: 16.5, evil: 1 },
      { tick: 9999, frameMs: 1 },
    ],
  });
  a.send({ type: "perf", session: "an-earlier-one", samples: [{ tick: 4, frameMs: 1 }] });
  await rig.pass(35_000);
  a.send({ type: "perf", session, samples: [{ tick: 400, frameMs: 17, drawMs: 2, rttMs: 30 }] });
  a.close(1000);
  await rig.pass(0);
  expect(rig.batches.at(-1).headers.slice(-2)).toMatchObject([{ final: true }, { kind: "perf" }]);
  expect(rig.tracks.map(({ header, samples }) => [header.producer, header.seq, samples])).toEqual([
    [a.id, 0, [{ tick: 3, frameMs: 16.5, drawMs: null, rttMs: null }]],
    [a.id, 1, [{ tick: 400, frameMs: 17, drawMs: 2, rttMs: 30 }]],
  ]);
});
