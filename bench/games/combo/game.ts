/* A sequence of twelve buttons, kept in the globals among counters and noise. A wrong button starts it over. */

import { defineGame, field } from "tickreel";

const COMBO = [3, 1, 4, 1, 5, 0, 2, 5, 3, 5, 0, 4];

export default defineGame({
  name: "combo",
  tickRate: 20,
  entities: {},
  globals: {
    matched: field.int(),
    presses: field.int(),
    idle: field.int(),
    sparkle: field.number(),
    recent: field.json<number[]>([]),
  },
  inputs: { press: { button: field.int(0, { min: 0, max: 5 }) } },
  onInput({ globals }, _player, { button }) {
    globals.matched = button === COMBO[globals.matched] ? globals.matched + 1 : 0;
    globals.presses += 1;
    globals.idle = 0;
    globals.recent = [...globals.recent, button].slice(-5);
  },
  systems: {
    wait({ globals, random }) {
      globals.sparkle = random();
      if (++globals.idle > 30) globals.matched = 0;
    },
  },
  invariants: {
    unfinished: ({ globals }) => globals.matched === COMBO.length && "the combo has no finisher",
  },
  bot: (_world, _player, random) => [{ type: "press", button: Math.floor(random() * 6) }],
});
