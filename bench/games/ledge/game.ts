/* Keys that are held, with momentum and gravity, in pixels. A fall starts over; the bug is past the twelfth pit. */

import { defineGame, field } from "tickreel";

const PIT_EVERY = 260;
const PIT_WIDTH = 120;
const overPit = (px: number): boolean => px % PIT_EVERY > PIT_EVERY - PIT_WIDTH;
const key = field.boolean();

export default defineGame({
  name: "ledge",
  tickRate: 60,
  entities: {
    jumper: {
      px: field.number(20),
      py: field.number(),
      vx: field.number(),
      vy: field.number(),
      run: field.int(),
      leap: key,
      falls: field.int(),
      frame: field.int(),
    },
  },
  inputs: { keys: { left: key, right: key, jump: key } },
  onJoin: (world, player) => void world.spawn("jumper", {}, { owner: player }),
  onInput(world, player, { left, right, jump }) {
    for (const jumper of world.owned("jumper", player))
      Object.assign(jumper, { run: Number(right) - Number(left), leap: jump });
  },
  systems: {
    move(world) {
      for (const jumper of world.all("jumper")) {
        const grounded = jumper.py === 0 && !overPit(jumper.px);
        jumper.vx = 0.85 * jumper.vx + 0.75 * jumper.run;
        jumper.vy = grounded ? 9 * Number(jumper.leap) : jumper.vy - 0.5;
        jumper.px = Math.max(0, jumper.px + jumper.vx);
        const lands = jumper.py >= 0 && !overPit(jumper.px);
        jumper.py = Math.max(lands ? 0 : -Infinity, jumper.py + jumper.vy);
        jumper.frame = (jumper.frame + Math.abs(jumper.run)) % 8;
        if (jumper.py < -80) Object.assign(jumper, { px: 20, py: 0, vx: 0, vy: 0, falls: jumper.falls + 1 });
      }
    },
  },
  invariants: {
    inLevel: (world) =>
      world.all("jumper").some(({ px }) => px > 12 * PIT_EVERY) && "the jumper has left the level",
  },
  bot: (_world, _player, random) =>
    random() < 0.1
      ? [{ type: "keys", left: random() < 0.3, right: random() < 0.7, jump: random() < 0.5 }]
      : [],
});
