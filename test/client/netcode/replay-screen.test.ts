import { expect, test } from "vitest";
import { ReplayScreen } from "../../../client/netcode/replay-screen.ts";
import { worldOf } from "../../../client/view/world.ts";
import { field } from "../../../room/engine/field.ts";

const description = {
  tickRate: 10,
  entities: {
    ball: {
      x: field.number(0, { smooth: true }),
      pos: field.vec2(undefined, { smooth: true }),
      heading: field.number(0, { smooth: "angle" }),
      hits: field.int(),
    },
  },
  globals: { tide: field.number(0, { smooth: true }) },
};
const frame = (tick, set, rest = {}) => ({ type: "state", tick, set, ...rest });
const ball = { id: 1, def: "ball", owner: null, x: 0, pos: { x: 0, y: 10 }, heading: 3, hits: 0 };

/** The ball has rolled 4 a tick up to tick 2, where it is at 0. */
function started() {
  const screen = new ReplayScreen(description);
  const moved = (step) => [
    { id: 0, tide: 8 * step },
    { id: 1, x: 4 * step, pos: { x: 8 * step, y: 10 - 4 * step } },
  ];
  screen.show(frame(0, [{ id: 0, def: "globals", owner: null }, ball, ...moved(-2)], { whole: true }), 0, 0);
  for (const tick of [1, 2]) screen.show(frame(tick, moved(tick - 2)), 0, 0);
  return { screen, at: (ms) => worldOf(screen.draw(ms), 10) };
}

test("smooth numbers, vectors and globals glide to the new tick's values, and other fields change on arrival", () => {
  const { screen, at } = started();
  const set = [
    { id: 0, tide: 8 },
    { id: 1, x: 4, pos: { x: 8, y: 6 }, hits: 3 },
  ];
  screen.show(frame(3, set), 1000, 100);
  expect(at(1025).all("ball")).toEqual([{ ...ball, x: 1, pos: { x: 2, y: 9 } }]);
  expect(at(1025).globals).toEqual({ tide: 2 });
  expect(at(5000).get(1)).toEqual({ ...ball, x: 4, pos: { x: 8, y: 6 }, hits: 3 });
});

test("a frame that comes early sets off from where the entity was drawn", () => {
  const { screen, at } = started();
  screen.show(frame(3, [{ id: 1, x: 4 }]), 0, 100);
  screen.show(frame(4, [{ id: 1, x: 8 }]), 50, 100);
  expect([50, 100, 150].map((ms) => at(ms).get(1).x)).toEqual([2, 5, 8]);
});

test("an angle turns the short way round", () => {
  const { screen, at } = started();
  screen.show(frame(3, [{ id: 1, heading: -3 }]), 0, 100);
  expect(at(50).get(1).heading).toBeCloseTo(Math.PI);
});

test.each([
  ["a whole frame", frame(9, [{ ...ball, x: 5 }], { whole: true }), 100, [5, 5]],
  ["a step while paused", frame(3, [{ id: 1, x: 5 }]), 0, [5, 5]],
  ["a teleport", frame(3, [{ id: 1, x: 50 }]), 100, [0, 50]],
  ["an infinite value", frame(3, [{ id: 1, x: Infinity }]), 100, [0, Infinity]],
])("%s does not glide", (_name, next, glideMs, xs) => {
  const { screen, at } = started();
  screen.show(next, 10, glideMs);
  expect([60, 110].map((ms) => at(ms).get(1).x)).toEqual(xs);
});

test("a view cannot change the world", () => {
  const { screen, at } = started();
  screen.show(frame(3, [{ id: 1, pos: { x: 1, y: 9 } }]), 0, 100);
  for (const seen of [at(50), at(500)]) {
    expect(() => Object.assign(seen.get(1), { hits: 9 })).toThrow(TypeError);
    expect(() => Object.assign(seen.get(1).pos, { x: 9 })).toThrow(TypeError);
    expect(() => Object.assign(seen.globals, { tide: 9 })).toThrow(TypeError);
    seen.all("ball").pop();
    expect(seen.all("ball")).toHaveLength(1);
  }
});
