import { expect, test } from "vitest";
import sumo from "../../games/sumo/game.ts";
import { input, join, loadPlain, plainSandbox, recordSession } from "../support/engine.ts";

test("a wrestler who walks out of the ring loses the round", () => {
  const simulation = loadPlain(sumo).create(1);
  simulation.play({ toTick: 1, cues: [join(1, "a"), join(1, "b")] });
  const [{ pos }] = simulation.world.all("wrestler");
  const outward = { type: "steer", x: Math.sign(pos.x), y: Math.sign(pos.y) };
  simulation.play({ toTick: 120, cues: [input(2, "a", outward)] });
  expect(simulation.world.all("wrestler")).toMatchObject([
    { out: true, score: 0 },
    { out: false, score: 1 },
  ]);
  expect(simulation.world.globals.banner).toBe("b wins the round");
});

test("four bots play round after round with no failure", async () => {
  const bots = ["a", "b", "c", "d"];
  const cues = bots.map((id) => join(1, id));
  const { segments } = await recordSession(plainSandbox(sumo), { ticks: 9000, cues, bots, seed: 2 });
  expect([segments.at(-1).header.endTick, segments.flatMap(({ failures }) => failures)]).toEqual([9000, []]);
  expect(segments.flatMap(({ log }) => log).filter(({ kind }) => kind === "win").length).toBeGreaterThan(8);
});
