import { expect, test } from "vitest";
import { coverageOf } from "../../../room/recording/stream.ts";
import { RoomRig } from "../../support/room.ts";
import { counters, say } from "../counters.ts";

const slow = () => counters({ tickRate: 2, maxPlayers: 16 });

test("segments and every player's track leave together, about every 30 s", async () => {
  const rig = new RoomRig(slow());
  const players = [await rig.connect("a"), await rig.connect("b")];
  for (let turn = 0; turn < 50; turn++) {
    await rig.pass(2000);
    for (const player of players) {
      player.send({
        type: "perf",
        session: player.welcome.session,
        samples: [{ tick: player.tick, frameMs: 1 }],
      });
    }
  }
  const [listing, ...batches] = rig.batches;
  expect(batches.map(({ at }) => Math.round((at - listing.at) / 1000))).toEqual([30, 60, 90]);
  for (const { headers } of batches) {
    expect(headers.map(({ producer }) => producer)).toEqual([...Array(6), ...players.map(({ id }) => id)]);
  }
  expect(rig.heartbeats).toEqual([]);
});

test.each([
  ["a failure", (_rig, a) => a.input(say("throw"))],
  ["a report", (_rig, a) => a.send({ type: "report" })],
  ["a pause", (rig) => rig.control({ action: "pause" })],
  ["the end", (_rig, a) => a.input(say("win"))],
  ["a reader", (rig) => rig.flush()],
])("%s sends all that waits at once, as one batch", async (_cause, act) => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.pass(12_000);
  expect(rig.batches).toHaveLength(1);
  await act(rig, a);
  await rig.pass(50);
  expect(rig.batches).toHaveLength(2);
  expect(rig.segments().at(-1).header.endTick).toBeGreaterThanOrEqual(240);
});

test.each([{ action: "pause" }, { action: "speed", value: 0.25 }])(
  "after %j, ingest still hears of the session within every minute",
  async (control) => {
    const rig = new RoomRig(slow());
    await rig.connect("a");
    await rig.control(control);
    await rig.pass(280_000);
    const times = [...rig.batches, ...rig.heartbeats, { at: rig.now }].map(({ at }) => at).sort();
    expect(Math.max(...times.slice(1).map((at, index) => at - times[index]))).toBeLessThan(55_000);
  },
);

test("a backlog leaves in batches of one session and a few MB each", async () => {
  const bulk = (world) => {
    for (const counter of world.all("counter")) counter.text = "x".repeat(1_000_000);
  };
  const rig = new RoomRig(counters({ tickRate: 1, keyframeSeconds: 5, systems: { bulk } }));
  rig.hooks.ingest = () => Promise.reject(new Error("down"));
  const a = await rig.connect("a");
  await rig.pass(50_000);
  await rig.control({ action: "restart" });
  a.close(1000);
  rig.hooks.ingest = () => {};
  await rig.pass(20_000);
  expect(rig.sessions.map((session) => coverageOf(rig.stream(session)).complete)).toEqual([true, true]);
  for (const { headers } of rig.batches) {
    expect(new Set(headers.map(({ session }) => session)).size).toBe(1);
    expect(headers.filter(({ keyframe, seq }) => keyframe && seq > 0).length).toBeLessThanOrEqual(4);
  }
  expect(rig.batches.length).toBeLessThan(6);
});

test("the tracks of more passing players than one batch may hold leave in several", async () => {
  const rig = new RoomRig(counters({ tickRate: 60, idleSeconds: false }));
  await rig.connect("host");
  await rig.pass(100);
  for (let count = 0; count < 260; count++) {
    const guest = await rig.connect("guest");
    const { session, tick } = guest.welcome;
    guest.send({ type: "perf", session, samples: [{ tick, frameMs: 1 }] });
    guest.send({ type: "seen", session, version: 1, take: 0, at: 0, text: "x" });
    expect(guest.all("error")).toEqual([]);
    guest.close(1000);
    await rig.pass(17);
  }
  await rig.flush();
  expect(rig.tracks).toHaveLength(520);
  expect(Math.max(...rig.batches.map(({ headers }) => headers.length))).toBeLessThanOrEqual(500);
});
