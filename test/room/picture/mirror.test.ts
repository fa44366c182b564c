import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { parseExact } from "../../../room/exact-json.ts";
import { Mirror } from "../../../room/picture/mirror.ts";
import { join, loadPlain } from "../../support/engine.ts";

const game = defineGame({
  name: "churn",
  tickRate: 10,
  entities: {
    card: { x: field.number(), veiled: field.boolean(), rank: field.int(0, { visible: "owner" }) },
  },
  systems: {
    churn(world) {
      const pick = (...choices) => choices[Math.floor(world.random() * choices.length)];
      for (const card of world.all("card")) {
        card.x = pick(card.x, card.x + 1, -0, Number.NaN);
        card.owner = pick(card.owner, card.owner, "a", "b", null);
        card.veiled = pick(card.veiled, !card.veiled);
        if (world.random() < 0.15) world.despawn(card);
      }
      world.spawn("card", { rank: world.tick });
    },
  },
  visible: (_world, _player, card) => !card.veiled,
});

test("after any frames, a mirror holds exactly what its player may see, in id order, and can hand it on", () => {
  const strides = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 20 });
  fc.assert(
    fc.property(fc.nat(), strides, (seed, ticks) => {
      const simulation = loadPlain(game).create(seed);
      const mirror = new Mirror();
      for (const stride of ticks) {
        simulation.run({ toTick: simulation.world.tick + stride, cues: [join(1, "a")] });
        mirror.apply(parseExact(simulation.visibleTo([{ player: "a" }])[0]));
        const cards = simulation.snapshot().entities.filter(({ veiled }) => !veiled);
        const allowed = cards.map(({ rank, ...card }) => (card.owner === "a" ? { ...card, rank } : card));
        expect(mirror.entities.filter(({ def }) => def === "card")).toStrictEqual(allowed);
      }
      const heir = new Mirror();
      heir.apply(mirror.toFrame());
      expect([heir.tick, heir.players, heir.entities]).toEqual([
        mirror.tick,
        [{ id: "a", name: "a", bot: false }],
        mirror.entities,
      ]);
    }),
    { seed: 1, numRuns: 50 },
  );
});
