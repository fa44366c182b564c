import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { parseExact, stringifyExact } from "../../../room/exact-json.ts";
import { parseSegment } from "../../../room/recording/segment.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { Playback } from "../../../room/replay/playback.ts";
import { input, join, plainSandbox, recordSession } from "../../support/engine.ts";

const walker = (speed, extra = {}) =>
  defineGame({
    name: "walker",
    tickRate: 10,
    keyframeSeconds: 10,
    entities: { walker: { x: field.number() } },
    setup: (world) => void world.spawn("walker"),
    systems: {
      walk(world) {
        for (const each of world.all("walker")) each.x += speed(world.tick);
      },
      ...extra,
    },
  });

const steady = plainSandbox(walker(() => 1));
const { segments, stream } = await recordSession(steady, { ticks: 300 });

/** x by tick, from the batches. */
async function positions(playback, range = {}) {
  const found = [];
  for await (const { batch } of playback.play(range, { maxRows: 37, maxBytes: 1e6 })) {
    for (const { tick, columns } of batch?.kinds ?? [])
      found.push(...Array.from(tick, (at, row) => [at, columns.x[row]]));
  }
  return found;
}

const ticks = (from, to, x = (tick) => tick) =>
  Array.from({ length: to - from + 1 }, (_, n) => [from + n, x(from + n)]);

describe("playback", () => {
  test.each([
    ["quick game is played up to each keyframe in one call", 0, [50, 100, 200, 300]],
    ["slow game is played a segment at a time", 1000, [50, 100, 150, 200, 250, 300]],
  ])("a %s", async (_name, msPerCall, stops) => {
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += msPerCall));
    onTestFinished(() => clock.mockRestore());
    const playback = new Playback(stream, steady);
    const outcomes = [];
    for await (const { outcome } of playback.play()) outcomes.push(outcome);
    expect(outcomes.map(({ tick }) => tick)).toEqual([0, ...stops]);
    expect(outcomes.flatMap(({ checksums }) => checksums)).toEqual(
      segments.flatMap((each) => each.checksums),
    );
    expect(playback.fidelity.divergences).toEqual([]);
  });

  test("gives each tick's row once, whatever the batch size", async () => {
    const playback = new Playback(stream, steady);
    expect(await positions(playback)).toEqual(ticks(0, 300));
    expect(playback.fidelity).toEqual({
      gaps: [],
      complete: true,
      divergences: [],
      reanchors: [],
      unreached: [],
      unsupported: 0,
    });
    expect(await positions(playback, { fromTick: 100, toTick: 100 })).toEqual([[100, 100]]);
    expect(await positions(playback, { fromTick: 133, toTick: 250 })).toEqual(ticks(133, 250));
  });

  test("seeks either way", async () => {
    const playback = new Playback(stream, steady);
    for (const tick of [120, 120, 50, 300, 0, 200, 201]) {
      await playback.seek(tick);
      expect((await playback.simulation.snapshot()).entities[0].x).toBe(tick);
    }
    await expect(playback.seek(301)).rejects.toThrow(
      "tick 301 is outside session test, which has ticks 0 to 300",
    );
  });

  test.each([
    ["missing", streamOf("walker", segments.toSpliced(2, 1))],
    ["damaged", { ...stream, segment: async (seq) => (seq === 2 ? undefined : segments[seq]) }],
  ])("a %s segment costs only the ticks up to the next keyframe", async (_, broken) => {
    const playback = new Playback(broken, steady);
    expect(await positions(playback)).toEqual([...ticks(0, 100), ...ticks(200, 300)]);
    expect(playback.fidelity).toMatchObject({
      gaps: [{ fromTick: 101, toTick: 199 }],
      complete: false,
      divergences: [],
    });
    await expect(new Playback(broken, steady).seek(170)).rejects.toThrow("ticks 101 to 199 are missing");
  });

  test("without its first segment a session plays from the next keyframe, or is not watchable yet", async () => {
    const playback = new Playback(streamOf("walker", segments.slice(1)), steady);
    expect(await positions(playback)).toEqual(ticks(100, 300));
    expect(playback.fidelity.gaps).toEqual([{ fromTick: 0, toTick: 99 }]);
    await expect(new Playback(streamOf("walker", [segments[1]]), steady).seek(60)).rejects.toMatchObject({
      code: "not-watchable",
    });
  });

  test("a segment that overlaps the one before is not played twice, and leaves the session incomplete", async () => {
    const doubled = [...segments.slice(0, 2), ...segments.slice(1)];
    const renumbered = doubled.map((segment, seq) => ({ ...segment, header: { ...segment.header, seq } }));
    const playback = new Playback(streamOf("walker", renumbered), steady);
    expect(await positions(playback)).toEqual(ticks(0, 300));
    expect(playback.fidelity.complete).toBe(false);
  });

  test("a drift lasts until the next keyframe, whose own row is the recorded one", async () => {
    const changed = plainSandbox(walker((tick) => (tick === 137 ? 2 : 1)));
    const playback = new Playback(stream, changed);
    expect(await positions(playback)).toEqual(
      ticks(0, 300, (tick) => (tick >= 137 && tick < 200 ? tick + 1 : tick)),
    );
    expect(playback.fidelity).toMatchObject({
      divergences: [{ tick: 140, lastGoodTick: 130 }],
      reanchors: [{ tick: 200 }],
    });
    const straight = new Playback(stream, changed, { straight: true });
    expect((await positions(straight)).at(-1)).toEqual([300, 301]);
  });

  test("code that ends the game early resumes at the next keyframe, and says what it did not reach", async () => {
    const quitter = plainSandbox(
      walker(() => 1, { quit: (world) => void (world.tick === 120 && world.end()) }),
    );
    const playback = new Playback(stream, quitter);
    expect(await positions(playback)).toEqual([...ticks(0, 120), ...ticks(200, 300)]);
    expect(playback.fidelity.unreached).toEqual([{ fromTick: 121, toTick: 200 }]);
    expect(await positions(new Playback(stream, quitter), { fromTick: 160 })).toEqual(ticks(200, 300));
  });
});

const doubles = fc.oneof(fc.double(), fc.constantFrom(-0, Number.NaN, Infinity, -Infinity));
const texts = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("$NaN", "$$", "NaN"));
const VALUES = {
  number: doubles,
  int: fc.integer(),
  bigint: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  boolean: fc.boolean(),
  string: texts,
  vec2: fc.record({ x: doubles, y: doubles }, { noNullPrototype: true }),
  vec3: fc.record({ x: doubles, y: doubles, z: doubles }, { noNullPrototype: true }),
  json: fc.array(fc.oneof(fc.integer(), fc.constant(null), texts), { maxLength: 3 }),
};
const TYPES = Object.keys(VALUES);
const fieldsOf = (types) => Object.fromEntries(types.map((type) => [`a_${type}`, field[type]()]));

/** Inputs spawn, despawn or overwrite an entity; a system shuffles numbers by the world's generator. */
function randomGame(kinds) {
  const pick = (world, def) => world.all(def)[Math.floor(world.random() * world.all(def).length)];
  return defineGame({
    name: "random",
    tickRate: 4,
    keyframeSeconds: 2,
    entities: Object.fromEntries(kinds.map((types, index) => [`kind${index}`, fieldsOf(types)])),
    inputs: { act: { verb: field.int(), kind: field.int(), ...fieldsOf(TYPES) } },
    onInput(world, player, sent) {
      const index = sent.kind % kinds.length;
      const values = Object.fromEntries(kinds[index].map((type) => [`a_${type}`, sent[`a_${type}`]]));
      const target = pick(world, `kind${index}`);
      if (sent.verb === 0 && target) world.despawn(target);
      else if (sent.verb === 1 && target) Object.assign(target, values);
      else world.spawn(`kind${index}`, values, { owner: sent.verb === 2 ? player : null });
    },
    systems: {
      stir(world) {
        const target = pick(world, "kind0");
        if (target && "a_number" in target) target.a_number = Math.atan2(target.a_number, -world.random());
        if (target && "a_vec2" in target) target.a_vec2.y += 1;
        if (target && "a_json" in target) target.a_json.push(world.tick);
      },
    },
  });
}

function entitiesOf({ def, rows, tick, id, owner, columns }, types) {
  const cell = (name, row) => columns[name].texts?.[columns[name].codes[row]] ?? columns[name][row];
  const read = (type, row) => {
    if (type.startsWith("vec")) {
      return Object.fromEntries(
        [..."xyz".slice(0, Number(type[3]))].map((axis) => [axis, cell(`a_${type}_${axis}`, row)]),
      );
    }
    const value = cell(`a_${type}`, row);
    return type === "json" ? JSON.parse(value) : type === "boolean" ? value === 1 : value;
  };
  return Array.from({ length: rows }, (_, row) => ({
    tick: tick[row],
    entity: {
      id: id[row],
      def,
      owner: owner.texts[owner.codes[row]],
      ...Object.fromEntries(types.map((type) => [`a_${type}`, read(type, row)])),
    },
  }));
}

test("for random schemas, spawns and inputs, a run from any keyframe equals the straight run, and the columns equal both", async () => {
  const act = fc.record({
    tick: fc.integer({ min: 1, max: 30 }),
    verb: fc.nat(3),
    kind: fc.nat(3),
    ...Object.fromEntries(TYPES.map((type) => [`a_${type}`, VALUES[type]])),
  });
  const schemas = fc.array(fc.shuffledSubarray(TYPES), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(
      schemas,
      fc.array(act, { maxLength: 40, size: "max" }),
      fc.nat(),
      async (kinds, acts, seed) => {
        const sandbox = plainSandbox(randomGame(kinds));
        const sent = acts
          .toSorted((a, b) => a.tick - b.tick)
          .map(({ tick, ...rest }) => input(tick, "a", { type: "act", ...rest }));
        const live = await recordSession(sandbox, {
          ticks: 30,
          cues: [join(1, "a"), ...sent],
          seed,
          keepStates: true,
        });
        const stored = live.segments.map((segment) =>
          parseSegment(JSON.parse(JSON.stringify(JSON.parse(stringifyExact(segment))))),
        );
        expect(stored.flatMap(({ failures }) => failures)).toEqual([]);
        expect(parseExact(stringifyExact(live.states))).toEqual(live.states);

        for (let first = 0; first < stored.length; first++) {
          const playback = new Playback(streamOf("random", stored.slice(first)), sandbox, { straight: true });
          await playback.seek(30);
          expect(await playback.simulation.snapshot()).toEqual(live.states[30]);
          expect(playback.fidelity.divergences).toEqual([]);
        }

        const table = live.states.map(() => []);
        for await (const { batch } of new Playback(streamOf("random", stored), sandbox).play(
          {},
          { maxRows: 50, maxBytes: 1e6 },
        )) {
          for (const kind of batch?.kinds ?? []) {
            for (const { tick, entity } of entitiesOf(kind, kinds[Number(kind.def.slice(4))]))
              table[tick].push(entity);
          }
        }
        expect(table.map((rows) => rows.sort((a, b) => a.id - b.id))).toEqual(
          live.states.map(({ entities }) => entities),
        );
      },
    ),
    { seed: 20261225, numRuns: 60 },
  );
});
