import { defineGame, field } from "tickreel";

/* A `json` field of 1 MB, of which one cell changes on every tick. */

const SIDE = 720;

export default defineGame({
  name: "tiles",
  tickRate: 30,
  entities: {},
  globals: { tiles: field.json<number[][]>([]) },
  setup(world) {
    world.globals.tiles = Array.from({ length: SIDE }, () => Array(SIDE).fill(0));
  },
  systems: {
    dig(world) {
      const row = world.globals.tiles[(world.tick * 37) % SIDE];
      if (row) row[(world.tick * 101) % SIDE] = 1 + (world.tick % 7);
    },
  },
});
