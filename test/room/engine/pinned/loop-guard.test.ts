import { afterEach, expect, test, vi } from "vitest";
import { loadInNode } from "../../../../cli/sandbox/node.ts";
import { buildProbe } from "../../../support/game-folder.ts";

afterEach(() => vi.restoreAllMocks());

async function runOf(body, toTick = 1) {
  const simulation = loadInNode(await buildProbe(body), Infinity).create(1);
  return () => simulation.run({ toTick, cues: [] });
}

test.each([
  "do { world.get(1); continue; } while (world.tick);",
  "const list = [1]; for (let i = 0; i < list.length; i++) i = list.indexOf(2);",
  "const at = {}; for (let i = 0; i < 9; i--) at.i = i;",
  "const walls = Array(100).fill(0); while (!walls.some((wall) => wall > 1));",
  "let x; do x = Math.random(); while (x < 2);",
  "outer: for (;;) try { for (;;) if (!world.get(1)) continue; } catch {}",
])("with the clock standing still, an endless loop is an error with its place: %s", async (loop) => {
  const run = await runOf(loop);
  vi.spyOn(Date, "now").mockReturnValue(0);
  vi.spyOn(performance, "now").mockReturnValue(0);
  expect(run).toThrow(
    expect.objectContaining({ code: "game-stuck", message: expect.stringContaining("game.ts:4") }),
  );
});

test("an empty endless loop in module scope stops the build", async () => {
  await expect(buildProbe("", "while (true) {}")).rejects.toMatchObject({
    code: "game-stuck",
    message: expect.stringContaining("game.ts:1"),
  });
});

test.each([
  ["a counted loop", "const sum = [0]; for (let i = 0; i < 4e7; i++) sum[0] += i;", 1],
  ["a counted while", "const sum = [0]; let i = 0; while (i < 4e7) { sum[0] += i; i++; }", 1],
  ["many long searches", "for (let n = 0; n < 40; n++) for (const left = [1e6]; left[0]; ) left[0]--;", 1],
  ["a long search each tick", "for (const left = [1e6]; left[0]; ) left[0]--;", 40],
])("a heavy game is left alone, however slow the clock says that it is: %s", async (_, body, toTick) => {
  const run = await runOf(body, toTick);
  let now = 0;
  vi.spyOn(Date, "now").mockImplementation(() => (now += 400));
  expect(run()).toMatchObject({ tick: toTick, failures: [] });
});
