import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { serveGame } from "../../../room/sandbox/serve-game.ts";
import { serveInTurns } from "../../../worker/sandbox/serve-in-turns.ts";
import { input, join, loadPlain } from "../../support/engine.ts";

const game = loadPlain(
  defineGame({
    name: "sums",
    tickRate: 10,
    entities: {},
    globals: { sum: field.int() },
    inputs: { add: { n: field.int() } },
    setup: (world) => world.log("began"),
    onInput(world, _player, { n }) {
      world.globals.sum += n;
      world.log("added", { n });
      if (n === 9) world.end();
    },
    systems: {},
    invariants: { notSeven: (world) => world.globals.sum % 7 !== 6 },
  }),
);

test("a run in turns gives what the same run gives in one call", async () => {
  const tick = fc.integer({ min: 1, max: 30 });
  const sorted = (item, tickOf) => fc.array(item).map((items) => items.sort((a, b) => tickOf(a) - tickOf(b)));
  const adds = fc.tuple(tick, fc.nat(9)).map(([at, n]) => input(at, "a", { type: n ? "add" : "unknown", n }));
  const script = fc.record({
    cues: sorted(adds, (cue) => cue.tick).map((cues) => [join(1, "a"), ...cues]),
    checksumTicks: sorted(tick, Number),
    stopAtFailure: fc.boolean(),
  });
  const property = fc.asyncProperty(script, fc.array(fc.nat(32), { minLength: 1 }), async (rest, stops) => {
    const ports = [serveGame(() => game), serveInTurns(serveGame(() => game))];
    const ask = (request) => Promise.all(ports.map((port) => port({ simulation: "s", ...request })));
    await ask({ method: "create", seed: 1 });
    for (const toTick of stops) {
      const [whole, inTurns] = await ask({ method: "run", args: [{ ...rest, toTick }] });
      expect(inTurns).toEqual({ value: whole.value });
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
