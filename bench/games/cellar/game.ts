/* Steps on a grid, named by words, with coins, a wandering rat and a torch that burns out. Two keys open the last door. */

import { defineGame, field } from "tickreel";
import { maze } from "../maze.ts";

const OPEN = maze(11, 3);
const WAYS: Record<string, [number, number]> = { east: [1, 0], south: [0, 1], west: [-1, 0], north: [0, -1] };
const KEYS = { iron: [21, 1], brass: [1, 21] };
const tile = { col: field.int(1), row: field.int(1) };

export default defineGame({
  name: "cellar",
  tickRate: 10,
  entities: {
    hero: {
      ...tile,
      facing: field.string(),
      steps: field.int(),
      gold: field.int(),
      torch: field.int(4000),
      bag: field.json<string[]>([]),
    },
    coin: tile,
    rat: tile,
  },
  inputs: { step: { way: field.string() }, shout: { text: field.string("", { maxLength: 40 }) } },
  setup(world) {
    for (let coin = 0; coin < 20; coin++)
      world.spawn("coin", { col: 1 + 2 * ((coin * 7) % 11), row: 1 + 2 * ((coin * 3 + (coin >> 2)) % 11) });
    world.spawn("rat", { col: 11, row: 11 });
  },
  onJoin: (world, player) => void world.spawn("hero", {}, { owner: player }),
  onInput(world, player, input) {
    const [hero] = world.owned("hero", player);
    if (!hero || input.type !== "step" || !Object.hasOwn(WAYS, input.way)) return;
    const [dx = 0, dy = 0] = WAYS[input.way] ?? [];
    Object.assign(hero, { facing: input.way, steps: hero.steps + 1 });
    if (OPEN[hero.row + dy]?.[hero.col + dx]) Object.assign(hero, { col: hero.col + dx, row: hero.row + dy });
    for (const coin of world.all("coin").filter(({ col, row }) => col === hero.col && row === hero.row)) {
      hero.gold += 1 + Math.floor(world.random() * 5);
      world.despawn(coin);
    }
    for (const [key, [col, row]] of Object.entries(KEYS))
      if (col === hero.col && row === hero.row && !hero.bag.includes(key)) hero.bag.push(key);
    if (hero.bag.length === 2 && hero.col === 21 && hero.row === 21)
      throw new Error("there is no room behind the door");
  },
  systems: {
    scurry(world) {
      for (const rat of world.all("rat")) {
        const [dx = 0, dy = 0] = Object.values(WAYS)[Math.floor(world.random() * 4)] ?? [];
        if (OPEN[rat.row + dy]?.[rat.col + dx]) Object.assign(rat, { col: rat.col + dx, row: rat.row + dy });
      }
    },
    burn(world) {
      for (const hero of world.all("hero"))
        if (--hero.torch === 0) Object.assign(hero, { col: 1, row: 1, torch: 4000, bag: [] });
    },
  },
  bot: (_world, _player, random) => [{ type: "step", way: Object.keys(WAYS)[Math.floor(random() * 4)] }],
});
