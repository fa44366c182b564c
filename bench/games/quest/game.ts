/* Everything in one `json` field: a tile's index, a trail, and five shrines that must be touched in order. */

import { defineGame, field } from "tickreel";
import { maze, STEPS } from "../maze.ts";

const OPEN = maze(7, 5).flat();
const WIDTH = 15;
const SHRINES = [13 * WIDTH + 13, WIDTH + 13, 13 * WIDTH + 1, 7 * WIDTH + 7, WIDTH + 1];

interface Pilgrim {
  tile: number;
  blessed: number;
  luck: number;
  seen: Record<string, boolean>;
}

export default defineGame({
  name: "quest",
  tickRate: 10,
  entities: {},
  globals: { pilgrims: field.json<Record<string, Pilgrim>>({}) },
  inputs: {
    walk: { dx: field.int(0, { min: -1, max: 1 }), dy: field.int(0, { min: -1, max: 1 }) },
    pray: {},
  },
  onJoin({ globals }, player) {
    globals.pilgrims[player] = { tile: WIDTH + 1, blessed: 0, luck: 0, seen: {} };
  },
  onInput({ globals, random }, player, input) {
    const pilgrim = globals.pilgrims[player];
    if (!pilgrim) return;
    pilgrim.luck = Math.floor(random() * 1000);
    if (input.type === "pray") {
      if (SHRINES.includes(pilgrim.tile))
        pilgrim.blessed = pilgrim.tile === SHRINES[pilgrim.blessed] ? pilgrim.blessed + 1 : 0;
      return;
    }
    const tile = pilgrim.tile + (input.dx || input.dy * WIDTH);
    if (OPEN[tile]) pilgrim.tile = tile;
    pilgrim.seen[pilgrim.tile] = true;
  },
  invariants: {
    mortal: ({ globals }) =>
      Object.values(globals.pilgrims).some(({ blessed }) => blessed === SHRINES.length) &&
      "there is no sixth shrine",
  },
  bot(_world, _player, random) {
    const [dx, dy] = STEPS[Math.floor(random() * 4)] ?? [];
    return [random() < 0.2 ? { type: "pray" } : { type: "walk", dx, dy }];
  },
});
