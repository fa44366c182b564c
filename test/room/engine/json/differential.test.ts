// biome-ignore-all lint/suspicious/noAssignInExpressions: games write such code.
import { expect, test } from "vitest";
import { FrameDecoder } from "../../../../client/frame-decoder.ts";
import { applyJsonPatch, diffJson } from "../../../../room/engine/json/patch.ts";
import { seededRandom } from "../../../../room/engine/random.ts";
import { parseExact, stringifyExact } from "../../../../room/exact-json.ts";
import { Mirror } from "../../../../room/picture/mirror.ts";
import { gameOfSteps, newWorld, plainWorld, stateOf } from "./stages.ts";

const START = {
  data: { list: [{ n: 1 }, { n: 2, tags: [3] }, 4], bag: { n: 5 } },
  more: [[6, 7], { n: 8 }, {}],
};
const TICKS = 4;
const PROGRAMS = 250;

const isContainer = (value) => typeof value === "object" && value !== null;
const contains = (value, part) =>
  value === part || (isContainer(value) && Object.values(value).some((item) => contains(item, part)));

/** The tools of one random program. Its choices depend on what it reads, so it goes the same way only on equal values. */
function toolsOf(seed, a, b, world) {
  const random = seededRandom(seed);
  const below = (count) => Math.floor(random.next() * count);
  const pick = (list) => list[below(list.length)];
  let count = seed * 1000;
  const number = () => ++count;
  const keyOf = (holder) =>
    Array.isArray(holder) ? below(holder.length) : pick(["n", "tags", "bag", "7", "z"]);
  /** A container in the world, with the holder and the key that it was read from. */
  function place() {
    let [holder, key] = pick([
      [a, "data"],
      [a, "more"],
      [b, "data"],
      [b, "more"],
      [world.globals, "pool"],
    ]);
    while (below(3) > 0) {
      const inner = pick(Object.keys(holder[key]).filter((name) => isContainer(holder[key][name])));
      if (inner === undefined) break;
      [holder, key] = [holder[key], inner];
    }
    return { holder, key, value: holder[key] };
  }
  function put(target, value) {
    if (!Array.isArray(target)) target[keyOf(target)] = value;
    else
      pick([
        () => target.push(value),
        () => target.unshift(value),
        () => target.splice(keyOf(target), below(2), value),
        () => (target[keyOf(target)] = value),
      ])();
  }
  function take(target) {
    if (Array.isArray(target))
      return pick([() => target.pop(), () => target.shift(), () => target.splice(keyOf(target), 1)[0]])();
    const key = keyOf(target);
    const value = target[key];
    delete target[key];
    return value;
  }
  return { below, pick, number, keyOf, place, put, take };
}

/** Everyday operations that leave no object in two places, so that plain objects are the oracle. */
function everydayStep(seed, seen) {
  return (a, b, world) => {
    const { below, pick, number, keyOf, place, put, take } = toolsOf(seed, a, b, world);
    const held = [];
    const made = [];
    const fresh = () => {
      const inner = pick([[], { n: number() }]);
      const value = pick([[number(), inner], { n: number(), tags: inner }]);
      made.push(value, inner);
      return value;
    };
    const onArray = (work) => () => {
      const found = place();
      if (Array.isArray(found.value) && found.value.length > 1) work(found.value, found);
    };
    const operations = [
      () => put(place().value, number()),
      () => put(place().value, fresh()),
      () => held.push(place().value),
      () => held.length > 0 && put(pick(held), pick([number, fresh])()),
      () => held.length > 0 && seen.push(JSON.stringify(pick(held))),
      () => seen.push(JSON.stringify(place().value)),
      () => {
        // The game's own object is written blind, since it does not see what was written through the field.
        const [own, value] = [pick(made), pick([number, fresh])()];
        if (Array.isArray(own)) pick([() => own.push(value), () => own.unshift(value)])();
        else if (own) own[pick(["n", "z", "own"])] = value;
      },
      () => {
        const value = take(place().value);
        if (isContainer(value)) held.push(value);
        if (value !== undefined && below(4) > 0) put(place().value, value);
      },
      onArray((list) => {
        const [item, target] = [pick(list), place().value];
        if (!isContainer(item) || contains(list, target) || !Array.isArray(target)) return;
        target.push(item);
        if (below(2)) put(item, number());
        list.splice(list.indexOf(item), 1);
        held.push(item);
      }),
      onArray((list) => {
        const [i, j] = [keyOf(list), keyOf(list)];
        [list[i], list[j]] = [list[j], list[i]];
      }),
      onArray((list) => list.reverse()),
      onArray((list) => list.sort((p, q) => JSON.stringify(p).length - JSON.stringify(q).length)),
      onArray((list) => list.fill(number(), keyOf(list))),
      onArray((list) => (list.length -= 1)),
      onArray((list) => Array.prototype.splice.call(list, keyOf(list), 1, number(), fresh())),
      onArray((list) => seen.push(list.indexOf(pick(held)))),
      () => {
        const { holder, key, value } = place();
        holder[key] = Array.isArray(value) ? value.filter(() => below(5) > 0) : { ...value, z: number() };
      },
      () => Object.assign(place().value, { 0: number() }),
      () => ([a.more, b.data] = [b.data, a.more]),
    ];
    for (let count = 0; count < 25; count++) pick(operations)();
  };
}

/** Stores parts of the world and constants in second places. On plain objects, `copy` stands for the promised copy. */
function copyingStep(seed, seen, copy, constants) {
  return (a, b, world) => {
    const { pick, number, place, put, take } = toolsOf(seed, a, b, world);
    const store = (value) => JSON.stringify(value).length < 200 && put(place().value, copy(value));
    const operations = [
      () => store(place().value),
      () => store([place().value, { n: number() }]),
      () => store(pick(constants)),
      () => put(place().value, number()),
      () => put(place().value, number()),
      () => take(place().value),
      () => seen.push(JSON.stringify(place().value)),
      () => (pick([a, b])[pick(["pos", "vel"])] = copy(pick([a.pos, a.vel, b.pos, constants[0]]))),
      () => (pick([a.pos, a.vel, b.pos, b.vel]).x = number()),
    ];
    for (let count = 0; count < 25; count++) pick(operations)();
  };
}

/** Plays a program on fields and on plain objects, and compares them after every tick. Gives the fault that ended it. */
function compare(program, stepOnFields, stepOnPlain) {
  const seeds = Array.from({ length: TICKS }, (_, tick) => program * TICKS + tick);
  const [seen, seenOnPlain] = [[], []];
  const game = gameOfSteps(
    seeds.map((seed) => stepOnFields(seed, seen)),
    START,
  );
  const plain = plainWorld(START);
  const live = newWorld(game);
  const [decoder, mirror] = [new FrameDecoder(), new Mirror()];
  const sendFrame = () =>
    mirror.apply(decoder.decode(live.visibleTo([{ player: null, encoding: "binary" }])[0]));
  sendFrame();
  for (const [index, seed] of seeds.entries()) {
    const where = `program ${program}, tick ${index + 1}`;
    const resumed = game.restore(parseExact(stringifyExact(live.snapshot())));
    const before = stateOf(live);
    const [fault] = live.run({ toTick: index + 1, cues: [] }).failures;
    if (fault) return fault.message;
    plain.play(stepOnPlain(seed, seenOnPlain));
    const text = JSON.stringify(plain.state);
    expect(JSON.stringify(stateOf(live)), where).toBe(text);
    expect(seen.splice(0), where).toEqual(seenOnPlain.splice(0));
    expect(JSON.stringify(applyJsonPatch(before, diffJson(before, stateOf(live)))), where).toBe(text);
    sendFrame();
    const [globals, ...things] = mirror.entities.map(({ def: _def, owner: _owner, ...fields }) => fields);
    expect(JSON.stringify({ things, globals: { pool: globals.pool } }), where).toBe(text);

    // Tracing from a keyframe hashes every value afresh, where the straight run has only followed the changes.
    const [{ changes, checksum }] = resumed.trace([]).stages;
    seen.length = 0;
    expect(checksum, where).toBe(live.checksum());
    for (const { id, field, after } of changes) (before.things[id - 1] ?? before.globals)[field] = after;
    expect(JSON.stringify(before), where).toBe(text);
  }
  return undefined;
}

test("random programs of everyday operations give what plain objects give, or a fault that names the field", () => {
  const faults = Array.from({ length: PROGRAMS }, (_, program) =>
    compare(program, everydayStep, everydayStep),
  ).filter(Boolean);
  for (const fault of faults)
    expect(fault).toMatch(/of (thing\.data|thing\.more|globals\.pool) was changed both/);
  expect(faults.length).toBeLessThan(PROGRAMS / 5);
});

test("random programs that store one value in several places give what copying gives, and change no constant", () => {
  const makeConstants = () => [{ x: 1, y: 2 }, [[0], { n: 0 }]];
  const constants = makeConstants();
  for (let program = 0; program < PROGRAMS; program++) {
    const fault = compare(
      program,
      (seed, seen) => copyingStep(seed, seen, (value) => value, constants),
      (seed, seen) => copyingStep(seed, seen, (value) => JSON.parse(JSON.stringify(value)), makeConstants()),
    );
    expect(fault).toBeUndefined();
  }
  expect(constants).toEqual(makeConstants());
});
