import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Pace } from "../../durable-objects/pace.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A pace whose timers all fire `lateMs` late. */
function paced(lateMs: number) {
  const turns: number[] = [];
  const clock = {
    now: Date.now,
    after(ms, callback) {
      const timer = setTimeout(callback, ms + lateMs);
      return () => clearTimeout(timer);
    },
  };
  const pace = new Pace(clock, async (ticks) => void turns.push(ticks));
  return { pace, turns, total: () => turns.reduce((sum, ticks) => sum + ticks, 0) };
}

test.each([0, 3, 40])("60 Hz does not drift when timers are %d ms late", async (lateMs) => {
  const { pace, total } = paced(lateMs);
  pace.set(60);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(1200 - total()).toBeGreaterThanOrEqual(0);
  expect(1200 - total()).toBeLessThanOrEqual(3);
});

test("clocks of one rate tick together, whenever each was started", async () => {
  vi.setSystemTime(1_000_035);
  const [first, second] = [paced(0), paced(0)];
  first.pace.set(20);
  await vi.advanceTimersByTimeAsync(25);
  second.pace.set(20);
  await vi.advanceTimersByTimeAsync(39);
  expect([first.total(), second.total()]).toEqual([0, 0]);
  await vi.advanceTimersByTimeAsync(1);
  expect([first.total(), second.total()]).toEqual([1, 1]);
});

test("after a long stall the clock lets the time go, and does not race", async () => {
  const { pace, turns } = paced(10_000);
  pace.set(20);
  await vi.advanceTimersByTimeAsync(10_050);
  expect(turns).toEqual([6]);
});
