import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TickLoop } from "../../../durable-objects/room/tick-loop.ts";

// Ticks fall on a grid of the time itself, so a test says where on it the clock starts.
beforeEach(() => vi.useFakeTimers({ now: 1_000_000 }));
afterEach(() => vi.useRealTimers());

/** A loop whose timers all fire `lateMs` late. */
function looping(lateMs: number) {
  const turns: number[] = [];
  const clock = {
    now: Date.now,
    after(ms, callback) {
      const timer = setTimeout(callback, ms + lateMs);
      return () => clearTimeout(timer);
    },
  };
  const loop = new TickLoop(
    clock,
    async (ticks) => void turns.push(ticks),
    () => 0,
  );
  return { loop, turns, total: () => turns.reduce((sum, ticks) => sum + ticks, 0) };
}

test.each([0, 3, 40])("60 Hz does not drift when timers are %d ms late", async (lateMs) => {
  const { loop, total } = looping(lateMs);
  loop.setRate(60);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(1200 - total()).toBeGreaterThanOrEqual(0);
  expect(1200 - total()).toBeLessThanOrEqual(3);
});

test("the first tick comes after half a step to one and a half, wherever the clock starts", async () => {
  for (let offset = 0; offset < 50; offset++) {
    vi.setSystemTime(1_000_000 + offset);
    const { loop, total } = looping(0);
    loop.setRate(20);
    await vi.advanceTimersByTimeAsync(24);
    expect(total(), `from ${offset} ms`).toBe(0);
    await vi.advanceTimersByTimeAsync(51);
    expect(total(), `from ${offset} ms`).toBe(1);
    loop.setRate(0);
  }
});

test("clocks of one rate tick together, whenever each was started", async () => {
  vi.setSystemTime(1_000_035);
  const [first, second] = [looping(0), looping(0)];
  first.loop.setRate(20);
  await vi.advanceTimersByTimeAsync(25);
  second.loop.setRate(20);
  await vi.advanceTimersByTimeAsync(39);
  expect([first.total(), second.total()]).toEqual([0, 0]);
  await vi.advanceTimersByTimeAsync(1);
  expect([first.total(), second.total()]).toEqual([1, 1]);
});

test("after a long stall the clock lets the time go, and does not race", async () => {
  const { loop, turns } = looping(10_000);
  loop.setRate(20);
  await vi.advanceTimersByTimeAsync(10_050);
  expect(turns).toEqual([6]);
});

test("a clock that stalled ticks with the others again", async () => {
  const moments: number[] = [];
  const clock = {
    now: Date.now,
    after(ms, callback) {
      setTimeout(callback, moments.length === 0 ? ms + 320 : ms);
      return () => {};
    },
  };
  new TickLoop(
    clock,
    async () => void moments.push(Date.now() - 1_000_000),
    () => 0,
  ).setRate(20);
  await vi.advanceTimersByTimeAsync(450);
  expect(moments).toEqual([370, 400, 450]);
});

/** The turns of a 20 Hz loop over some seconds, where `msOf` says how long each tick takes. */
async function turnsOf(seconds: number, msOf: (tick: number) => number) {
  const turns: number[] = [];
  let tick = 0;
  const clock = { now: Date.now, after: (ms, callback) => clearTimeout.bind(null, setTimeout(callback, ms)) };
  const play = async (ticks) => {
    turns.push(ticks);
    let ms = 0;
    for (let left = ticks; left > 0; left--) ms += msOf(++tick);
    if (ms > 0) await new Promise((resolve) => setTimeout(resolve, ms));
  };
  new TickLoop(clock, play, () => tick).setRate(20);
  await vi.advanceTimersByTimeAsync(seconds * 1000);
  return { turns, tick };
}

test("a game whose every tick is slow gives up the thread after each", async () => {
  const { turns } = await turnsOf(3, () => 700);
  expect(turns).toEqual([1, 1, 1, 1, 1]);
});

test("the time that one slow tick took is made up", async () => {
  expect((await turnsOf(2, (tick) => (tick === 3 ? 240 : 0))).tick).toBe(40);
});
