import fc from "fast-check";
import { expect, test } from "vitest";
import { FrameDecoder } from "../../client/frame-decoder.ts";
import { defineGame, field } from "../../room/engine/index.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import { Mirror } from "../../room/picture/mirror.ts";
import { join, loadPlain } from "../support/engine.ts";

const number = fc.oneof(
  fc.double(),
  fc.float(),
  fc.constantFrom(0, -0, Number.NaN, Infinity, Number.MIN_VALUE, 1, 1 + 2 ** -52),
);
const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("$NaN", "\ud800", "\ufeff", "__proto__"),
);
const key = fc.constantFrom("a", "b", "7", "$x", "__proto__", "\udc00");
const json = fc.oneof(number, text, fc.jsonValue({ maxDepth: 2 }));
const owner = fc.constantFrom("a", "b", null);

const FIELDS = {
  x: [field.number(), number],
  at: [field.vec2(undefined, { smooth: true }), fc.record({ x: number, y: number })],
  count: [field.int(), fc.integer()],
  big: [field.bigint(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })],
  veiled: [field.boolean(), fc.boolean()],
  label: [field.string(), text],
  pos: [field.vec3(), fc.record({ x: number, y: number, z: fc.constantFrom(0, 1) })],
  mine: [field.vec2(undefined, { visible: "owner" }), fc.record({ x: number, y: number })],
  secret: [field.number(0, { visible: "none" }), number],
  data: [field.json(), json],
};

const write = fc.oneof(
  ...Object.entries(FIELDS).map(([name, [, values]]) =>
    values.map((value) => (thing) => Object.assign(thing, { [name]: value })),
  ),
  owner.map((player) => (thing) => Object.assign(thing, { owner: player })),
  ...[(thing) => thing.x, (thing) => thing.pos.y, (thing) => thing.mine.x, (thing) => thing.secret].map(
    (rateOf) =>
      fc.constantFrom("x", "y").map((axis) => (thing, world) => (thing.at[axis] += rateOf(thing) * world.dt)),
  ),
  fc
    .tuple(fc.nat(1), text, fc.constantFrom({ broadcast: true }, { to: ["a"] }))
    .map(([count, said, audience]) => (thing, world) => {
      for (let index = 0; index <= 40 * count; index++)
        world.log(
          `kind${(index * world.tick) % 97}`,
          { said },
          { ...audience, ...(index % 2 && { entity: thing }) },
        );
    }),
  fc.tuple(key, json).map((entry) => (thing) => Reflect.set(thing.bag, ...entry)),
  key.map((name) => (thing) => delete thing.bag[name]),
  fc.tuple(fc.nat(3), fc.nat(2), json).map((edit) => (thing) => thing.list.splice(...edit)),
  fc.tuple(fc.nat(1), json).map((entry) => (thing) => Reflect.set(thing.list, ...entry)),
  owner.map((player) => (_thing, world) => world.spawn("thing", {}, { owner: player })),
  fc.constant((thing, world) => world.all("thing").length > 1 && world.despawn(thing)),
);

const round = fc.record({
  ticks: fc.array(fc.array(fc.tuple(fc.nat(), write), { maxLength: 10 }), { maxLength: 2 }),
  ack: fc.option(fc.oneof(fc.nat(2), fc.maxSafeNat()), { nil: undefined }),
  whole: fc.nat(9).map((roll) => roll === 0),
});

function gameOf(ticks) {
  const fields = Object.fromEntries(Object.entries(FIELDS).map(([name, [declared]]) => [name, declared]));
  return defineGame({
    name: "anything",
    tickRate: 10,
    entities: { thing: { ...fields, bag: field.json({}), list: field.json([1, 2, 3]) } },
    setup: (world) => void world.spawn("thing", {}),
    systems: {
      write(world) {
        for (const [which, change] of ticks[world.tick - 1]) {
          const things = world.all("thing");
          change(things[which % things.length], world);
        }
      },
    },
    visible: (_world, _player, thing) => !thing.veiled,
  });
}

test("binary frames decode to the frames of JSON, and bring exactly what a player may see of the world", () => {
  fc.assert(
    fc.property(fc.array(round, { minLength: 10, maxLength: 20 }), (rounds) => {
      const simulation = loadPlain(gameOf(rounds.flatMap(({ ticks }) => ticks))).create(1);
      const clients = ["a", "b"].map((player) => ({
        player,
        decoder: new FrameDecoder(),
        mirror: new Mirror(),
      }));
      for (const { ticks, ack, whole } of rounds) {
        const toTick = simulation.world.tick + ticks.length;
        expect(simulation.run({ toTick, cues: [join(1, "a"), join(1, "b")] }).failures).toEqual([]);
        const frames = simulation.visibleTo([
          { player: "a", ack, whole, encoding: "binary" },
          { player: "b", encoding: "binary" },
          { player: "a", ack, whole },
          { player: "b" },
        ]);
        const things = simulation.snapshot().entities.filter(({ veiled }) => !veiled);
        for (const [index, { player, decoder, mirror }] of clients.entries()) {
          const frame = decoder.decode(frames[index]);
          // As text, so that the order of keys counts too.
          expect(stringifyExact(frame.set)).toBe(stringifyExact(parseExact(frames[index + 2]).set));
          expect({ ...frame, set: 0 }).toStrictEqual({ ...parseExact(frames[index + 2]), set: 0 });
          mirror.apply(frame);
          const allowed = things.map(({ secret: _secret, ...thing }) =>
            thing.owner === player ? thing : { ...thing, mine: undefined },
          );
          const held = mirror.entities
            .slice(1)
            .map(({ id, def, owner, ...rest }) => ({ id, def, owner, ...rest }));
          expect(stringifyExact(held)).toBe(stringifyExact(allowed));
        }
      }
    }),
    { seed: 15, numRuns: 150 },
  );
});

/** The binary frames of a game with one global, `value`, from the whole one on. */
function framesOf(declared, setup, steps) {
  const game = defineGame({
    name: "one",
    tickRate: 10,
    entities: {},
    globals: { value: declared },
    setup: (world) => void Object.assign(world.globals, { value: setup() }),
    systems: { step: (world) => void steps[world.tick - 1](world.globals) },
  });
  const simulation = loadPlain(game).create(1);
  const viewers = [{ player: "a", encoding: "binary" }];
  const played = (_step, index) => simulation.play({ toTick: index + 1, cues: [], viewers }).frames[0];
  return [...simulation.visibleTo(viewers), ...steps.map(played)];
}

const cells = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test.each([
  ["rows", () => cells(710, () => cells(710, () => 0)), (value) => Reflect.set(value[400], 300, 7)],
  ["one array", () => cells(500_001, () => 0), (value) => Reflect.set(value, 400_000, 7)],
  [
    "one object",
    () => Object.fromEntries(cells(100_000, (at) => [`c${at}`, 0])),
    (value) => Reflect.set(value, "new", 7),
  ],
])("one changed cell of a megabyte of %s is sent as that change", (_shape, make, change) => {
  const frames = framesOf(field.json(), make, [({ value }) => change(value)]);
  const decoder = new FrameDecoder();
  const [before, after] = frames.map((frame) => decoder.decode(frame).set[0].value);
  const expected = make();
  expect(JSON.stringify(before) === JSON.stringify(expected)).toBe(true);
  change(expected);
  expect(JSON.stringify(after) === JSON.stringify(expected)).toBe(true);
  expect(frames[0].length).toBeGreaterThan(1e6);
  expect(frames[1].length).toBeLessThan(16);
});

test("a step by a velocity, and an event of a known kind, take a few bytes", () => {
  const game = defineGame({
    name: "drift",
    tickRate: 30,
    entities: {},
    globals: { pos: field.vec2(undefined, { smooth: true }), vel: field.vec2({ x: Math.PI, y: -Math.E }) },
    systems: {
      drift(world) {
        const { pos, vel } = world.globals;
        pos.x += vel.x * world.dt;
        pos.y += vel.y * world.dt;
        world.log("drifted", {}, { broadcast: true });
      },
    },
  });
  const simulation = loadPlain(game).create(1);
  const viewers = [{ player: "a", encoding: "binary" }];
  const [, last] = [1, 2].map((toTick) => simulation.play({ toTick, cues: [], viewers }).frames[0]);
  // Flags; a count, a label, a tick, "null" and "{}"; a record, its mask and two moves.
  expect(last.length).toBe(1 + (3 + 5 + 3) + 4);
});

test("no byte tells of a hidden field, or of a value that was written and taken back", () => {
  const hidden = framesOf(field.string("", { visible: "none" }), () => "secret", [
    (globals) => Object.assign(globals, { value: "another" }),
  ]);
  expect(Buffer.from(hidden[0]).toString()).not.toMatch(/value|secret/);
  const undone = framesOf(field.json(), () => ({ list: [1] }), [
    ({ value }) => {
      value.list[0] = "secret";
      value.list[0] = 1;
      value.extra = "secret";
      delete value.extra;
    },
  ]);
  expect([...hidden[1], ...undone[1]]).toEqual([0, 0]);
});

test("a frame that is cut short, or follows none, is an error", () => {
  const [whole, next] = framesOf(field.number(), () => 0.1, [
    (globals) => Object.assign(globals, { value: 0.2 }),
  ]);
  expect(() => new FrameDecoder().decode(whole.subarray(0, -1))).toThrow(/ends too soon/);
  expect(() => new FrameDecoder().decode(next)).toThrow(/entity 0, which no frame brought/);
});
