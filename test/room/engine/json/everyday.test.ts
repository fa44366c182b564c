// biome-ignore-all lint/suspicious/noAssignInExpressions: games write such code.
import { describe, expect, test } from "vitest";
import { field } from "../../../../room/engine/index.ts";
import { input, join } from "../../../support/engine.ts";
import { gameOfSteps, newWorld, onFields, onPlainObjects, stateOf } from "./stages.ts";

const START = {
  data: {
    deck: [{ n: 3 }, { n: 1, tags: ["x"] }, { n: 2 }],
    hand: [],
    bag: { gold: 1 },
    teams: {},
    ids: [4, 10, 2],
  },
  more: [{ hp: 1 }, { hp: 2 }, { hp: 1 }, { hp: 3 }],
  pos: { x: 1, y: 2 },
};

const AS_PLAIN = {
  "a list that is made on first use"(a) {
    for (const name of ["ann", "bob"]) (a.data.teams.red ??= []).push(name);
  },
  "a card that is turned after it moved"({ data }) {
    const card = data.deck.pop();
    data.hand.push(card);
    card.faceUp = true;
    return data.hand[0] === card;
  },
  "a card that is turned before its old place lets go"({ data }) {
    const [card] = data.deck;
    data.hand.push(card);
    card.faceUp = true;
    data.deck = data.deck.filter((other) => other !== card);
    card.n += 1;
  },
  "a card that is looked at in both places, then turned"({ data }) {
    const card = data.deck[1];
    data.hand.push(card);
    const seen = data.hand.map(({ n }) => n);
    data.deck.splice(data.deck.indexOf(card), 1);
    card.tags.push("y");
    return seen;
  },
  "a row that is filled after it is stored"({ data }) {
    const row = [];
    data.hand.push(row);
    row.push(1);
    const early = [data.hand[0].length, ...data.hand[0]];
    row.unshift({ n: 0 });
    row[0].n = 5;
    return early;
  },
  "a row of holes that is filled"({ data }) {
    const row = new Array(3);
    data.hand.push(row, new Array(2));
    for (let x = 2; x >= 0; x--) row[x] = x;
    data.hand[1].fill(7);
    data.ids[4] = 1;
    data.ids[3] = 0;
  },
  "finding an object that was just stored"({ data }) {
    const card = { n: 9 };
    data.deck.unshift(card);
    const found = [data.deck.includes(card), data.deck.lastIndexOf(card), data.deck.indexOf({ n: 9 })];
    data.deck.splice(data.deck.indexOf(card), 1);
    return found;
  },
  "dealing by slice and filter"({ data }) {
    data.hand = data.deck.slice(0, 2);
    data.hand.forEach(({ n }) => void n);
    data.deck = data.deck.filter((card) => !data.hand.includes(card));
  },
  "removing from its old place what was read from its new one"({ data, more }) {
    data.bag = data.deck[0];
    data.deck.splice(data.deck.indexOf(data.bag), 1);
    data.hand = more.filter(({ hp }) => hp === 1);
    for (const unit of data.hand) more.splice(more.indexOf(unit), 1);
    return data.deck.includes(data.hand[0]);
  },
  "filtering a list while walking it"(a) {
    for (const unit of a.more) {
      unit.hp -= 1;
      if (!unit.hp) a.more = a.more.filter((other) => other !== unit);
    }
  },
  "compacting a list in place"({ more }) {
    let kept = 0;
    for (const unit of more) {
      if (unit.hp > 1) more[kept++] = unit;
      unit.hp += 10;
    }
    more.length = kept;
  },
  "a swap"({ more: queue }) {
    const top = queue[0];
    [queue[0], queue[1]] = [queue[1], queue[0]];
    top.hp -= 1;
  },
  "a swap of two entities' fields"(a, b) {
    const [mine, place] = [a.data, a.pos];
    [a.data, b.data, a.pos, b.pos] = [b.data, a.data, b.pos, a.pos];
    mine.bag.gold = 7;
    place.x = 8;
  },
  "assigning a part to itself"({ data }) {
    const { bag } = data;
    data.bag = bag;
    bag.gold = 5;
  },
  "assigning one object again after changing it"(a) {
    const list = [1];
    a.more = list;
    list.push(2);
    a.more = list;
    list.push(3);
  },
  "sorting, reversing and cutting"({ data, more }) {
    const two = data.deck[2];
    data.deck.sort((p, q) => p.n - q.n).reverse();
    two.seen = true;
    return [
      data.ids.sort(),
      more.splice(-2),
      more.splice(),
      more.splice(1, 0, 5),
      data.ids.copyWithin(0, 1),
      data.ids.fill(0, 2),
    ];
  },
  "the built-in methods, borrowed"({ more, data }) {
    const last = more[3];
    Array.prototype.unshift.call(more, 1, 2);
    Array.prototype.shift.call(more);
    Array.prototype.splice.call(more, 1, 1, 7, 8, 9);
    Array.prototype.reverse.call(more);
    last.hp = 0;
    const other = [1];
    data.ids.push.call(other, 2);
    return other;
  },
  "spreads, entries and deletes"({ data }) {
    const { bag } = data;
    data.teams = { ...data.teams, ...Object.fromEntries(Object.entries(bag)), b: 1, 2: 1, toString: 3 };
    Object.assign(bag, { gems: 2 });
    delete bag.gold;
    Object.defineProperty(bag, "gems", { value: 3 });
    const keys = [];
    for (const key in data.teams) keys.push(key);
    return [
      keys,
      "gold" in bag,
      Object.hasOwn(bag, "gems"),
      [].concat(data.ids),
      `${data.ids}`,
      data.deck.flatMap((card) => card.tags ?? []),
    ];
  },
  "a key that the stored object drops and gains again"({ data }) {
    const bag = { a: 1, b: 2 };
    data.bag = bag;
    delete bag.a;
    bag.a = 1;
    data.bag.c = 3;
  },
  "a Map and a Set keyed by items"(a, b, { globals }) {
    const damage = new Map(a.more.map((unit, index) => [unit, index]));
    const moved = new Set(a.more.slice(1));
    globals.pool.push(...a.more.splice(1, 2));
    b.more = [a.more.pop()];
    for (const unit of [...globals.pool, ...b.more]) unit.hp -= moved.has(unit) ? damage.get(unit) : 99;
  },
  "objects passed to spawn"(_a, _b, world) {
    const [data, pos] = [{ path: [] }, { x: 1, y: 1 }];
    const thing = world.spawn("thing", { data, pos });
    data.path.push(1);
    pos.x = 4;
    return [thing.data.path.length, thing.pos.x];
  },
  "loot from an entity that is despawned"(a, b, world) {
    const [{ bag }, { pos }] = [b.data, b];
    a.more.push(bag);
    a.vel = pos;
    world.despawn(b);
    bag.gold += 1;
    pos.x += 1;
    b.more.pop();
    return b.more;
  },
  "a vector that is scaled after it is assigned"(a) {
    const vel = (a.vel = { x: 3, y: 4 });
    vel.x *= 2;
    a.vel.y += a.vel.x;
  },
  "a vector that is put back"(a) {
    const { pos } = a;
    a.pos = { x: 9, y: 9 };
    a.pos = pos;
    pos.y = 5;
  },
  "what things are"({ data, pos }) {
    const kinds = [data, data.deck, pos].map((value) => [
      Object.getPrototypeOf(value) === Object.prototype,
      value.constructor.name,
      Array.isArray(value),
      Object.prototype.toString.call(value),
    ]);
    return [kinds, Object.getOwnPropertyDescriptors(data.ids), Reflect.ownKeys(data.bag)];
  },
  "freezing and sealing"({ data }) {
    const frozen = Object.freeze(data.ids);
    const sealed = Object.seal(data.bag);
    sealed.gold = 2;
    Object.getOwnPropertyDescriptor(data.deck, 0).value.n = 0;
    return [
      Object.isFrozen(frozen),
      frozen,
      Reflect.set(frozen, 0, 1),
      Reflect.set(sealed, "gems", 1),
      sealed,
    ];
  },
};

test.each(Object.entries(AS_PLAIN))("as on plain objects: %s", (_name, step) => {
  const [actual, expected] = [onFields(step, START), onPlainObjects(step, START)];
  expect(actual).toEqual(expected);
  expect(JSON.stringify(actual.state)).toBe(JSON.stringify(expected.state));
});

describe("what is stored is the field's own:", () => {
  const thingsAfter = (step) => {
    const { state, fault } = onFields(step, { ...START, more: [] });
    expect(fault).toBeUndefined();
    return state.things;
  };

  test("a constant stays as it was, and gives a fresh value each time", () => {
    const [template, origin] = [
      { uses: 3, tags: [] },
      { x: 0, y: 0 },
    ];
    const [a] = thingsAfter((me) => {
      me.more.push(template);
      me.more[0].uses -= 1;
      me.more[0].tags.push("worn");
      me.more.push(template);
      me.pos = origin;
      me.pos.x += 1;
      me.vel = origin;
    });
    expect([template, origin]).toEqual([
      { uses: 3, tags: [] },
      { x: 0, y: 0 },
    ]);
    expect(a).toMatchObject({ more: [{ uses: 2, tags: ["worn"] }, template], pos: { x: 1 }, vel: origin });
  });

  test.each([false, true])(
    "one object, edited and pushed three times, is three values (read between: %s)",
    (read) => {
      const [a, b] = thingsAfter((me, other) => {
        const [scratch, point] = [
          { n: 0, seen: [] },
          { x: 0, y: 0 },
        ];
        for (const n of [1, 2, 3]) {
          scratch.n = point.x = n;
          scratch.seen.push(n);
          if (read) JSON.stringify([me, other]);
          me.more.push(scratch);
          if (n < 3) [me, other][n - 1].vel = point;
        }
      });
      expect(a.more).toEqual([
        { n: 1, seen: [1] },
        { n: 2, seen: [1, 2] },
        { n: 3, seen: [1, 2, 3] },
      ]);
      expect([a.vel.x, b.vel.x]).toEqual([1, 2]);
    },
  );

  test("one part in two places becomes two", () => {
    const [a, b] = thingsAfter((me, other) => {
      me.vel = other.pos;
      me.vel.x += 1;
      me.more.push(me.pos, me.data.bag);
      me.pos.x = 7;
      me.data.bag.gold = 2;
      me.data.bag = null;
      other.more = Array(2).fill([]);
      other.more[0].push(1);
      other.data.bag.self = other.data.bag;
    });
    expect(a).toMatchObject({ vel: { x: 2 }, more: [{ x: 1, y: 2 }, { gold: 1 }] });
    expect(b).toMatchObject({
      pos: { x: 1 },
      more: [[1], []],
      data: { bag: { gold: 1, self: { gold: 1 } } },
    });
  });

  test("a frozen value leaves its field free to change", () => {
    const [a] = thingsAfter((me) => {
      Object.freeze(me.data.ids);
      me.data.ids.length = 1;
    });
    expect(a.data.ids).toEqual([4]);
  });

  test("a stored object is let go when its system ends, while a part that was read stays the field's", () => {
    const stored = { n: 1 };
    let held = {};
    const steps = [
      (a) => {
        a.data = { stored };
        held = a.data;
      },
      () => {
        stored.n = 2;
        held.late = true;
      },
    ];
    const simulation = newWorld(gameOfSteps(steps, {}));
    simulation.run({ toTick: 2, cues: [] });
    expect(stateOf(simulation).things[0].data).toEqual({ stored: { n: 1 }, late: true });
  });
});

const FAULTS = [
  [
    /the key "n" of thing\.more was changed both/,
    (a, _b, _world, item = { n: 1 }) => [a.more.push(item), a.more.at(-1).n++, item.n--],
  ],
  [
    /an array of thing\.more was changed both/,
    (a, _b, _world, list = []) => [(a.more = list), a.more.push(1), list.push(2)],
  ],
  [
    /the x of thing\.pos was changed both/,
    (a, _b, _world, pos = { x: 1, y: 1 }) => [(a.pos = pos), a.pos.x++, pos.x--],
  ],
  [/thing\.pos\.y must be a number/, (a) => ((a.pos = { x: 1, y: 1 }).y = "2")],
  [/thing\.more must be plain data, but got an instance of Map/, (a) => void (a.more = []).push(new Map())],
  [/thing\.more is nested over 64 levels deep, or contains itself/, (a) => void (a.more = []).push(loop())],
  [/thing\.more is nested over 64/, (a) => Array.from({ length: 64 }, () => (a.more = [a.more]))],
  [/thing\.more must be plain data, but an array in it was left with holes/, (a) => (a.more[9] = 1)],
  [/thing\.more .* over 1000000 holes/, (a) => (a.more[4e9] = 1)],
  [/thing\.more .* cannot have the key "-1"/, (a) => (a.more[-1] = 1)],
  [/thing\.data .* would be a getter/, (a) => Object.defineProperty(a.data, "n", { get: () => 1 })],
  [/world\.players cannot be changed/, (_a, _b, world) => world.players.reverse()],
];

function loop() {
  const list = [];
  list.push(list);
  return list;
}

test.each(FAULTS)("a fault: %s", (message, step) => {
  expect(onFields(step, START).fault).toMatch(message);
});

test("an input's json is the game's to keep, and a fault in onInput leaves a world that a keyframe can hold", () => {
  const game = gameOfSteps([], START, {
    inputs: { give: { item: field.json() } },
    onInput(world, _player, { item }) {
      const [a, b] = [world.get(1), world.get(2)];
      a.more = [item, b.data.bag];
      item.got = true;
      a.more[3] = 1;
      world.spawn("thing", { data: b.more, colour: "red" });
    },
  });
  const live = newWorld(game);
  const cues = [join(1, "p"), input(1, "p", { type: "give", item: { n: 1 } })];
  const played = live.play({ toTick: 1, cues });
  expect(played).toMatchObject({ ended: null, failures: [{ message: expect.stringContaining("colour") }] });
  expect(played.cues[1].input.item).toEqual({ n: 1 });
  expect(stateOf(live).things.map(({ more }) => more)).toEqual([
    [{ n: 1, got: true }, { gold: 1 }, null, 1],
    START.more,
  ]);
  expect(game.restore(live.snapshot()).checksum()).toBe(live.checksum());
});

test("maxLength counts the exact text, after any change", () => {
  const value = { 'k"': ["$é\n", -0, {}, []], n: null };
  const faultAt = (maxLength) => {
    const step = (_a, _b, { globals }) => {
      globals.pool = { 'k"': [1, 2], gone: 1 };
      delete globals.pool.gone;
      globals.pool['k"'].splice(0, 2, ...value['k"']);
      globals.pool.n = null;
    };
    const game = gameOfSteps([step], {}, { globals: { pool: field.json(null, { maxLength }) } });
    return newWorld(game).run({ toTick: 1, cues: [] }).failures[0]?.message;
  };
  const { length } = String.raw`{"k\"":["$$é\n","$-0",{},[]],"n":null}`;
  expect(faultAt(length)).toBeUndefined();
  expect(faultAt(length - 1)).toBe(`globals.pool may hold ${length - 1} characters, but got ${length}`);
});

test("a trace holds one change for all of a system's writes to a field, and shares what did not change", () => {
  const step = (a) => {
    for (const card of a.data.deck) card.n += 1;
    (a.data.hand = []).push(1);
  };
  const [{ changes }] = newWorld(gameOfSteps([step], START)).trace([]).stages;
  expect(changes).toMatchObject([
    { field: "data", before: START.data, after: { deck: [{ n: 4 }, { n: 2 }, { n: 3 }], hand: [1] } },
  ]);
  expect(changes[0].after.bag).toBe(changes[0].before.bag);
});
