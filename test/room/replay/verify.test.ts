import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { field } from "../../../room/engine/index.ts";
import { recordHeadless } from "../../../room/recording/headless.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { verify } from "../../../room/replay/verify.ts";
import { input, plainSandbox } from "../../support/engine.ts";
import { at, recorded, walkers, withUnreadable } from "./games.ts";

const withModuleCounter = () => {
  let count = 0;
  return walkers({ systems: { count: (world) => Object.assign(world.globals, { round: ++count }) } });
};

test("passes a session that replays exactly", async () => {
  const session = await recorded(walkers(), { cues: [input(20, "a", { type: "hit" })] });
  expect(await verify(session)).toMatchObject({ ok: true, cause: null, first: null });
});

test("passes a session that ends in a fault, even in setup", async () => {
  const fail = () => {
    throw new Error("no");
  };
  expect(await verify(await recorded(walkers({ systems: { fail: at(77, fail) } })))).toMatchObject({
    ok: true,
  });
  expect(await verify(await recorded(walkers({ setup: fail })))).toMatchObject({ ok: true });
});

describe("damaged", () => {
  test.each([
    ["a missing segment", (s) => streamOf("w", s.segments.toSpliced(2, 1)), 101, "Ticks 101 to 199 are lost"],
    ["a missing first segment", (s) => streamOf("w", s.segments.slice(1)), 0, "Ticks 0 to 99 are lost"],
    ["an unreadable segment", (s) => withUnreadable(s.stream, 5), 251, "Everything from tick 251"],
    ["a missing end", (s) => streamOf("w", s.segments.slice(0, 3)), 151, "without its final segment"],
  ])("names %s", async (_, damage, tick, words) => {
    const session = await recorded(walkers());
    const verdict = await verify({ ...session, stream: damage(session) });
    expect(verdict).toMatchObject({ ok: false, cause: "damaged", first: { tick } });
    expect(verdict.message).toContain(words);
  });

  test("does not miss the end of a live session", async () => {
    const { segments, sandbox } = await recorded(walkers());
    expect(await verify({ stream: streamOf("w", segments.slice(0, 3)), sandbox, live: true })).toMatchObject({
      ok: true,
    });
  });

  test("comes before every other cause", async () => {
    const session = await recorded(withModuleCounter);
    expect((await verify({ ...session, stream: withUnreadable(session.stream, 5) })).cause).toBe("damaged");
  });
});

describe("nondeterministic", () => {
  test("names the field, even one that is wrong for a single tick between checksums", async () => {
    const systems = {
      jitter: at(137, (walker) => (walker.pos.y = Math.random())),
      settle: at(138, (walker) => (walker.pos.y = 0)),
    };
    expect(await verify(await recorded(walkers({ systems })))).toMatchObject({
      cause: "nondeterministic",
      first: { tick: 137, lastGoodTick: 136, def: "walker", id: 2, field: "pos", system: "jitter" },
    });
  });

  test("names setup", async () => {
    const setup = (world) => void world.spawn("coin", { x: Math.random() });
    expect((await verify(await recorded(walkers({ setup })))).first).toMatchObject({
      tick: 0,
      lastGoodTick: null,
      def: "coin",
      field: "x",
      system: "setup",
    });
  });

  test("names the system when the difference comes at another tick on each run", async () => {
    let runs = 0;
    const game = () => walkers({ systems: { strike: at(100 + 3 * runs++, (walker) => (walker.hp = 1)) } });
    expect(await verify(await recorded(game))).toMatchObject({
      cause: "nondeterministic",
      first: { field: "hp", system: "strike" },
    });
  });

  test("gives only the ticks when fresh runs agree, but not with the recording", async () => {
    let outside = 1;
    const session = await recorded(
      walkers({ systems: { read: at(137, (walker) => (walker.hp = outside)) } }),
    );
    outside = 2;
    expect(await verify(session)).toMatchObject({
      cause: "nondeterministic",
      first: { tick: 140, lastGoodTick: 130, def: null, id: null, field: null, system: null, expected: null },
    });
  });
});

describe("incomplete-state", () => {
  test("finds a counter in module scope", async () => {
    const verdict = await verify(await recorded(withModuleCounter));
    expect(verdict).toMatchObject({
      cause: "incomplete-state",
      first: { tick: 101, def: "globals", id: 0, field: "round", system: "count", expected: 101, actual: 1 },
    });
    expect(verdict.message).toContain("module scope");
  });

  test("finds it in a session too short for a second keyframe", async () => {
    expect((await verify(await recorded(withModuleCounter, { ticks: 40 }))).cause).toBe("incomplete-state");
  });

  test("finds it in a session that continues another, whose start no replay can match", async () => {
    const sandbox = plainSandbox(withModuleCounter);
    const simulation = await sandbox.create(1);
    await simulation.play({ toTick: 70, cues: [] });
    const segments = [];
    const options = { session: "next", startedAt: 0, build: sandbox.info };
    for await (const segment of recordHeadless(simulation, options, { toTick: 300, cues: [] }))
      segments.push(segment);
    expect((await verify({ stream: streamOf("w", segments), sandbox })).cause).toBe("incomplete-state");
  });

  test("finds a resource whose save forgets what matters only later", async () => {
    const resources = {
      fuse: { create: () => ({ lit: false }), save: () => "", load: () => ({ lit: false }) },
    };
    const systems = {
      light: at(10, (_, world) => (world.resources.fuse.lit = true)),
      blow: at(283, (walker, world) => (walker.hp = world.resources.fuse.lit ? 0 : 10)),
    };
    const verdict = await verify(await recorded(walkers({ resources, systems })));
    expect(verdict).toMatchObject({
      cause: "incomplete-state",
      first: { tick: 283, field: "hp", system: "blow", expected: 0, actual: 10 },
    });
    expect(verdict.message).toContain("save and load of fuse");
  });

  test("finds a drift that one early keyframe causes, and that no field shows until many keyframes later", async () => {
    // The speed is not saved, and is other than zero only around the keyframe of tick 20.
    const cart = {
      create: () => ({ x: 0, speed: 0 }),
      save: ({ x }) => String(x),
      load: (x) => ({ x: Number(x), speed: 0 }),
    };
    const systems = {
      push: at(15, (_, world) => (world.resources.cart.speed = 1)),
      brake: at(25, (_, world) => (world.resources.cart.speed = 0)),
      roll: ({ resources }) => Object.assign(resources.cart, { x: resources.cart.x + resources.cart.speed }),
      read: at(283, (walker, world) => (walker.hp = world.resources.cart.x)),
    };
    const verdict = await verify(
      await recorded(walkers({ keyframeSeconds: 1, resources: { cart }, systems })),
    );
    expect(verdict).toMatchObject({
      cause: "incomplete-state",
      first: { tick: 283, field: "hp", system: "read", expected: 10, actual: 6 },
    });
  });

  test("gives a verdict, not an error, when load cannot read what save gave", async () => {
    const pot = {
      create: () => ({ text: "1" }),
      save: ({ text }) => text,
      load: (text) => ({ text: String(JSON.parse(text)) }),
    };
    const systems = { spoil: at(150, (_, world) => (world.resources.pot.text = "{")) };
    expect(await verify(await recorded(walkers({ resources: { pot }, systems })))).toMatchObject({
      cause: "incomplete-state",
      first: { tick: 200 },
      message: expect.stringContaining("resource pot could not be loaded at tick 200"),
    });
  });
});

describe("code-changed", () => {
  const against = async (changes, options) =>
    verify({ ...(await recorded(walkers(), options)), other: plainSandbox(walkers(changes), "other") });

  test("finds the very tick of any one-field change, however brief", async () => {
    const session = await recorded(walkers());
    const values = { hp: 3, pos: { x: -0, y: 0 }, bag: [1], big: 2n ** 60n };
    const property = fc.asyncProperty(
      fc.integer({ min: 1, max: 300 }),
      fc.constantFrom(...Object.keys(values)),
      async (tick, name) => {
        const systems = {
          nudge: at(tick, (walker) => (walker[name] = values[name])),
          undo: at(tick + 1, (walker) =>
            Object.assign(walker, { hp: 10, pos: { x: 0, y: 0 }, bag: [], big: 0n }),
          ),
        };
        const { cause, first } = await verify({ ...session, other: plainSandbox(walkers({ systems })) });
        expect(cause).toBe("code-changed");
        expect(first).toMatchObject({ tick, id: 2, field: name, system: "nudge" });
        expect(first.actual).toEqual(name === "pos" ? [-0, 0] : values[name]);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 20 });
  });

  test("blames the write that came first, not the field that is listed first", async () => {
    const systems = {
      hurt: at(9, (walker) => (walker.hp = 1)),
      follow: at(9, (_, world) => (world.globals.round = 2)),
    };
    expect((await against({ systems })).first).toMatchObject({ field: "hp", system: "hurt" });
  });

  test("blames the hook whose input is no longer taken", async () => {
    const verdict = await against({ inputs: { wave: {} } }, { cues: [input(33, "a", { type: "hit" })] });
    expect(verdict.first).toMatchObject({
      tick: 33,
      field: "hp",
      system: "onInput",
      expected: 9,
      actual: 10,
    });
  });

  test("names an entity that only one run has", async () => {
    const verdict = await against({ systems: { drop: at(44, (_, world) => world.spawn("coin")) } });
    expect(verdict.first).toMatchObject({ tick: 44, def: "coin", id: 3, field: null, system: "drop" });
    expect(verdict.message).toContain("coin 3 exists only on this code");
  });

  test("tells of a new fault, and not only of the field that it left unwritten", async () => {
    const move = (world) => {
      if (world.tick === 60) throw new Error("tripped");
      walkers().systems.move(world);
    };
    const { first, message } = await against({ systems: { move } });
    expect(first).toMatchObject({ tick: 60, field: "x", system: "move", expected: 60, actual: 59 });
    expect(message).toContain("On this code, move has a fault at tick 60: tripped");
  });

  test("notices code that ends the game early", async () => {
    const verdict = await against({ systems: { stop: at(60, (_, world) => world.end()) } });
    expect(verdict).toMatchObject({
      cause: "code-changed",
      first: { tick: 60, field: "ended", system: "stop" },
    });
  });

  test("follows a stray random number to the field that it reaches", async () => {
    const roll = at(280, (walker, world) => (walker.x = world.random()));
    const session = await recorded(walkers({ systems: { roll } }));
    const other = plainSandbox(walkers({ systems: { stray: at(5, (_, world) => world.random()), roll } }));
    expect((await verify({ ...session, other })).first).toMatchObject({
      tick: 280,
      lastGoodTick: 4,
      field: "x",
      system: "roll",
    });
  });

  test("passes code that gives every field its recorded value", async () => {
    expect((await against({ invariants: { never: () => "broken" } })).ok).toBe(true);
    expect((await against({ systems: { stray: at(5, (_, world) => world.random()) } })).ok).toBe(true);
  });

  test("passes fields that are only declared in another order, but not a brief change among them", async () => {
    const entities = { coin, walker: Object.fromEntries(Object.entries(walker).reverse()) };
    expect((await against({ entities })).ok).toBe(true);
    const systems = { fill: at(222, (w) => w.bag.push(1)), empty: at(223, (w) => w.bag.pop()) };
    expect((await against({ entities, systems })).first).toMatchObject({
      tick: 222,
      field: "bag",
      system: "fill",
    });
  });

  const { walker, coin } = walkers().entities;
  const { hp, ...hpless } = walker;

  test("passes an added field and an added kind, and names them", async () => {
    const verdict = await against({ entities: { walker: { hat: field.vec2(), ...walker }, coin, gem: {} } });
    expect(verdict).toMatchObject({ ok: true, first: null });
    expect(verdict.message).toContain("Left out of the comparison: walker.hat (added), gem (added).");
  });

  test("finds a change of one tick in a shared field, at any tick, although the schema has changed", async () => {
    const entities = { walker: { ...walker, hat: field.string() }, coin: {} };
    const setup = (world) => void world.spawn("coin");
    for (const tick of [1, 50, 51, 299, 300]) {
      const systems = { lift: at(tick, (w) => (w.pos.y = 2)), drop: at(tick + 1, (w) => (w.pos.y = 0)) };
      expect(await against({ entities, setup, systems })).toMatchObject({
        cause: "code-changed",
        first: { tick, lastGoodTick: tick - 1, field: "pos", system: "lift", actual: [0, 2] },
        warnings: [
          'Left out of the comparison: walker.hat (added), coin.x (removed). A renamed field is compared if it says { was: "oldName" }.',
        ],
      });
    }
  });

  test("notices code that only saves other data for a player", async () => {
    const paying = (coins) =>
      walkers({
        saved: { coins: field.int() },
        systems: { pay: at(70, (_, world) => world.save("a", { add: { coins } })) },
      });
    const verdict = await verify({ ...(await recorded(paying(1))), other: plainSandbox(paying(2)) });
    expect(verdict).toMatchObject({
      cause: "code-changed",
      first: { tick: 70, field: "saved", system: "pay" },
    });
  });

  test("compares a renamed field with what it was", async () => {
    const entities = { walker: { ...hpless, health: field.int(10, { was: "hp" }) }, coin };
    expect(await against({ entities })).toEqual(expect.not.objectContaining({ warnings: expect.anything() }));
    const systems = { hurt: at(77, (w) => (w.health = 3)) };
    expect((await against({ entities, systems })).first).toMatchObject({
      tick: 77,
      system: "hurt",
      expected: 10,
      actual: 3,
    });
  });

  test.each([
    [{ tickRate: 20 }, "tickRate changed from 10 to 20"],
    [{ entities: { walker: {}, coin: {} }, globals: {} }, "none of the recorded fields"],
  ])("refuses code with which nothing can be compared: %#", async (changes, message) => {
    await expect(against(changes)).rejects.toMatchObject({
      code: "schema-mismatch",
      message: expect.stringContaining(message),
    });
  });
});
