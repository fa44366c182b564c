import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { parseExact, stringifyExact } from "../../../room/exact-json.ts";
import { phasesOf } from "../../../room/recording/phases.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { input, join, leave, loadPlain, plainSandbox, recordSession } from "../../support/engine.ts";

const thing = {
  x: field.number(),
  hp: field.int(0, { max: 9 }),
  on: field.boolean(),
  name: field.string(),
  big: field.bigint(),
  pos: field.vec2(),
  data: field.json(),
};

const gameOf = (parts) =>
  defineGame({ name: "game", tickRate: 10, entities: { thing }, inputs: { go: {} }, ...parts });
const load = (parts) => loadPlain(gameOf(parts));
const through = (game, simulation) => game.restore(parseExact(stringifyExact(simulation.snapshot())));

/** Runs `code` as the one system of tick 1, on a world with two things. */
function runOnce(code) {
  const simulation = load({
    setup: (world) => void [world.spawn("thing"), world.spawn("thing")],
    systems: { act: (world) => code(world.get(1), world.get(2), world) },
  }).create(1);
  const played = simulation.play({ toTick: 1, cues: [] });
  return { played, entities: simulation.snapshot().entities };
}

describe("a keyframe keeps", () => {
  test("-0, so that atan2 still gives -π", () => {
    const game = load({
      setup: (world) =>
        void world.spawn("thing", {
          pos: { x: -0, y: Number.NaN },
          big: 76561198000000001n,
          data: [-0, "$NaN"],
        }),
      systems: {
        turn: (world) => void Object.assign(world.get(1), { x: Math.atan2(world.get(1).pos.x, -1) }),
      },
    });
    const restored = through(game, game.create(1));
    restored.run({ toTick: 1, cues: [] });
    expect(restored.world.get(1)).toMatchObject({
      x: -Math.PI,
      pos: { y: Number.NaN },
      big: 76561198000000001n,
      data: [-0, "$NaN"],
    });
  });

  test("the order in which players joined", () => {
    const game = load({});
    const live = game.create(1);
    live.play({ toTick: 1, cues: [join(1, "b"), join(1, "10"), join(1, "2")] });
    expect(through(game, live).world.players).toEqual(["b", "10", "2"]);
  });

  test("the order of entities and the next id", () => {
    const game = load({
      setup(world) {
        const [first] = [1, 2, 3].map(() => world.spawn("thing"));
        world.despawn(first);
        world.despawn(first);
      },
      systems: { more: (world) => void world.spawn("thing") },
    });
    const restored = through(game, game.create(1));
    restored.run({ toTick: 1, cues: [] });
    expect(restored.world.all("thing").map(({ id }) => id)).toEqual([2, 3, 4]);
  });

  test("resources and tuned values, while other code keeps its own defaults", () => {
    const parts = {
      resources: {
        count: { create: () => ({ n: 0 }), save: ({ n }) => Uint8Array.of(n), load: ([n]) => ({ n }) },
      },
      systems: { count: (world) => void world.resources.count.n++ },
    };
    const live = load({ ...parts, tunables: { a: 1, b: 1 } }).create(1);
    live.play({ toTick: 5, cues: [{ tick: 2, type: "tune", name: "a", value: 7 }] });
    const { world } = through(load({ ...parts, tunables: { a: 2, b: 2 } }), live);
    expect([world.resources.count.n, world.tunables]).toEqual([5, { a: 7, b: 2 }]);
  });
});

describe("an entity behaves as a plain object would:", () => {
  test("it spreads, and so do its vectors", () => {
    const { entities } = runOnce((a) => {
      a.data = { copy: { ...a, big: undefined, pos: { ...a.pos, y: 2 } } };
    });
    expect(entities[0].data.copy).toEqual({
      id: 1,
      def: "thing",
      owner: null,
      x: 0,
      hp: 0,
      on: false,
      name: "",
      pos: { x: 0, y: 2 },
      data: null,
    });
  });

  test("vectors swap, and one that was read earlier keeps its value", () => {
    const { entities } = runOnce((a, b) => {
      a.pos.x = 1;
      b.pos.x = 2;
      [a.pos, b.pos] = [b.pos, a.pos];
      const before = a.pos;
      a.pos = { x: 9, y: 9 };
      a.x = before.x;
    });
    expect(entities).toMatchObject([{ x: 2, pos: { x: 9 } }, { pos: { x: 1 } }]);
  });

  test("assigning copies", () => {
    const { entities } = runOnce((a, b) => {
      const hand = [{ rank: 1 }];
      a.data = hand;
      b.data = a.data;
      b.pos = a.pos;
      hand[0].rank = 2;
      a.data[0].rank = 3;
      a.pos.x = 5;
    });
    expect(entities).toMatchObject([{ data: [{ rank: 3 }] }, { data: [{ rank: 1 }], pos: { x: 0 } }]);
  });

  test("JSON changes in place, and items that move keep their identity", () => {
    const { entities } = runOnce((a) => {
      a.data = { hand: [{ rank: 3 }, { rank: 1 }, { rank: 2 }] };
      const { hand } = a.data;
      const two = hand[2];
      hand.sort((p, q) => p.rank - q.rank).shift();
      two.faceUp = true;
      a.data.pile = hand.splice(hand.indexOf(two), 1);
      Object.assign(a.data, JSON.parse('{"__proto__":1}'));
    });
    expect(JSON.stringify(entities[0].data)).toBe(
      '{"hand":[{"rank":3}],"pile":[{"rank":2,"faceUp":true}],"__proto__":1}',
    );
  });

  test("`all` is safe to walk while spawning and despawning", () => {
    const { entities } = runOnce((_a, _b, world) => {
      for (const each of world.all("thing")) {
        world.despawn(each);
        world.spawn("thing");
      }
    });
    expect(entities.map(({ id }) => id)).toEqual([3, 4]);
  });
});

describe("faults", () => {
  test.each([
    ["x", "1", /thing\.x must be a number, but got "1"/],
    ["x", undefined, /got undefined/],
    ["hp", 1.5, /32-bit integer/],
    ["hp", 10, /at most 9/],
    ["on", 1, /true or false/],
    ["name", 5, /a string/],
    ["big", 5, /bigint/],
    ["big", 2n ** 63n, /64-bit/],
    ["pos", { x: 1 }, /thing\.pos\.y must be a number/],
    ["data", { at: new Date(0) }, /an instance of Date/],
    ["data", [undefined], /plain data/],
    ["owner", 5, /owner/],
    ["id", 5, /read only property .id./],
    ["speeed", 5, /speeed/],
  ])("writing %s = %s is never coerced, and ends the session", (name, value, message) => {
    const { played } = runOnce((a) => void Object.assign(a, { [name]: value }));
    expect(played).toMatchObject({
      tick: 1,
      ended: "fault",
      failures: [{ tick: 1, kind: "fault", system: "act", fatal: true }],
    });
    expect(played.failures[0].message).toMatch(message);
    expect(played.log).toMatchObject([{ kind: "fault", severity: "error", source: "act" }]);
  });

  test("an async system is one", () => {
    expect(runOnce(async () => {}).played.failures[0].message).toMatch(/must not be async/);
  });

  test("a throw in onInput costs only that input, and a refusal is recorded", () => {
    const onInput = (_world, player) => {
      if (player === "a") throw new Error("oops");
      return "not your turn";
    };
    const cues = [join(1, "a"), join(1, "b"), input(1, "a", { type: "go" }), input(1, "b", { type: "go" })];
    const played = load({ onInput })
      .create(1)
      .play({ toTick: 1, cues: [...cues, input(1, "b", { type: "fly" }), input(1, "c", { type: "go" })] });
    expect(played).toMatchObject({
      ended: null,
      cues,
      failures: [{ system: "onInput", message: "oops", fatal: false }],
    });
    expect(played.refusals).toEqual([{ tick: 1, player: "b", reason: "not your turn" }]);
    expect(played.unsupported).toHaveLength(2);
  });

  test("an invariant is reported once until it holds again, across a keyframe too", () => {
    const game = load({
      invariants: { odd: ({ tick }) => ([2, 3, 4, 7].includes(tick) ? "broken" : undefined) },
    });
    const live = game.create(1);
    const early = live.run({ toTick: 3, cues: [] });
    const late = through(game, live).run({ toTick: 9, cues: [] });
    expect([...early.failures, ...late.failures].map(({ tick, kind }) => [tick, kind])).toEqual([
      [2, "invariant"],
      [7, "invariant"],
    ]);
    expect(late.ended).toBe(null);
  });

  const writes = {
    field: (world) => Object.assign(world.get(1), { x: 1 }),
    vector: (world) => world.get(1).pos.x++,
    json: (world) => world.get(1).data.push(1),
    spawn: (world) => world.spawn("thing"),
    end: (world) => world.end(),
  };
  const readers = {
    bot: (write) => ({ bot: (world) => void write(world) }),
    visible: (write) => ({ visible: write }),
    rule: (write) => ({ invariants: { rule: (world) => void write(world) } }),
  };
  test.each(Object.keys(readers).flatMap((reader) => Object.keys(writes).map((write) => [write, reader])))(
    "a %s write from a %s is one, changes nothing, and happens again on replay",
    (write, reader) => {
      const game = load({
        setup: (world) => void world.spawn("thing", { data: [] }),
        ...readers[reader](writes[write]),
      });
      const live = game.create(1);
      const before = live.snapshot().entities;
      const first = live.play({ toTick: 1, cues: [join(1, "a")] });
      live.visibleTo([{ player: "a" }]);
      const second = live.play({ toTick: 5, cues: [], bots: { players: ["a"], seed: 1 } });
      const failures = [...first.failures, ...second.failures];
      expect(failures).toMatchObject([
        { kind: "fault", system: reader, message: expect.stringContaining("only reads") },
      ]);
      expect(live.snapshot().entities).toEqual(before);
      const replay = game.create(1);
      expect(replay.run({ toTick: 5, cues: [...first.cues, ...second.cues] }).failures).toEqual(failures);
      expect(replay.checksum()).toBe(live.checksum());
    },
  );

  test("a resource that cannot be saved ends the session at the next tick", () => {
    const live = load({ resources: { r: { create: () => 1, save: () => 5, load: () => 1 } } }).create(1);
    live.snapshot();
    expect(live.play({ toTick: 9, cues: [] }).failures).toMatchObject([
      { tick: 1, system: "resources.r.save" },
    ]);
  });
});

test("a bot's randomness is outside the world", () => {
  const game = load({
    setup: (world) => void world.spawn("thing"),
    systems: { roll: (world) => void Object.assign(world.get(1), { x: world.random() }) },
    bot: (world, _player, random) => (random() + world.random() < 1 ? [{ type: "go" }] : []),
  });
  const live = game.create(4);
  const { cues } = live.play({ toTick: 50, cues: [join(1, "a")], bots: { players: ["a"], seed: 4 } });
  expect(cues.length).toBeGreaterThan(10);
  expect(cues.length).toBeLessThan(40);
  const replay = game.create(4);
  replay.run({ toTick: 50, cues });
  expect(replay.world.get(1).x).toBe(live.world.get(1).x);
});

test("the log copies its facts, cuts them with a mark, and never throws", () => {
  const loop = { n: Number.NaN, big: 5n };
  loop.self = loop;
  const hostile = { toJSON: () => JSON.parse("no") };
  const { played } = runOnce((a, _b, world) => {
    world.log("loop", loop, { entity: a, severity: "warning" });
    world.log("long", { text: '"😀'.repeat(5000) });
    world.log(undefined, hostile, { severity: "loud" });
    for (let count = 0; count < 2000; count++) world.log("flood");
  });
  const [first, long, odd] = played.log;
  expect(first).toMatchObject({
    entity: 1,
    severity: "warning",
    source: "act",
    facts: '{"n":"NaN","big":"5","self":"[circular]"}',
  });
  expect(long.facts.length).toBeLessThanOrEqual(2048);
  expect(JSON.parse(long.facts)).toEqual({ truncated: true, text: expect.stringMatching(/…$/) });
  expect(odd).toMatchObject({ kind: "log", severity: "info" });
  expect([played.log.length, played.log.at(-1).kind, played.ended]).toEqual([1001, "log-cut", null]);
});

test("phases that are never ended last until the next, and a later keyframe knows which it is in", async () => {
  const game = gameOf({
    keyframeSeconds: 7,
    systems: { rounds: (world) => void ([30, 60].includes(world.tick) && world.beginPhase("round")) },
  });
  const { stream, segments } = await recordSession(plainSandbox(game), { ticks: 90 });
  const second = { type: "round", index: 2, fromTick: 60, toTick: 90, finished: false };
  expect(await phasesOf(stream)).toEqual([
    { type: "round", index: 1, fromTick: 30, toTick: 60, finished: false },
    second,
  ]);
  expect(await phasesOf(streamOf("game", segments.slice(-1)))).toEqual([second]);
});

test("a trace lists each stage's changes", () => {
  const simulation = load({
    onJoin: (world, player) => void world.spawn("thing", { data: [] }, { owner: player }),
    systems: {
      idle: (world) => void Object.assign(world.get(1), { x: 0 }),
      act(world) {
        world.get(1).pos.y = 2;
        world.get(1).data.push("a");
      },
    },
  }).create(1);
  const { stages } = simulation.trace([join(1, "a")]);
  expect(stages.map(({ system, changes }) => [system, changes.length])).toEqual([
    ["onJoin", 9],
    ["idle", 0],
    ["act", 2],
  ]);
  expect(stages[2].changes).toMatchObject([
    { id: 1, field: "pos", before: { x: 0, y: 0 }, after: { x: 0, y: 2 } },
    { id: 1, field: "data", before: [], after: ["a"] },
  ]);
});

describe("frames", () => {
  const game = loadPlain({
    name: "cards",
    tickRate: 10,
    entities: {
      card: {
        x: field.int(),
        face: field.int(0, { visible: "owner" }),
        next: field.int(0, { visible: "none" }),
      },
    },
    inputs: { hide: {}, give: {}, swap: {} },
    onJoin: (world, player) => void world.spawn("card", { face: 7, next: 8 }, { owner: player }),
    onLeave: (world) => world.despawn(world.get(2)),
    onInput(world, _player, { type }) {
      const card = world.get(1);
      if (type === "hide") card.x = -1;
      if (type === "give") card.owner = "b";
      if (type === "swap") world.despawn(card);
      if (type === "swap") world.spawn("card", { face: 7, next: 8 }, { owner: "a" });
    },
    visible: (_world, player, card) => card.x >= 0 || card.owner === player,
  });
  const after = (...cues) => {
    const simulation = game.create(1);
    const frames = () =>
      simulation.visibleTo([{ player: "a" }, { player: "b" }, { player: null }]).map(parseExact);
    simulation.play({ toTick: 1, cues: [join(1, "a"), join(1, "b")] });
    const first = frames();
    simulation.play({ toTick: 2, cues });
    return { first, second: frames() };
  };
  const card = { id: 1, def: "card", owner: "a", x: 0 };

  test("hold only what each viewer may see, and then only what changed", () => {
    const { first, second } = after();
    expect(first.map(({ set }) => set[1])).toEqual([
      { ...card, face: 7 },
      card,
      { ...card, face: 7, next: 8 },
    ]);
    expect(second).toEqual(Array(3).fill({ type: "state", tick: 2 }));
  });

  test("drop an entity that goes out of sight, or is despawned", () => {
    const [a, b] = after(input(2, "a", { type: "hide" })).second;
    expect([a.set, b.gone, b.set]).toEqual([[{ id: 1, x: -1 }], [1], undefined]);
    expect(after(leave(2, "b")).second[0]).toMatchObject({ gone: [2], players: [{ id: "a" }] });
  });

  test("move an owner's fields to the new owner", () => {
    const [a, b] = after(input(2, "a", { type: "give" })).second;
    expect([a.set, b.set]).toEqual([[{ ...card, owner: "b" }], [{ ...card, owner: "b", face: 7 }]]);
  });

  test("show two lifetimes when an equal entity replaces another in one tick", () => {
    expect(after(input(2, "a", { type: "swap" })).second[1]).toMatchObject({
      gone: [1],
      set: [{ ...card, id: 3 }],
    });
  });
});

test("play that nobody watches still meets a fault in visible, and a retry meets it again", () => {
  const parts = {
    setup: (world) => void world.spawn("thing"),
    visible: (world, _player, entity) => world.tick < 15 || Boolean(entity.hp++),
  };
  const turn = { toTick: 99, cues: [join(1, "a")], tryVisible: true };
  const { cues, failures } = load(parts).create(1).play(turn);
  expect(failures).toMatchObject([{ tick: 22, system: "visible", fatal: true }]);
  const retry = (changes) =>
    load({ ...parts, ...changes })
      .create(1)
      .run({ toTick: 22, cues, retryFaults: { seed: 1 } }).failures;
  expect(retry({})).toEqual(failures);
  expect(retry({ visible: () => true })).toEqual([]);
});

test("a change in place that makes a json field too long does not stay", () => {
  const simulation = load({
    globals: { chat: field.json([], { maxLength: 10 }) },
    inputs: { say: { text: field.string() } },
    onInput: (world, _player, { text }) => void world.globals.chat.push(text),
  }).create(1);
  const cues = [
    join(1, "a"),
    ...["a", "far too long", "b"].map((text) => input(1, "a", { type: "say", text })),
  ];
  expect(simulation.play({ toTick: 1, cues }).failures).toMatchObject([{ system: "onInput", fatal: false }]);
  expect(simulation.snapshot().globals).toEqual({ chat: ["a", "b"] });
});

test("console.log shows an entity's values", () => {
  const { world } = load({
    setup: (world) => void world.spawn("thing", { pos: { x: 1, y: 2 }, data: [3] }),
  }).create(1);
  const fields = { x: 0, hp: 0, on: false, name: "", big: 0n, pos: { x: 1, y: 2 }, data: [3] };
  expect(inspect(world.get(1))).toBe(inspect({ id: 1, def: "thing", owner: null, ...fields }));
});
