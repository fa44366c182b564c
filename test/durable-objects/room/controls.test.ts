import { field } from "tickreel";
import { expect, test } from "vitest";
import { MAX_LIVE_ENTRIES } from "../../../durable-objects/limits.ts";
import { SPEEDS } from "../../../room/protocol/socket.ts";
import { coverageOf } from "../../../room/recording/stream.ts";
import { verify } from "../../../room/replay/verify.ts";
import duel from "../../fixtures/games/duel/game.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters, say } from "../counters.ts";

async function playing(overrides = {}) {
  const rig = new RoomRig(counters(overrides));
  const a = await rig.connect("a");
  await rig.pass(1000);
  return { rig, a };
}

const kindsLogged = async (rig) =>
  (await rig.room.log(rig.room.status().session)).entries.map(({ kind }) => kind);

test("a pause stops the clock, stores the session up to there, and keeps it live", async () => {
  const { rig } = await playing();
  expect(await rig.control({ action: "pause" })).toMatchObject({ paused: true, tick: 20, time: 1 });
  expect(rig.segments().at(-1).header.endTick).toBe(20);
  const stored = rig.ingested.size;
  await rig.pass(120_000);
  expect([rig.room.status().tick, rig.ingested.size]).toEqual([20, stored]);
  expect(rig.now - rig.heartbeats.at(-1).at).toBeLessThan(30_000);
  await rig.control({ action: "resume" });
  await rig.pass(1000);
  expect(rig.room.status().tick).toBe(40);
});

test("steps that come at once are one tick each, and carry the inputs that waited", async () => {
  const { rig, a } = await playing();
  await rig.control({ action: "pause" });
  a.input(add(5));
  const answers = await rig.finish(Promise.all([1, 2, 3].map(() => rig.room.control({ action: "step" }))));
  expect(answers.map(({ tick }) => tick)).toEqual([21, 22, 23]);
  expect([a.tick, a.own.total]).toEqual([23, 5]);
  await rig.pass(45_000);
  expect(rig.segments().at(-1).header.endTick).toBe(23);
});

test.each(SPEEDS)(
  "speed %d changes how fast ticks come, and a segment still holds at most five seconds of them",
  async (value) => {
    const { rig } = await playing();
    await rig.control({ action: "speed", value });
    await rig.pass(12_001);
    expect(rig.room.status().tick).toBe(20 + 240 * value);
    await rig.flush();
    expect(rig.segments().at(-1).header.endTick).toBe(20 + 240 * value);
    for (const { header } of rig.segments())
      expect(header.endTick - header.startTick).toBeLessThanOrEqual(100);
  },
);

test("a paused room shows the tunes that wait for its next tick", async () => {
  const { rig, a } = await playing();
  await rig.control({ action: "pause" });
  await rig.control({ action: "tune", name: "pace", value: 3 });
  expect(a.status.pendingTunes).toEqual({ pace: 3 });
  expect(await rig.control({ action: "step" })).not.toHaveProperty("pendingTunes");
});

test("a steered session replays exactly", async () => {
  const { rig, a } = await playing();
  await rig.control({ action: "tune", name: "pace", value: 10 });
  expect(a.entities.get(0).distance).toBe(30);
  await rig.control({ action: "speed", value: 4 });
  expect((await rig.control({ action: "add-bot" })).players[1]).toMatchObject({ id: "bot-1", bot: true });
  await rig.pass(4000);
  await rig.control({ action: "step" });
  expect(await kindsLogged(rig)).toEqual(["start", "join", "tune", "speed", "join", "pause", "step"]);
  a.close(1000);
  await rig.pass(0);
  expect(await verify({ stream: rig.stream(), sandbox: rig.sandbox })).toMatchObject({ ok: true });
});

test.each([
  [{ action: "tune", name: "pase", value: 1 }, {}, /no tunable "pase"; it has pace/],
  [{ action: "tune", name: "toString", value: 1 }, {}, /no tunable/],
  [{ action: "tune", name: "pace", value: "2" }, {}, /pace is a number/],
  [{ action: "autoplay", player: "nobody", on: true }, {}, /no human player "nobody"; it has a-/],
  [{ action: "autoplay", player: "a", on: true }, { bot: undefined }, /has no bot/],
  [{ action: "add-bot" }, { bot: undefined }, /has no bot/],
  [{ action: "add-bot" }, { maxPlayers: 1 }, /full/],
])("%j is refused with its cause", async (control, overrides, cause) => {
  const { rig } = await playing(overrides);
  await expect(rig.control(control)).rejects.toThrow(cause);
});

test("autoplay drives a seat until its player presses something, and says who switched it", async () => {
  const { rig, a } = await playing();
  await rig.control({ action: "autoplay", player: a.id, on: true });
  await rig.control({ action: "arm", player: a.id, on: true });
  await rig.pass(500);
  expect([a.own.presses, a.status.autoplay[a.id]]).toEqual([10, { on: true, armed: true, by: "owner" }]);
  a.input(add(9));
  await rig.pass(50);
  await rig.flush();
  expect([a.own.presses, a.status.autoplay[a.id]]).toEqual([11, { on: false, armed: false, by: "player" }]);
  const inputs = rig.segments().flatMap(({ cues }) => cues.filter(({ type }) => type === "input"));
  expect(inputs.map(({ bot }) => bot)).toEqual([...Array(10).fill(true), undefined]);
});

test("autoplay is off after a restart unless it was armed, and an arm serves once", async () => {
  const { rig, a } = await playing();
  const b = await rig.connect("b");
  await rig.control({ action: "autoplay", player: a.id, on: true });
  await rig.control({ action: "arm", player: b.id, on: true });
  const off = { on: false, armed: false, by: "room" };
  expect((await rig.control({ action: "restart" })).autoplay).toEqual({
    [a.id]: off,
    [b.id]: { ...off, on: true },
  });
  expect((await rig.control({ action: "restart" })).autoplay).toEqual({ [a.id]: off, [b.id]: off });
});

test("a player who is seated while a restart reads the saved data keeps theirs", async () => {
  const slowReads = [];
  const readSaved = async (_game, { players }) => {
    await slowReads.shift();
    return { values: new Map(players.map((id) => [id, { wins: 7 }])), appliedThrough: new Map() };
  };
  const rig = new RoomRig(duel, { services: { readSaved } });
  const ann = await rig.connect("Ann", undefined, { player: "ann" });
  let answer = () => {};
  slowReads.push(new Promise((resolve) => (answer = resolve)));
  const restarting = rig.room.control({ action: "restart" });
  await rig.pass(100);
  const bob = await rig.connect("Bob", undefined, { player: "bob" });
  answer();
  await rig.finish(restarting);
  await rig.pass(100);
  expect([ann.own.wins, bob.own.wins]).toEqual([7, 7]);
});

test("a win that is stored while a restart waits for the saved data counts in the new session", async () => {
  let slowRead = Promise.resolve();
  const readSaved = async () => {
    await slowRead;
    return { values: new Map([["ann", { wins: 7 }]]), appliedThrough: new Map() };
  };
  const rig = new RoomRig(duel, { services: { readSaved, applySaves: async () => {} } });
  const ann = await rig.connect("Ann", undefined, { player: "ann" });
  let answer = () => {};
  slowRead = new Promise((resolve) => (answer = resolve));
  const restarting = rig.room.control({ action: "restart" });
  await rig.pass(100);
  for (let points = 0; points < 3; points++) ann.input({ type: "point" });
  await rig.pass(30_000);
  answer();
  await rig.finish(restarting);
  await rig.pass(100);
  expect(ann.own.wins).toBe(8);
});

test("an alarm follows the forgetting of a room, for its object to delete the empty database", async () => {
  const { rig } = await playing();
  await rig.control({ action: "stop" });
  const alarm = rig.room.alarm.bind(rig.room);
  const rowsAtAlarms = [];
  rig.room.alarm = () => rowsAtAlarms.push(rig.storage.size) && alarm();
  await rig.pass(3_600_000);
  expect([rowsAtAlarms.filter((rows) => rows === 0).length, rig.alarmAt]).toEqual([1, null]);
});

test("a restart after a fault gives the same seats a new world, told before its first frame", async () => {
  const { rig, a } = await playing();
  await rig.control({ action: "add-bot" });
  a.input(say("crash"));
  await rig.pass(50);
  expect(rig.room.status().failure).toMatchObject({
    system: "drift",
    message: expect.stringMatching(/crashed/),
  });
  await expect(rig.control({ action: "step" })).rejects.toThrow(/has ended; restart/);
  const seen = a.messages.length;
  const { session } = await rig.control({ action: "restart" });
  await rig.pass(50);
  expect(a.messages.slice(seen)).toMatchObject([
    { session, failure: null },
    { whole: true, tick: 1 },
  ]);
  expect([...a.entities.values()].map(({ owner }) => owner)).toEqual([null, a.id, "bot-1"]);
  expect(rig.segments(session)[0].header.continues).toBeUndefined();
});

test("publishing leaves a room on its build; a reload keeps its world, clock, seats and log", async () => {
  const { rig, a } = await playing();
  a.input(add(4));
  const globals = { distance: field.number(), luck: field.number(), added: field.int(7) };
  rig.publish(counters({ globals, tunables: { pace: 100 } }));
  await rig.pass(1000);
  expect(a.entities.get(0).distance).toBe(40);
  const { session, restarted } = await rig.finish(rig.room.reload());
  await rig.pass(100);
  expect(restarted).toBeNull();
  expect([a.status.build, a.tick, a.own.total]).toEqual(["build-2", 42, 4]);
  expect(a.entities.get(0)).toMatchObject({ distance: 240, added: 7 });
  expect(await kindsLogged(rig)).toEqual(["start", "join", "stop", "start", "reload"]);
  expect(rig.segments(session)[0].header).toMatchObject({ continues: a.welcome.session, startTick: 40 });
  expect(coverageOf(rig.stream(a.welcome.session)).complete).toBe(true);
  expect(await rig.finish(rig.room.reload())).toBeUndefined();
});

const unloadable = { create: () => 0, save: () => "", load: () => null.x };

test.each([
  [{}, { globals: { distance: field.number() }, systems: {} }, /field globals.luck was removed/],
  [{}, { tickRate: 30 }, /tickRate changed from 20 to 30/],
  [{ resources: { a: unloadable } }, { resources: { a: unloadable } }, /resource a could not be loaded/],
  [{ setup: () => null.x }, {}, /ended in a fault/],
])("a reload that cannot keep the world restarts and says why (%#)", async (before, after, why) => {
  const { rig, a } = await playing(before);
  rig.publish(counters(after));
  expect((await rig.finish(rig.room.reload())).restarted).toMatch(why);
  await rig.pass(60);
  expect([a.tick, a.status.ended, a.own.total]).toEqual([1, null, 0]);
});

test("a live room holds its last entries and counts the rest; the stored session has them all", async () => {
  const chatter = (world) => {
    for (let index = 0; index < 300; index++) world.log("chat", index);
  };
  const { rig, a } = await playing({ systems: { chatter } });
  await rig.pass(500);
  await rig.control({ action: "pause" });
  const { entries, dropped } = await rig.room.log(a.welcome.session);
  const stored = rig.segments().flatMap(({ log }) => log);
  expect([stored.length, dropped]).toEqual([30 * 300 + 3, 30 * 300 + 3 - MAX_LIVE_ENTRIES]);
  expect(entries).toEqual(stored.slice(dropped));
});

test("after an hour the room goes on in a session that continues the last", async () => {
  const { rig, a } = await playing({ tickRate: 0.5, keyframeSeconds: 300, idleSeconds: false });
  a.input(add(4));
  for (let minute = 0; minute < 61; minute++) {
    a.send({ type: "ping" });
    await rig.pass(60_000);
  }
  a.close(1000);
  await rig.pass(0);
  const [first, second] = rig.sessions;
  expect([rig.sessions.length, a.status.session, a.own.total]).toEqual([2, second, 4]);
  expect(rig.segments(second)[0].header).toMatchObject({ continues: first, firstTick: 1800 });
  for (const session of rig.sessions) {
    expect(await verify({ stream: rig.stream(session), sandbox: rig.sandbox })).toMatchObject({ ok: true });
  }
});
