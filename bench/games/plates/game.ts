/* Two players in a maze. One must stand on a far plate while the other goes through the gate that it opens. */

import { defineGame, field } from "tickreel";
import { maze, STEPS } from "../maze.ts";

const OPEN = maze(9, 11);
const PLATE = { x: 17, y: 1 };
const GATE = { x: 17, y: 17 };

export default defineGame({
  name: "plates",
  tickRate: 20,
  entities: { pawn: { x: field.int(1), y: field.int(1), cooldown: field.int() } },
  globals: { gateOpen: field.boolean(), seconds: field.int() },
  inputs: { move: { way: field.int(0, { min: 0, max: 3 }) } },
  onJoin: (world, player) => void world.spawn("pawn", {}, { owner: player }),
  onInput(world, player, { way }) {
    const [pawn] = world.owned("pawn", player);
    const [dx = 0, dy = 0] = STEPS[way] ?? [];
    if (!pawn || pawn.cooldown > 0) return;
    const [x, y] = [pawn.x + dx, pawn.y + dy];
    const barred = x === GATE.x && y === GATE.y && !world.globals.gateOpen;
    if (OPEN[y]?.[x] && !barred) Object.assign(pawn, { x, y, cooldown: 3 });
  },
  systems: {
    plate(world) {
      for (const pawn of world.all("pawn")) pawn.cooldown = Math.max(0, pawn.cooldown - 1);
      world.globals.gateOpen = world.all("pawn").some(({ x, y }) => x === PLATE.x && y === PLATE.y);
      world.globals.seconds = Math.floor(world.tick * world.dt);
    },
  },
  invariants: {
    inside: (world) =>
      world.all("pawn").some(({ x, y }) => x === GATE.x && y === GATE.y) && "a pawn is stuck in the gate",
  },
  bot: (_world, _player, random) => [{ type: "move", way: Math.floor(random() * 4) }],
});
