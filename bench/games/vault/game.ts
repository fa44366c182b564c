/* Held directions in a maze, with a guard on patrol. The bug is in bringing the far key to the vault. */

import { defineGame, field } from "tickreel";
import { maze, STEPS } from "../maze.ts";

const OPEN = maze(10, 7);
const SPEED = 6;
const isOpen = (x: number, y: number): boolean => OPEN[Math.floor(y)]?.[Math.floor(x)] === true;
const near = (pos: { x: number; y: number }, x: number, y: number): boolean =>
  Math.hypot(pos.x - x, pos.y - y) < 0.6;
const axis = field.number(0, { min: -1, max: 1 });

export default defineGame({
  name: "vault",
  tickRate: 30,
  entities: {
    thief: {
      pos: field.vec2({ x: 1.5, y: 1.5 }),
      heading: field.vec2(),
      key: field.boolean(),
      walked: field.number(),
    },
    guard: { pos: field.vec2() },
  },
  globals: { clock: field.number(), wind: field.number() },
  inputs: { steer: { x: axis, y: axis } },
  setup: (world) => void world.spawn("guard"),
  onJoin: (world, player) => void world.spawn("thief", {}, { owner: player }),
  onInput(world, player, { x, y }) {
    for (const thief of world.owned("thief", player)) thief.heading = { x, y };
  },
  systems: {
    weather(world) {
      world.globals.clock += world.dt;
      world.globals.wind = world.random();
      for (const guard of world.all("guard"))
        guard.pos = { x: 9 + 5 * Math.sin(world.tick / 40), y: 9 + 5 * Math.cos(world.tick / 55) };
    },
    walk(world) {
      for (const thief of world.all("thief")) {
        const { pos, heading } = thief;
        const [dx, dy] = [heading.x * SPEED * world.dt, heading.y * SPEED * world.dt];
        if (isOpen(pos.x + dx, pos.y)) pos.x += dx;
        if (isOpen(pos.x, pos.y + dy)) pos.y += dy;
        thief.walked += Math.hypot(dx, dy);
        if (near(pos, 19.5, 19.5)) thief.key = true;
      }
    },
  },
  invariants: {
    shut: (world) =>
      world.all("thief").some(({ key, pos }) => key && near(pos, 1.5, 19.5)) && "the vault is open",
  },
  bot(_world, _player, random) {
    const [x, y] = STEPS[Math.floor(random() * 4)] ?? [];
    return random() < 0.15 ? [{ type: "steer", x, y }] : [];
  },
});
