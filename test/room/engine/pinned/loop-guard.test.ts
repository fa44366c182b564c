import { afterEach, expect, test, vi } from "vitest";
import { loadInNode } from "../../../../cli/sandbox/node.ts";
import { buildProbe } from "../../../support/game-folder.ts";

afterEach(() => vi.restoreAllMocks());

/** Makes the clock gain this much whenever it is read. */
function hurryClock(stepMs) {
  let now = 0;
  vi.spyOn(Date, "now").mockImplementation(() => (now += stepMs));
}

test.each([
  "while (true) {}",
  "for (;;) world.globals.out = 1;",
  "do { continue; } while (world.tick);",
  "const list = [1]; for (const item of list) list.push(item);",
  "outer: for (;;) try { for (;;) if (world.tick) continue outer; } catch {}",
])("an endless loop is an error with its place, not a fault to record: %s", async (loop) => {
  const simulation = loadInNode(await buildProbe(loop)).create(1);
  hurryClock(100);
  const stuck = { code: "game-stuck", message: expect.stringContaining("game.ts:4") };
  expect(() => simulation.run({ toTick: 1, cues: [] })).toThrow(expect.objectContaining(stuck));
});

test("an endless loop in module scope stops the build", async () => {
  hurryClock(100);
  await expect(buildProbe("", "while (true) {}")).rejects.toMatchObject({
    code: "game-stuck",
    message: expect.stringContaining("game.ts:1"),
  });
});

test("a long run of ticks that each finish is left alone, and so is a clock that jumps", async () => {
  const simulation = loadInNode(await buildProbe("for (let turn = 0; turn < 9000; turn++);")).create(1);
  hurryClock(3_600_000);
  expect(simulation.run({ toTick: 200, cues: [] })).toMatchObject({ tick: 200, failures: [] });
});
