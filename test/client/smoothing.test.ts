import { expect, test } from "vitest";
import { SmoothedWorld } from "../../client/smoothing.ts";
import { field } from "../../room/engine/field.ts";

const description = {
  tickRate: 10,
  entities: {
    ball: {
      x: field.number(0, { smooth: true }),
      pos: field.vec2(undefined, { smooth: true }),
      hits: field.int(),
    },
  },
  globals: { tide: field.number(0, { smooth: true }) },
};
const frame = (tick, set, rest = {}) => ({ type: "state", tick, set, ...rest });
const ball = { id: 1, def: "ball", owner: null, x: 0, pos: { x: 0, y: 10 }, hits: 0 };

function started() {
  const world = new SmoothedWorld(description);
  world.apply(frame(0, [{ id: 0, def: "globals", owner: null, tide: 0 }, ball], { whole: true }), 0, 100);
  return world;
}

test("smooth numbers, vectors and globals glide to the new tick's values, and other fields are there at once", () => {
  const world = started();
  world.apply(
    frame(1, [
      { id: 0, tide: 8 },
      { id: 1, x: 4, pos: { x: 8, y: 6 }, hits: 3 },
    ]),
    1000,
    100,
  );
  expect(world.at(1025).all("ball")).toEqual([{ ...ball, x: 1, pos: { x: 2, y: 9 }, hits: 3 }]);
  expect(world.at(1025).globals).toEqual({ tide: 2 });
  expect(world.at(5000).get(1)).toEqual({ ...ball, x: 4, pos: { x: 8, y: 6 }, hits: 3 });
});

test("a frame that comes early sets off from where the entity was drawn", () => {
  const world = started();
  world.apply(frame(1, [{ id: 1, x: 4 }]), 0, 100);
  world.apply(frame(2, [{ id: 1, x: 8 }]), 50, 100);
  expect([50, 100, 150].map((ms) => world.at(ms).get(1).x)).toEqual([2, 5, 8]);
});

test.each([
  ["a whole frame", frame(9, [{ ...ball, x: 50 }], { whole: true }), 100, 50],
  ["an entity that is sent anew", frame(2, [{ ...ball, x: 50 }]), 100, 50],
  ["a step while paused", frame(2, [{ id: 1, x: 50 }]), 0, 50],
  ["an infinite value", frame(2, [{ id: 1, x: Infinity }]), 100, Infinity],
])("%s does not glide", (_name, next, glideMs, x) => {
  const world = started();
  world.apply(frame(1, [{ id: 1, x: 4 }]), 0, 100);
  world.apply(next, 10, glideMs);
  expect(world.at(10).get(1).x).toBe(x);
});

test("a view cannot change the world", () => {
  const world = started();
  world.apply(frame(1, [{ id: 1, pos: { x: 1, y: 1 } }]), 0, 100);
  for (const seen of [world.at(50), world.at(500)]) {
    expect(() => Object.assign(seen.get(1), { hits: 9 })).toThrow(TypeError);
    expect(() => Object.assign(seen.get(1).pos, { x: 9 })).toThrow(TypeError);
    expect(() => Object.assign(seen.globals, { tide: 9 })).toThrow(TypeError);
    seen.all("ball").pop();
    expect(seen.all("ball")).toHaveLength(1);
  }
});
