import fc from "fast-check";
import { defineGame, field } from "tickreel";
import { expect, test } from "vitest";
import { verify } from "../../../room/replay/verify.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters, say } from "../counters.ts";

const TICK_MS = 50;

/** A room of 20 ticks a second that has just played its tick 10, and one player. */
async function start(game = counters()) {
  const rig = new RoomRig(game);
  const a = await rig.connect("a");
  while (a.tick < 10) await rig.pass(1);
  const send = (seq, tick, input = add(seq), more = {}) =>
    a.send({ type: "input", input, seq, tick, ...more });
  return { rig, a, send };
}

async function inputCues(rig) {
  await rig.flush();
  return rig.segments().flatMap(({ cues }) => cues.filter(({ type }) => type === "input"));
}

const playedAt = async (rig) => (await inputCues(rig)).map(({ seq, tick }) => `${seq}@${tick}`).join(" ");
const acks = (player, from, to) =>
  player.all("state").flatMap(({ tick, ack }) => (tick >= from && tick <= to ? [ack] : []));

test.each([
  ["early ones wait for their ticks", [13, 13, 15], "1@13 2@13 3@15"],
  ["late ones are played at the next tick, in order", [9, 2, undefined], "1@11 2@11 3@11"],
  ["none waits over a second", [30, 31, 2 ** 30], "1@30 2@30 3@30"],
  ["none is overtaken", [12, 20, 14], "1@12 2@14 3@14"],
])("of inputs, %s", async (_rule, ticks, expected) => {
  const { rig, send } = await start();
  for (const [index, tick] of ticks.entries()) send(index + 1, tick);
  await rig.pass(1500);
  expect(await playedAt(rig)).toBe(expected);
});

test("an early input holds up no other player, and is played before its own player's leave", async () => {
  const { rig, a, send } = await start();
  const b = await rig.connect("b");
  send(1, 25);
  b.send({ type: "input", input: add(), seq: 7 });
  await rig.pass(2 * TICK_MS);
  a.close(1000);
  await rig.pass(1000);
  expect(await playedAt(rig)).toBe("7@11 1@13");
});

test("a state acknowledges what it has taken in, and refused inputs in their turn", async () => {
  const { rig, a, send } = await start();
  send(10, 12);
  send(20, 12, add(101));
  send(30, 14, say("no"));
  await rig.pass(5 * TICK_MS);
  send(40, 30, { type: "fly" });
  await rig.pass(TICK_MS);
  expect(acks(a, 11, 16)).toEqual([undefined, 20, 20, 30, 30, 40]);
  expect(a.all("error").map(({ code }) => code)).toEqual(["invalid-input", "refused", "invalid-input"]);
});

test("a room that catches up still plays each input at its tick", async () => {
  const { rig, a, send } = await start();
  send(1, 12);
  send(2, 14);
  rig.now += 5 * TICK_MS;
  await rig.pass(0);
  expect(a.all("state").slice(-3)).toMatchObject([{ tick: 11 }, { tick: 13, ack: 1 }, { tick: 15, ack: 2 }]);
  expect(await playedAt(rig)).toBe("1@12 2@14");
});

test("after a restart, an input still waits for its tick, and is not taken twice", async () => {
  const { rig, a, send } = await start();
  send(1, 11);
  send(2, 20);
  await rig.pass(TICK_MS);
  await rig.finish(rig.room.save());
  rig.restart();
  const back = await rig.connect("a", a.welcome.resume);
  expect(back.welcome.seq).toBe(2);
  back.send({ type: "input", input: add(2), seq: 2, tick: 20 });
  await rig.pass(1000);
  expect(back.all("error")).toMatchObject([{ code: "conflict", message: /seq is 2/ }]);
  expect(acks(back, 19, 20)).toEqual([1, 2]);
  expect(await playedAt(rig)).toBe("1@11 2@20");
});

test("a pong says how early its ping was, unless the room stands still", async () => {
  const { rig, a } = await start();
  const earliness = (tick) => {
    a.send({ type: "ping", tick });
    return a.all("pong").at(-1).early;
  };
  expect(earliness(12)).toBe(2);
  await rig.pass(1.4 * TICK_MS);
  expect([earliness(12), earliness(11), earliness(undefined)]).toEqual([0.6, -0.4, undefined]);
  await rig.control({ action: "pause" });
  expect(earliness(12)).toBeUndefined();
});

test("a client that lies about ticks or what it saw gains at most 500 ms, and its session verifies", async () => {
  // The target's x is the tick, so each shot logs which tick it was judged by.
  const range = defineGame({
    name: "game",
    tickRate: 20,
    keyframeSeconds: 1,
    entities: { target: { x: field.number(0, { smooth: true }) } },
    inputs: { fire: {} },
    rewind: { target: ["x"] },
    setup: (world) => void world.spawn("target"),
    onInput: (world, player) => world.log("shot", { x: world.seenBy(player).all("target")[0].x }),
    systems: { walk: (world) => void world.all("target").map((target) => (target.x = world.tick)) },
  });
  const offset = fc.oneof(fc.integer({ min: -30, max: 30 }), fc.constantFrom(-1e6, 1e6));
  const blend = fc.double({ min: 0, max: 1, noNaN: true });
  const lies = fc.sample(fc.tuple(fc.nat(12), offset, offset, offset, blend), { seed: 15, numRuns: 300 });
  const { rig, a, send } = await start(range);
  const sentAt = [];
  for (const [wait, early, from, to, blend] of lies) {
    await rig.pass((wait * TICK_MS) / 2);
    const near = (ticks) => Math.max(0, a.tick + ticks);
    send(
      sentAt.push(a.tick),
      near(early),
      { type: "fire" },
      { seen: { from: near(from), to: near(to), blend } },
    );
  }
  await rig.pass(1000);
  const cues = await inputCues(rig);
  const shots = rig.entries("shot");
  expect(cues.map(({ seq }) => seq)).toEqual(lies.map((_, index) => index + 1));
  for (const [index, { tick, seen }] of cues.entries()) {
    const { x } = shots[index];
    expect(tick - sentAt[index]).toSatisfy((wait) => wait >= 1 && wait <= 20);
    expect(x).toBeCloseTo(seen.from + (seen.to - seen.from) * seen.blend, 9);
    expect(x).toBeGreaterThanOrEqual(Math.max(tick - 10, shots[index - 1]?.x ?? 0) - 1e-9);
    expect(x).toBeLessThanOrEqual(Math.max(sentAt[index], tick - 10));
  }
  expect(Math.max(...shots.map(({ tick, x }) => tick - x))).toBe(10);
  await rig.room.stop();
  expect(await verify({ stream: rig.stream(), sandbox: rig.sandbox })).toMatchObject({ ok: true });
});
