import { simulate } from "tickreel/testing";
import { expect, test } from "vitest";
import { SIZE } from "./arena.ts";
import type game from "./game.ts";

test("a runner stops at the wall", async () => {
  const sim = await simulate<typeof game>(import.meta.dirname, { seed: 1 });
  sim.join("ann");
  sim.input("ann", { type: "steer", dx: 1, dy: 0 });
  sim.step(120);
  expect(sim.world.all("runner")[0]?.x).toBe(SIZE);
});
