import fc from "fast-check";
import { expect, test } from "vitest";
import { isSolid, MAP, SOLDIER_RADIUS, walk } from "../../games/shooter/arena.ts";
import shooter from "../../games/shooter/game.ts";
import { verify } from "../../room/replay/verify.ts";
import { input, join, leave, loadPlain, plainSandbox, recordSession } from "../support/engine.ts";

/** Four players, so that there are no stand-ins, with "a" and "b" at these places and the others in two corners. */
function duel(a, b) {
  const game = loadPlain(shooter);
  const first = game.create(1);
  first.run({ toTick: 1, cues: [..."abcd"].map((player) => join(1, player)) });
  const snapshot = structuredClone(first.snapshot());
  const places = { a, b, c: { x: 1.5, y: 13.5 }, d: { x: 23.5, y: 13.5 } };
  for (const entity of snapshot.entities) if (entity.def === "soldier") entity.pos = places[entity.owner];
  const simulation = game.restore(snapshot);
  return { simulation, healthOf: (player) => simulation.world.owned("soldier", player)[0].health };
}

test("the rail hits a runner where its shooter saw them, and misses where they were if the shooter saw the present", () => {
  const healthAfter = (seen) => {
    const { simulation, healthOf } = duel({ x: 3.5, y: 5.5 }, { x: 15.5, y: 5.5 });
    const run = input(4, "b", { type: "move", x: 0, y: 1 });
    simulation.run({ toTick: 10, cues: [run, { ...input(10, "a", { type: "rail", angle: 0 }), seen }] });
    return healthOf("b");
  };
  expect([healthAfter({ from: 3, to: 4, blend: 0.5 }), healthAfter(undefined)]).toEqual([40, 100]);
});

test("a crate stops one bullet and is gone, and the next bullet hits the soldier behind it", () => {
  const { simulation, healthOf } = duel({ x: 6.5, y: 2.5 }, { x: 10.5, y: 2.5 });
  const cues = [2, 3, 20].map((tick) => input(tick, "a", { type: "fire", angle: 0 }));
  simulation.run({ toTick: 19, cues });
  expect([simulation.world.globals.tiles[2][8], healthOf("b")]).toEqual([".", 100]);
  simulation.run({ toTick: 40, cues });
  expect([simulation.world.all("bullet"), healthOf("b")]).toEqual([[], 80]);
});

test("no walk takes a soldier into a wall", () => {
  const legs = fc.array(fc.tuple(fc.integer({ min: 0, max: 23 }), fc.integer({ min: 1, max: 40 })));
  const property = fc.property(legs, (path) => {
    let pos = { x: 1.5, y: 7.5 };
    for (const [turn, steps] of path) {
      const step = { x: 0.3 * Math.cos((turn * Math.PI) / 12), y: 0.3 * Math.sin((turn * Math.PI) / 12) };
      for (let count = 0; count < steps; count++) pos = walk(MAP, pos, step);
      const reach = SOLDIER_RADIUS - 0.01;
      const rim = Array.from({ length: 8 }, (_, eighth) => (eighth * Math.PI) / 4);
      expect(
        rim.filter((at) => isSolid(MAP, pos.x + reach * Math.cos(at), pos.y + reach * Math.sin(at))),
      ).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("bots and stand-ins finish a round while players come and go, and the session verifies", async () => {
  const sandbox = plainSandbox(shooter);
  const cues = [join(1, "a"), join(1, "b"), join(500, "c"), leave(1200, "c")];
  const { segments, stream } = await recordSession(sandbox, { ticks: 3600, cues, bots: ["a", "b"] });
  expect(segments.flatMap(({ failures }) => failures)).toEqual([]);
  const kinds = segments.flatMap(({ log }) => log).map(({ kind }) => kind);
  expect(kinds).toEqual(expect.arrayContaining(["rail", "smash", "heal", "kill", "win"]));
  expect(await verify({ stream, sandbox })).toMatchObject({ ok: true });
});
