import { expect, test } from "vitest";
import { counted, formatBytes, formatDuration } from "../../room/units.ts";

test("sizes take the largest unit that they fill", () => {
  const sizes = [0, 1023, 1024, 1536, 150 * 2 ** 20, 3 * 2 ** 30];
  expect(sizes.map(formatBytes)).toEqual(["0 B", "1023 B", "1 KB", "1.5 KB", "150 MB", "3 GB"]);
});

test("a duration shows hours only when it has them", () => {
  expect([0, 59.9, 750, 3723].map(formatDuration)).toEqual(["0:00", "0:59", "12:30", "1:02:03"]);
});

test("only one of a thing is singular", () => {
  expect([0, 1, 1200].map((count) => counted(count, "tick"))).toEqual(["0 ticks", "1 tick", "1,200 ticks"]);
});
