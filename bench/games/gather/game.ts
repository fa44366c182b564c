import { defineGame, field } from "tickreel";
import { anywhere, COINS, step, TICK_RATE } from "./rules.ts";

const point = { x: field.number(), y: field.number() };
const heading = { dx: field.number(), dy: field.number() };

export default defineGame({
  name: "gather",
  tickRate: TICK_RATE,
  entities: { runner: { ...point, ...heading, score: field.int() }, coin: point },
  inputs: { steer: heading },
  setup(world) {
    for (let coin = 0; coin < COINS; coin++) world.spawn("coin", anywhere());
  },
  onJoin(world, player) {
    world.spawn("runner", anywhere(), { owner: player });
  },
  onInput(world, player, { dx, dy }) {
    const runner = world.all("runner").find(({ owner }) => owner === player);
    if (runner) Object.assign(runner, { dx, dy });
  },
  systems: { run: (world) => step(world.all("runner"), world.all("coin")) },
});
