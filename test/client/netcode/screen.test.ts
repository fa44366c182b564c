import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { loadInNode, loadPredictorInNode } from "../../../cli/sandbox/node.ts";
import { readTrack, TrackWriter } from "../../../room/picture/track.ts";
import { rebuildTake } from "../../../room/replay/takes.ts";
import { verify } from "../../../room/replay/verify.ts";
import { localSandbox } from "../../../room/sandbox/local.ts";
import { folderWith } from "../../support/game-folder.ts";
import { Link } from "../../support/link.ts";

const SOURCE = readFileSync("test/fixtures/games/drill/game.ts", "utf8");
const build = await buildGame("test/fixtures/games/drill");
const variant = (from, to) => buildGame(folderWith({ "game.ts": SOURCE.replace(from, to) }));

const TICK_MS = 1000 / 30;
const FRAME_MS = 1000 / 60;

const mine = (peer, world = peer.world) => world.owned("soldier", peer.room.me)[0];
const pairs = (list) => list.slice(1).map((item, at) => [list[at], item]);
const move = (peer, dx, dy = 0) => peer.room.send({ type: "move", dx, dy }, { held: true });

async function start(game = build) {
  const link = new Link(game);
  const ann = await link.join();
  await link.pass(1000);
  return { link, ann };
}

/** The pictures that a player draws in the next while. */
async function watch(link, peer, ms) {
  const from = peer.pictures.length;
  await link.pass(ms);
  return peer.pictures.slice(from);
}

/** Ends the session, which must verify, with every take whole and every hash matching. */
async function finish(link, { explain = false } = {}) {
  const ended = await link.end({ explain });
  expect(await verify(ended)).toMatchObject({ ok: true });
  expect(ended.takes.length).toBeGreaterThan(0);
  for (const { isCut, hashes } of ended.takes) {
    expect([isCut, hashes.length > 0]).toEqual([false, true]);
    expect(hashes.filter(({ matches }) => !matches)).toEqual([]);
  }
  return ended;
}

test("alone, a key shows within a tick and a frame, nothing is corrected, and every picture is rebuilt", async () => {
  const link = new Link(build);
  const ann = await link.join();
  await link.pass(20);
  for (let press = 0; press < 50; press++) {
    const [pressedMs, before] = [performance.now(), mine(ann).pos.x];
    move(ann, 3);
    const shown = (await watch(link, ann, 200)).find(({ world }) => mine(ann, world).pos.x !== before);
    expect(shown.ms - pressedMs).toBeLessThanOrEqual(TICK_MS / 0.95 + FRAME_MS + 1);
    move(ann, 0);
    await link.pass(200 + Math.floor(100 * link.random()));
  }
  const { takes } = await finish(link, { explain: true });
  const [{ pictures, corrections }] = takes;
  expect([corrections, pictures.flatMap(({ shifts }) => shifts)]).toEqual([[], []]);
  const drawn = ann.pictures.map(({ world }) => [...world.all("cart"), ...world.all("soldier")]);
  expect(pictures.map(({ picture }) => picture.entities.slice(1))).toEqual(drawn);
  const minutes = (ann.pictures.at(-1).ms - ann.pictures[0].ms) / 60_000;
  expect(gzipSync(JSON.stringify(link.rig.tracks)).length / minutes).toBeLessThan(6000);
});

test.each([
  ["with", async () => build],
  ["without", () => variant(/ {2}predict.*\n.*\n/, "")],
])(
  "%s predict, others move evenly under jitter and within 60 ms, angles wrap, and a teleport does not glide",
  async (_, made) => {
    const { link, ann } = await start(await made());
    const arrivals = new Map();
    ann.room.on("update", () => arrivals.set(ann.room.moment.tick % 150, performance.now()));
    const delays = [];
    ann.onDraw = (world) => {
      const { x } = world.all("cart")[0];
      if (arrivals.has(Math.floor(x)))
        delays.push(performance.now() - arrivals.get(Math.floor(x)) - (x % 1) * TICK_MS);
    };
    const carts = (await watch(link, ann, 10_000)).map(({ ms, world }) => ({ ms, ...world.all("cart")[0] }));
    const steps = pairs(carts).filter(([a, b]) => a.x < 149 && b.x > a.x - 1);
    const speeds = steps.map(([a, b]) => (b.x - a.x) / ((b.ms - a.ms) / TICK_MS));
    expect(speeds.filter((speed) => Math.abs(speed - 1) > 0.1).length / speeds.length).toBeLessThan(0.01);
    expect(delays.reduce((sum, ms) => sum + ms) / delays.length).toSatisfy((ms) => ms > TICK_MS && ms < 60);
    const jumps = pairs(carts).filter(([a, b]) => b.x < a.x);
    expect(jumps.map(([a, b]) => [a.x, Math.floor(b.x)])).toEqual([
      [149, 0],
      [149, 0],
    ]);
    for (const [a, b] of pairs(carts)) expect(Math.cos(b.wheel - a.wheel)).toBeGreaterThan(Math.cos(0.2));
    await finish(link);
  },
);

test.each([
  [1000, "with", async () => build],
  [200, "without", () => variant(/ {2}predict.*\n/, "")],
])("in %d shots %s predict, the rewound position is the drawn one, bit for bit", async (shots, _, made) => {
  const { link, ann } = await start(await made());
  const [bob, cy] = [await link.join(), await link.join()];
  await link.pass(1000);
  const drawn = [];
  const wander = () => 10 * link.random() - 5;
  // The targets' own pictures would triple the cost.
  bob.isHidden = cy.isHidden = true;
  ann.onDraw = (world) => {
    if (drawn.length === shots) return;
    for (const target of [bob, cy]) if (link.random() < 0.1) move(target, wander(), wander());
    if (link.random() < 0.02) cy.room.send({ type: "shove", by: 100 });
    const others = world.all("soldier").filter(({ owner }) => owner !== ann.room.me);
    ann.room.send({ type: "scan", shot: drawn.length });
    drawn.push(others.map(({ id, pos, turn }) => [id, pos.x, pos.y, turn]));
  };
  await link.pass(shots * FRAME_MS + 800);
  await finish(link);
  expect(new Set(drawn.map(String)).size).toBeGreaterThan(0.9 * shots);
  expect(link.rig.entries("scan").map(({ seen }) => seen)).toEqual(drawn);
});

test("a bullet shows at once and keeps one key, by which an input or a field can name it; a refused one goes at the ack", async () => {
  const { link, ann } = await start();
  ann.room.send({ type: "fire" });
  const flight = await watch(link, ann, 500);
  const [{ id }] = ann.world.all("bullet");
  ann.room.send({ type: "mark", target: id });
  flight.push(...(await watch(link, ann, 400)));
  const bullets = flight.slice(3).map(({ world }) => world.all("bullet"));
  expect(new Set(bullets.map((all) => String(all.map((bullet) => bullet.id))))).toEqual(new Set([`${id}`]));
  for (const [[a], [b]] of pairs(bullets).slice(2)) expect(b.x - a.x).toBeCloseTo(0.5, 0.8);
  const held = flight.slice(3).map(({ world }) => world.get(mine(ann, world).lastShot)?.id);
  expect([new Set(held), mine(ann).marked]).toEqual([new Set([id]), 1]);
  expect(ann.world.get(ann.sent.findLast(({ input }) => input).input.target).id).toBe(id);

  await link.pass(500);
  let refusedMs: number;
  ann.room.on("refusal", () => (refusedMs = performance.now()));
  ann.room.send({ type: "misfire" });
  const shown = (await watch(link, ann, 600)).filter(({ world }) => world.all("bullet").length > 0);
  expect(Math.abs(shown.at(-1).ms - refusedMs)).toBeLessThan(2 * FRAME_MS + 2 * link.jitterMs);
  const { takes } = await finish(link, { explain: true });
  expect(takes[0].corrections).toMatchObject([
    { def: "bullet", field: null, predicted: true, actual: false },
  ]);
  const whizzes = takes[0].pictures.flatMap(({ picture }) => picture.events);
  expect(whizzes).toMatchObject([{ kind: "whizz", entity: id }]);
});

test("each event fires once, one's own at once and another's when it arrives", async () => {
  const { link, ann } = await start();
  const bob = await link.join();
  for (let count = 0; count < 30; count++) {
    for (const peer of [ann, bob]) peer.room.send({ type: "honk" });
    await link.pass(5 + Math.floor(100 * link.random()));
  }
  await link.pass(600);
  for (const { player, pictures } of (await finish(link)).takes) {
    const own = ann.world.owned("soldier", player)[0].id;
    const honks = pictures.flatMap(({ picture }) => picture.events.map((event) => ({ ...event, picture })));
    const early = honks.filter(({ tick, picture }) => tick > picture.frameTick);
    expect([honks.length, early.map(({ entity }) => entity)]).toEqual([60, Array(30).fill(own)]);
  }
});

test("a correction is an offset that is exactly gone after 150 ms, unless it is a teleport", async () => {
  const { link, ann } = await start();
  move(ann, 30);
  await link.pass(500);
  const shoved = async (by) => {
    const before = mine(ann).pos.y;
    ann.room.send({ type: "shove", by });
    const ys = (await watch(link, ann, 600)).map(({ world }) => mine(ann, world).pos.y - before);
    expect(ys.at(-1)).toBe(by);
    return ys.filter((y) => y !== 0 && y !== by);
  };
  const between = await shoved(2);
  expect(between.length).toBeOneOf([8, 9]);
  for (const [a, b] of pairs(between)) expect(b - a).toBeCloseTo((2 * FRAME_MS) / 150, 1);
  expect(await shoved(500)).toEqual([]);
  const { takes } = await finish(link, { explain: true });
  expect(takes[0].corrections).toMatchObject([
    { field: "pos", predicted: { y: 0 }, actual: { y: 2 }, cause: "server-code" },
    { field: "pos", predicted: { y: 2 }, actual: { y: 502 }, cause: "server-code" },
  ]);
});

test("a call stops at a random draw, and the room supplies the rest", async () => {
  const { link, ann } = await start();
  ann.room.send({ type: "roll" });
  const dice = (await watch(link, ann, 500)).slice(3).map(({ world }) => String(mine(ann, world).dice));
  expect([...new Set(dice)]).toEqual(["1,0", expect.stringMatching(/^1,[1-6]$/)]);
  await finish(link);
});

test("code that throws leaves the client interpolating for a while, and the maker is told, as of a hidden read", async () => {
  const { link, ann } = await start();
  move(ann, 3);
  ann.room.send({ type: "crash" });
  await link.pass(300);
  const fallen = await watch(link, ann, 1000);
  for (const [a, b] of pairs(fallen))
    expect(mine(ann, b.world).pos.x).toBeGreaterThan(mine(ann, a.world).pos.x);
  expect(ann.world.tick).toBeLessThan(ann.room.moment.tick);
  await link.pass(1500);
  expect(ann.world.tick).toBeGreaterThan(ann.room.moment.tick);
  await finish(link);
  const line = SOURCE.split("\n").findIndex((text) => text.includes("only on a client")) + 1;
  expect(link.rig.entries("prediction").map(({ message }) => message)).toEqual([
    expect.stringMatching(new RegExp(`(?=.*soldier.secret)(?=.*game.ts:${line})`)),
    expect.stringMatching(new RegExp(`game.ts:${line}.*only on a client`)),
  ]);
});

test("in a stall, prediction runs 500 ms and holds; the burst costs one rollback, and the delay does not grow", async () => {
  const { link, ann } = await start();
  move(ann, 3);
  await link.pass(1000);
  const behind = () => ann.room.moment.tick - ann.world.all("cart")[0].x;
  ann.isStalled = true;
  const stalledMs = performance.now();
  const stalled = await watch(link, ann, 1200);
  const held = stalled.find(({ world }) => mine(ann, world).pos.x === mine(ann).pos.x);
  expect(Math.abs(held.ms - stalledMs - 480)).toBeLessThan(50);
  ann.room.send({ type: "honk" });
  ann.isStalled = false;
  await link.pass(1000);
  expect([mine(ann).honks, behind() < 2]).toEqual([1, true]);
  const { takes, stream } = await finish(link);
  const resets = [];
  const predictors = (options) => {
    const predictor = loadPredictorInNode(build, options);
    return {
      run: predictor.run.bind(predictor),
      reset: (frame) => resets.push(frame.tick) && predictor.reset(frame),
    };
  };
  const sandbox = localSandbox(loadInNode(build), build.info, predictors);
  for await (const _ of rebuildTake(takes[0], { stream, sandbox }));
  const leaps = pairs(resets).map(([a, b]) => b - a);
  expect(leaps.filter((ticks) => ticks > 3)).toEqual([expect.closeTo(1200 / TICK_MS, -0.7)]);
});

test("inputs are on time again soon after the round trip grows", async () => {
  const { link, ann } = await start();
  ann.onDraw = () => link.random() < 0.3 && ann.room.send({ type: "honk" });
  await link.pass(3000);
  link.lagMs = 260;
  await link.pass(9000);
  await finish(link);
  const meant = new Map(ann.sent.map(({ seq, tick }) => [seq, tick]));
  const cues = link.rig.segments().flatMap((segment) => segment.cues);
  const late = cues.filter(({ seq, tick }) => seq && tick > meant.get(seq)).map(({ tick }) => tick / 30);
  expect(late.length).toBeGreaterThan(0);
  expect(late.filter((seconds) => seconds < 4 || seconds > 8)).toEqual([]);
});

const UPSETS = {
  async "a pause"({ link, ann }) {
    await link.control({ action: "pause" });
    await link.pass(500);
    expect(ann.world.tick).toBe(link.rig.room.status().tick);
    ann.room.send({ type: "honk" });
    await link.pass(300);
    await link.control({ action: "step" });
    await link.pass(300);
    await link.control({ action: "resume" });
  },
  async "a change of speed"({ link, ann }) {
    for (const value of [4, 0.25]) {
      await link.control({ action: "speed", value });
      await link.pass(1500);
      const [before, after] = [mine(ann).pos.x, mine(ann, (await watch(link, ann, 1000)).at(-1).world).pos.x];
      expect((after - before) / 3 / value).toBeCloseTo(1, 0.7);
    }
    ann.room.send({ type: "honk" });
    await link.control({ action: "speed", value: 1 });
  },
  async "a restart"({ link, ann }) {
    await link.control({ action: "restart" });
    await link.pass(500);
    ann.room.send({ type: "honk" });
  },
  async "a reload"({ link, ann }, other) {
    link.publish(other);
    await link.finish(link.rig.room.reload());
    ann.room.send({ type: "honk" });
  },
  async "a reconnect"({ link, ann }) {
    await link.pass(100);
    ann.isStalled = true;
    ann.room.send({ type: "honk" });
    await link.pass(1200);
    expect(mine(ann).honks).toBe(2);
    ann.cut();
    ann.isStalled = false;
    await link.pass(500);
    // This one arrives, but its ack is lost.
    ann.room.send({ type: "honk" });
    await link.pass(100);
    ann.cut();
  },
  async "a takeover"({ link, ann }) {
    await link.pass(100);
    await link.control({ action: "autoplay", player: ann.room.me, on: true });
    await link.pass(500);
    expect(mine(ann).dy).toBe(7);
    ann.room.send({ type: "honk" });
  },
  async "a hidden tab"({ link, ann }) {
    ann.isHidden = true;
    ann.room.send({ type: "honk" });
    await link.pass(5000);
    ann.isHidden = false;
  },
};

test.each(Object.keys(UPSETS))(
  "through %s, nothing is applied twice and no key stays held",
  async (upset) => {
    const other = upset === "a reload" && (await variant("bullet.x += 1", "bullet.x += 2"));
    const { link, ann } = await start();
    move(ann, 3);
    ann.room.send({ type: "honk" });
    await link.pass(40);
    await UPSETS[upset]({ link, ann }, other);
    const after = await watch(link, ann, 1000);
    expect(Math.max(...after.map(({ world }) => mine(ann, world)?.honks ?? 0))).toBe(2);
    expect(mine(ann)).toMatchObject({ honks: 2, dx: 3, dy: 0 });
    expect(ann.world.tick).toBeGreaterThan(link.rig.room.status().tick);
    move(ann, 0);
    await link.pass(600);
    const { pos, honks, dx } = ann.room.scene.mirror.get(mine(ann).id);
    expect([mine(ann).pos, honks, dx]).toEqual([pos, 2, 0]);
    await finish(link);
  },
);

test("a page that takes a seat back numbers its inputs on from the last page's", async () => {
  const { link, ann } = await start();
  for (const _ of [1, 2, 3]) ann.room.send({ type: "honk" });
  ann.isHidden = true;
  await link.finish(ann.room.disconnect());
  const again = await link.join({ resume: ann.room.resume });
  await link.pass(300);
  again.room.send({ type: "honk" });
  await link.pass(60);
  expect(mine(again).honks).toBe(4);
  await link.pass(600);
  expect((await finish(link, { explain: true })).takes.flatMap(({ corrections }) => corrections)).toEqual([]);
});

test("the pictures up to the game's end are kept", async () => {
  const { link, ann } = await start();
  move(ann, 3);
  await link.pass(400);
  ann.room.send({ type: "win" });
  await link.pass(3000);
  const { takes } = await finish(link);
  expect(takes[0].pictures.at(-1).picture.tick).toBe(ann.room.status.tick);
});

test("a spectator predicts nothing and leaves no track", async () => {
  const { link, ann } = await start();
  const watcher = await link.join({ watch: true });
  move(ann, 3);
  await link.pass(1500);
  expect(watcher.world.tick).toBeLessThan(watcher.room.moment.tick);
  expect(watcher.world.all("soldier")[0].pos.x).toBeGreaterThan(3);
  expect((await finish(link)).takes.map(({ player }) => player)).toEqual([ann.room.me]);
});

test("a track that was tampered with fails its hashes, and any text at all ends", async () => {
  const { link, ann } = await start();
  move(ann, 3);
  await link.pass(2000);
  const { takes, ...recording } = await finish(link);
  const verdicts = async (text) => {
    const all = [];
    for await (const step of rebuildTake({ ...takes[0], text }, recording))
      if (step.type === "hash") all.push(step.matches);
    return all;
  };
  const { text } = takes[0];
  const forger = new TrackWriter();
  for (const step of readTrack(text))
    forger.add(step.type === "picture" ? { ...step, past: step.past - 1 } : step);
  expect(await verdicts(forger.take())).toContain(false);
  for (let round = 0; round < 8; round++) {
    const noise = Array.from({ length: 200 }, () =>
      String.fromCharCode(35 + Math.floor(92 * link.random() ** 2)),
    );
    expect(await verdicts(text.slice(0, 20) + noise.join(""))).not.toContain(true);
  }
});
