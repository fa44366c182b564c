import fc from "fast-check";
import { expect, test } from "vitest";
import { TickreelError } from "../../../room/errors.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { minimize } from "../../../room/replay/minimize.ts";
import { shrink } from "../../../room/replay/shrink.ts";
import { verify } from "../../../room/replay/verify.ts";
import { input, join, leave } from "../../support/engine.ts";
import { at, recorded, walkers } from "./games.ts";

const hit = (tick, damage, player = "a") => input(tick, player, { type: "hit", damage });
const waves = (player) =>
  Array.from({ length: 200 }, (_, index) => input(index + 3, player, { type: "wave" }));
const byTick = (cues) => cues.toSorted((a, b) => a.tick - b.tick);
const alive = (world) => world.all("walker").some(({ hp }) => hp <= 0) && "dead";

test("ends where no single cue can be dropped, whatever decides the failure", async () => {
  const weights = fc.array(fc.integer({ min: -5, max: 9 }), { minLength: 1, maxLength: 60 });
  const property = fc.asyncProperty(weights, async (damages) => {
    const cues = damages.map((damage, index) => hit(index + 1, damage));
    const residue = (some) => Math.abs(some.reduce((sum, cue) => sum + cue.input.damage, 0)) % 17;
    const fails = (some) => residue(some) === residue(cues);
    const fewest = await minimize(cues, async (some) => (fails(some) ? some : undefined));
    expect(fails(fewest)).toBe(true);
    for (const index of fewest.keys()) expect(fails(fewest.toSpliced(index, 1))).toBe(false);
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});

test("keeps only the player and the inputs that matter, in a session that verifies", async () => {
  const tune = { tick: 9, type: "tune", name: "speed", value: 2 };
  const cues = byTick([
    join(2, "b"),
    ...waves("a"),
    ...waves("b"),
    tune,
    hit(50, 6, "b"),
    hit(60, 9),
    hit(170, 4, "b"),
    leave(280, "a"),
  ]);
  const session = await recorded(walkers({ invariants: { alive } }), { cues });
  const shrunk = await shrink(session);
  expect(shrunk.cues).toEqual([join(2, "b"), hit(50, 6, "b"), hit(170, 4, "b")]);
  const stream = streamOf("walkers", shrunk.segments);
  expect(shrunk.segments.at(-1)).toMatchObject({
    header: { endTick: 170, final: true },
    failures: [{ tick: 170, kind: "invariant", system: "alive" }],
  });
  expect(await verify({ ...session, stream })).toMatchObject({ ok: true });
});

test("drops inputs that can go only together", async () => {
  const exact = (world) => world.tick === 99 && world.all("walker").some(({ hp }) => hp === 3) && "three";
  const cues = [hit(10, 100), hit(20, 7), hit(30, -100)];
  expect((await shrink(await recorded(walkers({ invariants: { exact } }), { cues }))).cues).toEqual([
    join(1, "a"),
    hit(20, 7),
  ]);
});

test("waits for a failure that comes later with fewer inputs", async () => {
  const systems = { starve: at(200, (walker) => walker && Object.assign(walker, { hp: walker.hp - 5 })) };
  const session = await recorded(walkers({ systems, invariants: { alive } }), {
    cues: [hit(10, 5), hit(20, 5)],
  });
  const { cues, failure } = await shrink(session);
  expect([cues.length, failure.tick]).toEqual([2, 200]);
});

test("does not slip to another failure", async () => {
  const unhurt = (world) => world.tick === 15 && world.all("walker").some(({ hp }) => hp === 10) && "unhurt";
  const session = await recorded(walkers({ invariants: { unhurt, alive } }), {
    cues: [hit(10, 1), hit(20, 50)],
  });
  const { cues, failure } = await shrink(session);
  expect([cues.length, failure.system]).toEqual([3, "alive"]);
});

test("shrinks a later failure when asked", async () => {
  const early = (world) => world.tick === 5 && "early";
  const session = await recorded(walkers({ invariants: { early, alive } }), {
    cues: [hit(10, 1), hit(20, 50)],
  });
  expect(await shrink(session)).toMatchObject({ failure: { system: "early" }, cues: [] });
  expect(await shrink({ ...session, fromTick: 6 })).toMatchObject({ cues: [join(1, "a"), hit(20, 50)] });
});

test("says why there is nothing to shrink", async () => {
  const refused = (words) => ({ code: "no-failure", message: expect.stringContaining(words) });
  await expect(shrink(await recorded(walkers()))).rejects.toMatchObject(
    refused("no fault or broken invariant"),
  );

  const bot = () => {
    throw new Error("confused");
  };
  await expect(shrink(await recorded(walkers({ bot }), { bots: ["a"] }))).rejects.toMatchObject(
    refused("does not run in a replay"),
  );

  let haunted = true;
  const session = await recorded(walkers({ invariants: { ghost: () => haunted && "boo" } }));
  haunted = false;
  await expect(shrink(session)).rejects.toMatchObject(refused("does not happen again"));
});

test("the result so far can be recorded at any improvement, and has the failure", async () => {
  const session = await recorded(walkers({ invariants: { alive } }), {
    cues: [...waves("a"), hit(250, 1), hit(260, 50)],
  });
  const seen = [];
  async function onBetter(record) {
    const { segments } = await record();
    seen.push([segments.flatMap(({ cues }) => cues).length, segments.at(-1).failures[0].tick]);
  }
  await shrink({ ...session, onBetter });
  expect(seen).toEqual([
    [203, 260],
    [3, 260],
    [2, 260],
  ]);
});

/** The session, with every `run` of its sandbox passing through `spy` first. */
function spiedOn({ sandbox, stream }, spy) {
  async function create(seed) {
    const simulation = await sandbox.create(seed);
    return { ...simulation, run: async (script) => simulation.run(spy(script) ?? script) };
  }
  return { stream, sandbox: { ...sandbox, create } };
}

test("a trial that gets stuck costs only that trial", async () => {
  const cues = [input(5, "a", { type: "wave" }), hit(10, 1), hit(20, 50)];
  const session = spiedOn(await recorded(walkers({ invariants: { alive } }), { cues }), (script) => {
    if (!script.cues.some(({ tick }) => tick === 5)) throw new TickreelError("game-stuck", "it loops");
  });
  expect((await shrink(session)).cues).toEqual([join(1, "a"), cues[0], cues[2]]);
});

test("a long session is played two minutes at a time", async () => {
  const stops = new Set();
  const cues = [hit(1200, 5), hit(1201, 5), hit(2500, -1), hit(2600, 50)];
  const late = (world) => world.tick === 2600 && world.all("walker").some(({ hp }) => hp <= -49) && "late";
  const session = await recorded(walkers({ invariants: { late } }), { cues, ticks: 2600 });
  const shrunk = await shrink(spiedOn(session, ({ toTick }) => void stops.add(toTick)));
  expect([...stops]).toEqual([1200, 2400, 2600]);
  expect(shrunk.cues).toEqual([join(1, "a"), cues[0], cues[1], cues[3]]);
});
