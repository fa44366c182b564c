import { expect, test } from "vitest";
import { verify } from "../../../room/replay/verify.ts";
import duel from "../../fixtures/games/duel/game.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters } from "../counters.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const nothingSaved = { readSaved: async () => ({ values: new Map(), appliedThrough: new Map() }) };
const slow = (overrides = {}) => counters({ tickRate: 1, ...overrides });

async function sleepingDuel() {
  const rig = new RoomRig(duel, { services: nothingSaved });
  const ann = await rig.connect("Ann", undefined, { player: "ann" });
  ann.input({ type: "point" });
  await rig.pass(2000);
  expect(ann.status.asleep).toBe(true);
  return { rig, ann };
}

async function expectOneSoundSession(rig) {
  await rig.control({ action: "stop" });
  expect(rig.sessions).toHaveLength(1);
  expect(await verify({ stream: rig.stream(), sandbox: rig.sandbox })).toMatchObject({ ok: true });
  expect(rig.warnings).toEqual([]);
}

test("a match sleeps for a day without a tick, a write or an alarm, and an input is played at once", async () => {
  const { rig, ann } = await sleepingDuel();
  // The join, the input a tick later at most, and then four ticks.
  const { tick } = rig.room.status();
  expect(tick).toBeLessThanOrEqual(6);
  expect(JSON.parse(rig.pong)).toEqual({ type: "pong", tick });
  expect(rig.alarmAt - rig.now).toBeGreaterThan(2.9 * DAY);
  expect(rig.heartbeats.at(-1).until).toBe(rig.alarmAt);
  const { writes } = rig;
  rig.hibernate();
  ann.send({ type: "ping", id: 1, received: 500 });
  await rig.flush();
  await rig.pass(DAY);
  expect([rig.writes, rig.room.status().tick]).toEqual([writes, tick]);

  rig.hibernate();
  ann.input({ type: "point" });
  await rig.pass(0);
  expect([ann.tick, ann.own.points, ann.status.asleep, rig.pong]).toEqual([tick + 1, 2, undefined, null]);
  await rig.pass(1000);
  expect(ann.closedWith).toBeUndefined();
  expect(rig.entries("restore")).toEqual([]);
  await expectOneSoundSession(rig);
});

test("the game's timer wakes a match that nobody is connected to, through a restart", async () => {
  const { rig, ann } = await sleepingDuel();
  ann.input({ type: "remind", seconds: 3600 });
  await rig.pass(1000);
  ann.close(1001);
  await rig.pass(1000);
  rig.restart();
  await rig.pass(HOUR - 5000);
  const early = await rig.connect("", undefined, { watch: true });
  expect(early.entities.get(0).rung).toBe(0);
  await rig.pass(5000);
  expect([early.entities.get(0).rung, early.status.asleep]).toEqual([1, true]);
  await expectOneSoundSession(rig);
});

test("a match that is killed while awake still falls asleep, with its seats", async () => {
  const { rig, ann } = await sleepingDuel();
  ann.input({ type: "point" });
  await rig.pass(0);
  await rig.finish(rig.room.save());
  rig.restart();
  await rig.pass(DAY);
  expect([rig.room.status().asleep, rig.timers]).toEqual([true, 0]);
  const back = await rig.connect("", undefined, { player: "ann" });
  expect([back.welcome.resumed, back.own.points]).toEqual([true, 2]);
  await expectOneSoundSession(rig);
});

test.each([
  ["has closed the tab", (_rig, ann) => ann.close(1001)],
  ["is still connected", () => {}],
  ["was cut off by a restart", (rig) => rig.restart()],
])("a match whose player %s ends after keepDays, and leaves nothing behind", async (_, act) => {
  const { rig, ann } = await sleepingDuel();
  act(rig, ann);
  await rig.pass(3 * DAY - MINUTE);
  expect(rig.room.status().ended).toBeNull();
  await rig.pass(HOUR);
  expect(rig.entries("stop")).toMatchObject([{ reason: "empty" }]);
  expect([rig.storage.size, rig.occupancy]).toEqual([0, null]);
});

test("stopping a game's rooms puts a match to sleep, with the input that waited", async () => {
  const { rig, ann } = await sleepingDuel();
  ann.input({ type: "plan", text: "feint" });
  await rig.pass(0);
  ann.input({ type: "point" });
  expect(await rig.finish(rig.room.stop())).toBeUndefined();
  expect([ann.own.points, ann.status.asleep, ann.status.ended]).toEqual([2, true, null]);
  expect(rig.segments().at(-1).header.endTick).toBe(ann.tick);
});

test("the runtime answers pings only while a match sleeps, also after a restart", async () => {
  const { rig, ann } = await sleepingDuel();
  rig.restart();
  await rig.connect("", undefined, { player: "ann" });
  expect(JSON.parse(rig.pong)).toEqual({ type: "pong", tick: ann.tick });
  await rig.control({ action: "stop" });
  expect(rig.pong).toBeNull();
});

test("a match that falls asleep during an outage is stored and listed once that is over", async () => {
  const { rig, ann } = await sleepingDuel();
  rig.hooks.ingest = () => Promise.reject(new Error("down"));
  ann.input({ type: "point" });
  await rig.pass(5 * MINUTE);
  rig.restart();
  rig.hooks.ingest = () => {};
  await rig.pass(MINUTE);
  expect(rig.segments().at(-1).header.endTick).toBe(ann.tick);
  expect(rig.alarmAt - rig.now).toBeGreaterThan(2.9 * DAY);
});

async function pingFor(rig, player, minutes) {
  for (let minute = 0; minute < minutes; minute++) {
    player.send({ type: "ping" });
    await rig.pass(MINUTE);
  }
}

test("a room where no human presses anything stops its clock after ten minutes, whatever its bots do", async () => {
  const rig = new RoomRig(slow());
  const ann = await rig.connect("Ann");
  await rig.control({ action: "add-bot" });
  await pingFor(rig, ann, 11);
  const { writes } = rig;
  await rig.pass(HOUR);
  expect([ann.tick, ann.status.asleep, rig.writes]).toEqual([600, true, writes]);
  ann.send({ type: "takeover" });
  await rig.pass(10_000);
  expect(ann.tick).toBeGreaterThanOrEqual(610);
  await expectOneSoundSession(rig);
});

test("a game may opt out of the idle clock", async () => {
  const rig = new RoomRig(slow({ idleSeconds: false }));
  const ann = await rig.connect("Ann");
  await pingFor(rig, ann, 11);
  expect(ann.tick).toBeGreaterThan(650);
});

test.each([
  ["drops", (_rig, ann) => ann.close()],
  ["is cut off by a restart", (rig) => rig.restart()],
])(
  "a room whose last player %s stops its clock in a minute, and its seats expire by the wall clock",
  async (_, act) => {
    const rig = new RoomRig(slow({ reconnectSeconds: 7 * 86_400 }));
    const ann = await rig.connect("Ann");
    ann.input(add(5));
    await rig.pass(2000);
    act(rig, ann);
    await rig.pass(2 * MINUTE);
    const [{ writes }, { tick }] = [rig, rig.room.status()];
    expect(tick).toBeLessThanOrEqual(63);
    await rig.pass(6 * DAY);
    expect(rig.writes).toBe(writes);

    const back = await rig.connect("", ann.welcome.resume);
    await rig.pass(3000);
    expect([back.own.total, back.tick > tick + 2]).toEqual([5, true]);
    back.close();
    await rig.pass(7 * DAY + HOUR);
    expect(rig.entries("stop")).toMatchObject([{ reason: "empty" }]);
    expect(await verify({ stream: rig.stream(), sandbox: rig.sandbox })).toMatchObject({ ok: true });
  },
);
