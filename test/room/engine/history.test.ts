import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { blendEntity } from "../../../room/engine/blend.ts";
import { defineGame, field } from "../../../room/engine/index.ts";
import { seededOrigin } from "../../../room/engine/origin.ts";
import { pack, parseExact } from "../../../room/exact-json.ts";
import { Mirror } from "../../../room/picture/mirror.ts";
import { parseSegment } from "../../../room/recording/segment.ts";
import { streamOf } from "../../../room/recording/stream.ts";
import { extract } from "../../../room/replay/extract.ts";
import { verify } from "../../../room/replay/verify.ts";
import { input, join, loadPlain, plainSandbox, recordSession, restoredCopy } from "../../support/engine.ts";

const soldier = {
  pos: field.vec2({ x: 0, y: 0 }, { smooth: true }),
  aim: field.number(0, { smooth: "angle" }),
  hp: field.int(5),
  cloaked: field.boolean(),
};

/** One soldier walks along x, a unit a tick. Each shot logs what its sender saw. */
const range = (systems = {}) =>
  defineGame({
    name: "range",
    tickRate: 20,
    keyframeSeconds: 1,
    entities: { soldier },
    inputs: { fire: {} },
    rewind: { soldier: ["pos", "aim"] },
    setup: (world) => void world.spawn("soldier"),
    onInput: (world, player) => world.log("saw", world.seenBy(player).all("soldier")),
    systems: {
      walk(world) {
        for (const walker of world.all("soldier")) walker.pos.x += 1;
      },
      ...systems,
    },
    visible: (_world, _player, { cloaked }) => !cloaked,
  });
const at = (tick, act) => (world) => void (world.tick === tick && act(world.get(1), world));
const fire = (tick, from?, to = from, blend = 0) => ({
  ...input(tick, "ann", { type: "fire" }),
  ...(from !== undefined && { seen: { from, to, blend } }),
});
const sightings = ({ log }) => log.filter(({ kind }) => kind === "saw").map(({ facts }) => JSON.parse(facts));
const play = (game, ...shots) =>
  loadPlain(game)
    .create(1)
    .play({ toTick: shots.at(-1).tick, cues: [join(1, "ann"), ...shots] });
const seenXs = (played) => sightings(played).map(([target]) => target?.pos.x);

describe("a claim", () => {
  test.each([
    ["within the last 500 ms is believed", [fire(30, 24, 26, 0.25)], [24.5]],
    ["that is older counts as 500 ms", [fire(30, 2)], [20]],
    ["of the future counts as the newest tick", [fire(30, 29, 99, 0.5)], [29]],
    ["never goes backwards", [fire(30, 27, 28, 0.5), fire(31, 23)], [27.5, 27.5]],
    ["that is missing counts as the newest tick", [fire(30)], [29]],
    ["that is nonsense counts as the newest tick", [fire(30, Number.NaN)], [29]],
  ])("%s", (_name, shots, expected) => {
    expect(seenXs(play(range(), ...shots))).toEqual(expected);
  });

  test("is recorded as it counted, and gains at most 500 ms whatever it says", () => {
    const claim = fc.tuple(fc.nat(60), fc.nat(60), fc.double({ min: 0, max: 1, noNaN: true }));
    const property = fc.property(fc.array(claim, { minLength: 1, maxLength: 20 }), (claims) => {
      const played = play(range(), ...claims.map((seen, index) => fire(20 + index, ...seen)));
      const xs = seenXs(played);
      expect(xs).toEqual(xs.toSorted((a, b) => a - b));
      expect(xs.filter((x, index) => x < 10 + index || x > 19 + index)).toEqual([]);
      const again = play(range(), ...played.cues.slice(1));
      expect([again.cues, seenXs(again)]).toEqual([played.cues, xs]);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("keeps its delay for the systems of later ticks", () => {
    const look = at(35, (_, world) => world.log("saw", [world.seenBy("ann").get(1)]));
    expect(seenXs(play(range({ look }), fire(30, 26), fire(36)))).toEqual([26, 31, 35]);
  });
});

test("a target that has since despawned is seen, from any keyframe, with its last values", () => {
  const kill = at(27, (target, world) => {
    target.hp = 0;
    world.despawn(target);
  });
  const game = loadPlain(range({ kill }));
  const simulation = game.create(1);
  simulation.play({ toTick: 29, cues: [join(1, "ann")] });
  for (const world of [restoredCopy(game, simulation), simulation]) {
    expect(sightings(world.run({ toTick: 31, cues: [fire(30, 26, 27, 0.5), fire(31, 27)] }))).toMatchObject([
      [{ id: 1, pos: { x: 26 }, hp: 0 }],
      [],
    ]);
  }
});

test("a target that was invisible to the shooter is not seen, though it is visible now", () => {
  const cloak = (world) => void Object.assign(world.get(1), { cloaked: world.tick >= 24 && world.tick < 27 });
  const shots = [fire(30, 23, 24, 0.5), fire(30, 25), fire(30, 27)];
  expect(seenXs(play(range({ cloak }), ...shots))).toEqual([23, undefined, 27]);
});

test("a teleport does not glide, and setting off again does", () => {
  const jump = at(25, (target) => Object.assign(target.pos, { x: 500 }));
  const rest = (world) =>
    void (world.tick >= 26 && world.tick < 29 && Object.assign(world.get(1).pos, { x: 500 }));
  expect(seenXs(play(range({ jump, rest }), fire(30, 24, 25, 0.5), fire(30, 28, 29, 0.5)))).toEqual([
    24, 500.5,
  ]);
});

test("an angle turns the short way round", () => {
  const turn = (world) => void Object.assign(world.get(1), { aim: world.tick < 25 ? 3 : -3 });
  const [[{ aim }]] = sightings(play(range({ turn }), fire(30, 24, 25, 0.5)));
  expect(aim).toBeCloseTo(Math.PI, 12);
});

test("the past cannot be written", () => {
  const cheat = at(5, (_, world) => Object.assign(world.seenBy("ann").get(1).pos, { x: 1 }));
  expect(play(range({ cheat }), fire(9)).failures).toMatchObject([{ tick: 5, system: "cheat" }]);
});

test("a shot one tick after a keyframe or the start of an extract gives the same hit, and verifies", async () => {
  const sandbox = plainSandbox(range({ jump: at(38, (target) => Object.assign(target.pos, { y: 99 })) }));
  const cues = [join(1, "ann"), ...[21, 41, 61].map((tick) => fire(tick, tick - 5, tick - 4, 0.3))];
  const { stream, segments } = await recordSession(sandbox, { ticks: 70, cues, seed: seededOrigin(1) });
  expect(await verify({ stream, sandbox })).toMatchObject({ ok: true });
  const restored = await sandbox.restore(segments[2].keyframe);
  expect(seenXs(await restored.run({ toTick: 41, cues }))).toEqual([36.3]);
  for (const fromTick of [38, 40]) {
    const cut = [];
    for await (const segment of (await extract(stream, sandbox, { fromTick, toTick: 50 })).segments)
      cut.push(parseSegment(pack(segment)));
    expect(await verify({ stream: streamOf("range", cut), sandbox })).toMatchObject({ ok: true });
    const resumed = await sandbox.restore(cut[0].keyframe);
    expect(seenXs(await resumed.run({ toTick: 41, cues }))).toEqual([36.3]);
  }
});

test("in 1,000 shots, the rewound positions equal those drawn from the shooter's frames, bit for bit", () => {
  const churn = (world) => {
    if (world.random() < 0.1) world.spawn("soldier");
    for (const target of world.all("soldier")) {
      target.pos.y += world.random() < 0.02 ? 300 * world.random() : world.random();
      target.aim = world.random() * 7;
      if (world.random() < 0.05) target.cloaked = !target.cloaked;
      if (world.random() < 0.02) world.despawn(target);
    }
  };
  let rewound = [];
  const onInput = (world) => {
    rewound = world.seenBy("ann").all("soldier");
  };
  const simulation = loadPlain({ ...range({ churn }), onInput }).create(seededOrigin(3));
  const mirror = new Mirror();
  const frames = [];
  const poses = (entities) => entities.map(({ id, pos, aim }) => ({ id, pos, aim }));
  let targets = 0;
  for (const [index, blend] of fc
    .sample(fc.nat(999), { seed: 1, numRuns: 1003 })
    .map((n) => n / 1000)
    .entries()) {
    const [from, to] = frames.slice(-3);
    const tick = mirror.tick + 1;
    const cues = index < 3 ? [join(1, "ann")] : [fire(tick, from.tick, to.tick, blend)];
    // The room skips every third frame or so.
    const played = simulation.play({
      toTick: tick + Number(index % 3 === 0),
      cues,
      viewers: [{ player: "ann" }],
    });
    const frame = parseExact(played.frames[0]);
    mirror.apply(frame);
    frames.push({ ...frame, entities: mirror.entities.filter(({ def }) => def === "soldier") });
    if (index < 3) continue;
    const drawn = from.entities.map((entity) => {
      const jumped = (to.teleports ?? []).filter(({ id }) => id === entity.id).map((jump) => jump.field);
      return blendEntity(
        soldier,
        entity,
        to.entities.find(({ id }) => id === entity.id),
        blend,
        jumped,
      );
    });
    expect(poses(rewound)).toEqual(poses(drawn));
    targets += drawn.length;
  }
  expect(targets).toBeGreaterThan(1000);
});
