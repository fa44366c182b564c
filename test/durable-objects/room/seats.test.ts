import { expect, test } from "vitest";
import { NAME_PATTERN } from "../../../room/names.ts";
import { CLOSE_CODES } from "../../../room/protocol/socket.ts";
import { coverageOf } from "../../../room/recording/stream.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters, say } from "../counters.ts";

test("the first join starts a session, which is listed after its first tick", async () => {
  const rig = new RoomRig(counters());
  expect(() => rig.room.status()).toThrow(/nobody is in this room/);
  const a = await rig.connect("Ann");
  await rig.pass(50);
  expect(a.messages.map(({ type }) => type)).toEqual(["welcome", "status", "state"]);
  expect(rig.sessions).toEqual([a.welcome.session]);
  expect(rig.entries("join")).toMatchObject([{ tick: 1, player: a.id, name: "Ann" }]);
});

test.each(["", "Zoë", "<b>\u001b[31m", "名前", "-", "bot"])(
  "the name %j is kept, and gives a safe id",
  async (name) => {
    const rig = new RoomRig(counters());
    const a = await rig.connect(name);
    expect(a.id).toMatch(NAME_PATTERN);
    expect(a.status.players).toEqual([{ id: a.id, name: name || a.id, bot: false, connected: true }]);
  },
);

test("a second socket resumes a seat, then the first closes: one player, still present", async () => {
  const rig = new RoomRig(counters());
  const first = await rig.connect("a");
  const second = await rig.connect("", first.welcome.resume);
  first.close(1000);
  second.input(add(3));
  await rig.pass(10_000);
  expect(first.closedWith).toBe(CLOSE_CODES.replaced);
  expect(rig.room.status().players).toEqual([{ id: first.id, name: "a", bot: false, connected: true }]);
  expect([second.own.total, first.welcome.resumed, second.welcome.resumed]).toEqual([3, false, true]);
  expect([rig.entries("join").length, rig.entries("leave").length]).toEqual([1, 0]);
});

test("A drops, B leaves, A resumes: A's world is the room's, without B", async () => {
  const rig = new RoomRig(counters());
  const [a, b] = [await rig.connect("a"), await rig.connect("b")];
  await rig.pass(100);
  expect(a.entities.size).toBe(3);
  a.close(1006);
  b.close(1000);
  await rig.pass(1000);
  const back = await rig.connect("", a.welcome.resume);
  for (const message of back.all("state")) a.receive(JSON.stringify(message));
  expect([...a.entities.values()].map(({ owner }) => owner)).toEqual([null, a.id]);
  expect(a.entities.get(0).distance).toBe(rig.room.status().tick);
});

test("a dropped seat waits out its time, one leave is recorded, and the session ends", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  a.close();
  await rig.pass(3900);
  expect(rig.room.status()).toMatchObject({ ended: null, players: [{ connected: false }] });
  await rig.pass(200);
  expect(rig.room.status()).toMatchObject({ ended: { reason: "empty" }, players: [] });
  expect(rig.entries("leave")).toHaveLength(1);
  expect(coverageOf(rig.stream()).complete).toBe(true);
  const late = await rig.connect("", a.welcome.resume);
  expect(late.closedWith).toBe(CLOSE_CODES.seatGone);
});

test("bots do not keep a room open, and an empty room stops its timers and then forgets all", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.control({ action: "add-bot" });
  a.close(1000);
  await rig.pass(2000);
  expect([rig.timers, rig.occupancy]).toEqual([0, null]);
  await rig.pass(700_000);
  expect([[...rig.storage.keys()], rig.alarmAt]).toEqual([[], null]);
});

test("a paused room that empties records the leave and ends", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.control({ action: "pause" });
  a.close(1000);
  const b = await rig.connect("b");
  expect(b.welcome.session).not.toBe(a.welcome.session);
  expect(b.status.paused).toBe(false);
  expect(rig.entries("leave", a.welcome.session)).toHaveLength(1);
});

test("a full room refuses, and a dropped seat still counts", async () => {
  const rig = new RoomRig(counters({ maxPlayers: 2 }));
  const [a] = [await rig.connect("a"), await rig.connect("b")];
  a.close();
  const c = await rig.connect("c");
  expect(c.messages).toEqual([{ type: "error", code: "conflict", message: expect.stringMatching(/full/) }]);
  expect([c.closedWith, rig.occupancy]).toMatchObject([CLOSE_CODES.refused, { players: 2, free: 0 }]);
});

test("a locked room admits no one new, but lets a seat be resumed", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  a.input(say("lock"));
  await rig.pass(50);
  expect((await rig.connect("b")).messages[0].message).toMatch(/locked/);
  const back = await rig.connect("", a.welcome.resume);
  back.input(say("unlock"));
  await rig.pass(50);
  expect((await rig.connect("b")).welcome).toBeDefined();
});

test("of joins that come at once, none slips past the one that locks the room", async () => {
  const onJoin = (world) => void (world.players.length === 2 && world.lock());
  const rig = new RoomRig(counters({ onJoin }));
  const players = await rig.finish(Promise.all(["a", "b", "c", "d"].map((name) => rig.arrive(name))));
  expect(players.map(({ messages }) => messages[0].type)).toEqual(["welcome", "welcome", "error", "error"]);
});

test("the game's visible rule is never asked about a player who has not joined", async () => {
  const visible = (world, player) => world.all("counter").find(({ owner }) => owner === player).total >= 0;
  const rig = new RoomRig(counters({ visible }));
  await rig.connect("a");
  await rig.control({ action: "step" });
  const b = await rig.connect("b");
  await rig.control({ action: "step" });
  expect(await rig.control({ action: "step" })).toMatchObject({ failure: null });
  expect(b.own).toBeDefined();
});

test("world.end() is told after the last frame, and the next join starts afresh", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  a.input(add(7));
  a.input(say("win"));
  await rig.pass(1000);
  expect(a.messages.at(-1)).toMatchObject({ ended: { reason: "end", result: { winner: a.id } } });
  expect(a.own.total).toBe(7);
  a.input(add());
  expect(a.messages.at(-1)).toMatchObject({ type: "error", code: "conflict" });
  const b = await rig.connect("b");
  expect(b.status).toMatchObject({ tick: 0, ended: null, players: [{ id: b.id }] });
  expect(a.closedWith).toBe(CLOSE_CODES.ended);
});

test("a fault in setup is told to the player and recorded", async () => {
  const rig = new RoomRig(counters({ setup: () => null.x }));
  const a = await rig.connect("a");
  expect(a.status).toMatchObject({ ended: { reason: "fault" }, failure: { tick: 0 } });
  expect(rig.segments()).toMatchObject([{ header: { final: true }, failures: [{ system: "setup" }] }]);
});

test("a socket that stays silent for minutes is dropped, and one that pings is not", async () => {
  const rig = new RoomRig(counters({ tickRate: 1 }));
  const [silent, talker] = [await rig.connect("a"), await rig.connect("b")];
  for (let minute = 0; minute < 6; minute++) {
    talker.send({ type: "ping" });
    await rig.pass(60_000);
  }
  expect([silent.closedWith, talker.closedWith]).toEqual([1001, undefined]);
  expect(rig.entries("leave")).toMatchObject([{ player: silent.id }]);
});
