import fc from "fast-check";
import { expect, test } from "vitest";
import { TickreelError } from "../../../room/errors.ts";
import { coverageOf } from "../../../room/recording/stream.ts";
import { verify } from "../../../room/replay/verify.ts";
import { RoomRig } from "../../support/room.ts";
import { add, counters, say } from "../counters.ts";

const verdictOf = (rig, session?) => verify({ stream: rig.stream(session), sandbox: rig.sandbox });
const inputsOf = (rig, session?) =>
  rig.segments(session).flatMap(({ cues }) => cues.filter(({ type }) => type === "input"));

/** A hook that throws the next `times` calls. */
function failing(times, error = new Error("unreachable"), then = (..._args) => {}) {
  return (...args) => {
    if (times-- > 0) throw error;
    return then(...args);
  };
}

async function press(rig, player, ticks) {
  for (let tick = 0; tick < ticks; tick++) {
    player.input(add());
    await rig.pass(50);
  }
}

test.each([3, 17, 99, 130, 205, 260])(
  "a restart after %d ticks loses under a second, and leaves no gap",
  async (ticks) => {
    const rig = new RoomRig(counters());
    const a = await rig.connect("a");
    await press(rig, a, ticks);
    rig.restart();
    await rig.pass(3000);
    const back = await rig.connect("", a.welcome.resume);
    await rig.pass(50);
    expect(back.welcome).toMatchObject({ session: a.welcome.session, player: a.id });
    expect(back.own.total).toBeLessThanOrEqual(ticks);
    expect(ticks - back.own.total).toBeLessThan(20);
    await press(rig, back, 10);
    back.close(1000);
    await rig.pass(0);
    expect(inputsOf(rig)).toHaveLength(back.own.total);
    expect(await verdictOf(rig)).toMatchObject({ ok: true });
    expect(rig.entries("restore")).toMatchObject([{ exact: true }]);
  },
);

test("a restart keeps the pause, the speed, the bots, autoplay, and the inputs that waited", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  for (const control of [{ action: "add-bot" }, { action: "speed", value: 2 }, { action: "pause" }]) {
    await rig.control(control);
  }
  a.input(add(6));
  const before = await rig.control({ action: "autoplay", player: a.id, on: true });
  const { entries } = await rig.room.log(before.session);
  rig.restart();
  expect(await rig.room.log(before.session)).toEqual({ entries, dropped: 0 });
  const back = await rig.connect("", a.welcome.resume);
  expect(rig.room.status()).toEqual(before);
  await rig.control({ action: "step" });
  expect(back.own.total).toBe(6);
});

test("the alarm closes a session that nobody comes back to", async () => {
  const rig = new RoomRig(counters());
  await press(rig, await rig.connect("a"), 50);
  rig.restart();
  await rig.pass(45_000);
  expect(rig.entries("leave")).toHaveLength(1);
  expect(await verdictOf(rig)).toMatchObject({ ok: true });
});

test.each(["before", "after"])(
  "the last tab closes after the winning move, and a write fails %s it commits",
  async (when) => {
    const rig = new RoomRig(counters());
    const a = await rig.connect("a");
    await rig.pass(1000);
    const fail = failing(1);
    rig.hooks.write = (commit) => (when === "before" ? [fail(), commit()] : [commit(), fail()]);
    a.input(say("win"));
    a.close(1000);
    await rig.pass(1000);
    expect(rig.warnings).toHaveLength(1);
    expect(rig.entries("end")).toMatchObject([{ winner: a.id }]);
    expect(rig.segments().filter(({ header }) => header.final)).toHaveLength(1);
    expect(await verdictOf(rig)).toMatchObject({ ok: true });
  },
);

test.each(["write", "sync"])("no segment leaves while storage fails to %s", async (call) => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.pass(1000);
  const stored = rig.ingested.size;
  rig.hooks[call] = failing(Infinity);
  await press(rig, a, 300);
  expect([a.own.total, rig.ingested.size]).toEqual([300, stored]);
});

test("segments wait out a long failure of ingest, through the session's end and a restart", async () => {
  const rig = new RoomRig(counters());
  rig.hooks.ingest = failing(Infinity);
  const a = await rig.connect("a");
  await press(rig, a, 500);
  a.close(1000);
  await rig.pass(3_600_000);
  rig.restart();
  rig.hooks.ingest = () => {};
  await rig.pass(60_000);
  expect(inputsOf(rig)).toHaveLength(500);
  expect(await verdictOf(rig)).toMatchObject({ ok: true });
  expect(rig.storage.size).toBe(0);
});

test("an ingest that hangs holds up neither play, nor the journal, nor a pause", async () => {
  const rig = new RoomRig(counters());
  rig.hooks.ingest = () => new Promise(() => {});
  const a = await rig.connect("a");
  await press(rig, a, 200);
  await rig.control({ action: "pause" });
  rig.restart();
  expect((await rig.connect("", a.welcome.resume)).own.total).toBe(200);
});

test("storage holds only what is unsent or follows the newest keyframe, and is written about once a second", async () => {
  const rig = new RoomRig(counters());
  let writes = 0;
  rig.hooks.write = (commit) => ++writes && commit();
  await press(rig, await rig.connect("a"), 1160);
  // The batch of 30 s has gone. The segments that closed at 35, 40, 45, 50 and 55 s have not.
  expect([...rig.storage.keys()].filter((key) => key.startsWith("outbox/"))).toHaveLength(5);
  expect(writes).toBeLessThan(58 * 1.5);
});

test.each(["deleted", "conflict"])("after %s from ingest, play goes on in a new session", async (code) => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await press(rig, a, 10);
  rig.hooks.ingest = ({ session }) => {
    if (session === a.welcome.session) throw new TickreelError(code, "no");
  };
  await press(rig, a, 700);
  a.close(1000);
  await rig.pass(0);
  expect([rig.sessions, a.own.total]).toEqual([[a.welcome.session, a.status.session], 710]);
  expect(await verdictOf(rig, a.status.session)).toMatchObject({ ok: true });
});

test("a segment that ingest will never take costs the ticks to the next keyframe, and is logged", async () => {
  const rig = new RoomRig(counters());
  rig.hooks.ingest = ({ seq }) => {
    if (seq === 1) throw new TickreelError("too-large", "over the limit");
  };
  await press(rig, await rig.connect("a"), 620);
  await rig.flush();
  expect(coverageOf(rig.stream()).gaps).toEqual([{ fromTick: 2, toTick: 199 }]);
  expect(rig.entries("segment-lost")).toMatchObject([{ seq: 1, message: "over the limit" }]);
});

test("a keyframe that is over the limit is left out, and the session still replays whole", async () => {
  const rig = new RoomRig(counters());
  rig.hooks.ingest = ({ seq, keyframe }) => {
    if (seq > 0 && keyframe) throw new TickreelError("too-large", "over the limit");
  };
  const a = await rig.connect("a");
  await press(rig, a, 620);
  a.close(1000);
  await rig.pass(0);
  expect(inputsOf(rig)).toHaveLength(620);
  expect(await verdictOf(rig)).toMatchObject({ ok: true });
  expect(rig.entries("keyframe-lost")).toMatchObject([{ seq: 3, message: "over the limit" }, { seq: 5 }]);
});

test("a fault that ends the session comes as an error too, once", async () => {
  const rig = new RoomRig(counters());
  const [a, b] = [await rig.connect("a"), await rig.connect("b")];
  a.input(say("crash"));
  await rig.pass(100);
  b.close(1000);
  await rig.pass(100);
  expect(a.all("error")).toEqual([
    { type: "error", code: "game-fault", message: "a fault ended the session at tick 2" },
  ]);
});

test.each(["play", "keyframe", "checksum"])(
  "a sandbox lost in %s is restored, with no input lost",
  async (lost) => {
    const rig = new RoomRig(counters());
    const a = await rig.connect("a");
    await press(rig, a, 30);
    const lose = failing(1, new TickreelError("simulation-lost", "gone"));
    rig.hooks.call = (method) => method === lost && lose();
    await press(rig, a, 300);
    a.close(1000);
    await rig.pass(0);
    expect([a.own.total, inputsOf(rig).length]).toEqual([330, 330]);
    expect(rig.entries("restore")).toMatchObject([{ exact: true }]);
    expect(await verdictOf(rig)).toMatchObject({ ok: true });
  },
);

test("a paused room whose sandbox keeps forgetting it still shows its world to whoever comes back", async () => {
  const rig = new RoomRig(counters());
  let player = await rig.connect("a");
  await press(rig, player, 3);
  await rig.control({ action: "pause" });
  for (let times = 0; times < 8; times++) {
    rig.hooks.call = failing(1, new TickreelError("simulation-lost", "gone"));
    player = await rig.connect("", player.welcome.resume);
    expect([player.own.total, player.status.ended]).toEqual([3, null]);
  }
});

test("a restore that comes out differently says so", async () => {
  const leaky = () => {
    let hidden = 0;
    const count = (world) => {
      world.globals.distance = ++hidden;
    };
    return counters({ systems: { count } });
  };
  const rig = new RoomRig(leaky);
  await rig.connect("a");
  await rig.pass(13_000);
  rig.hooks.call = failing(1, new TickreelError("simulation-lost", "gone"));
  await rig.pass(100);
  await rig.flush();
  expect(rig.entries("restore")).toMatchObject([{ exact: false, severity: "warning" }]);
});

test.each([
  ["game-stuck", 1],
  ["simulation-lost", Infinity],
])("a game that brings its sandbox down (%s) ends in a fault that names the input", async (code, times) => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.pass(1000);
  const fail = failing(times, new TickreelError(code, "it never came back"));
  rig.hooks.call = (method) => method === "play" && fail();
  a.input(add(13));
  await rig.pass(30_000);
  expect(rig.room.status()).toMatchObject({
    ended: { reason: "fault" },
    failure: { message: "it never came back" },
  });
  expect(rig.entries("fault")).toMatchObject([{ cues: [{ tick: 21, input: add(13) }] }]);
  expect(coverageOf(rig.stream()).complete).toBe(true);
});

test("a sandbox that is out of reach for a minute only holds the clock", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  await rig.pass(1000);
  rig.hooks.call = failing(Infinity, new TickreelError("unavailable", "not now"));
  await rig.pass(60_000);
  expect(rig.warnings.length).toBeLessThan(20);
  rig.hooks.call = failing(1, new TickreelError("simulation-lost", "gone"));
  a.input(add(2));
  await rig.pass(25_000);
  expect([a.status.ended, a.own.total]).toEqual([null, 2]);
});

test("a sandbox that is out of subrequests is reported, and the game is not blamed", async () => {
  const rig = new RoomRig(counters());
  const a = await rig.connect("a");
  const cause = new Error("Too many subrequests.");
  rig.hooks.call = failing(Infinity, new TickreelError("simulation-lost", "the sandbox stopped", { cause }));
  await rig.pass(60_000);
  expect([a.status.ended, rig.warnings[0]]).toEqual([null, expect.stringContaining("sandbox failed")]);
});

test.each([
  ["running", [{ kind: "fault", fatal: false, message: expect.stringMatching(/hung.*regular expression/) }]],
  ["paused", []],
])("after a hang, only a session that was running is flagged (%s)", async (state, failures) => {
  const services = {};
  const rig = new RoomRig(counters(), { services });
  const a = await rig.connect("a");
  await press(rig, a, 30);
  if (state === "paused") await rig.control({ action: "pause" });
  services.afterHang = true;
  rig.restart();
  const back = await rig.connect("", a.welcome.resume);
  await rig.control({ action: "resume" });
  expect(rig.segments().flatMap((segment) => segment.failures)).toMatchObject(failures);
  await press(rig, back, 30);
  expect(back.status.ended).toBeNull();
  back.close(1000);
  await rig.pass(0);
  expect(await verdictOf(rig)).toMatchObject({ ok: true });
});

test("a game that takes the runtime down at every resume is ended", async () => {
  const rig = new RoomRig(counters());
  let player = await rig.connect("a");
  await rig.pass(2000);
  for (let times = 0; times < 4; times++) {
    expect(player.status.ended).toBeNull();
    rig.restart();
    player = await rig.connect("", player.welcome.resume);
    await rig.pass(100);
  }
  expect(rig.room.status().failure.message).toMatch(/endless loop/);
});

test("whatever fails and whenever it restarts, every session ends whole and replays exactly", async () => {
  const moves = [
    "press",
    "press",
    "join",
    "drop",
    "leave",
    "report",
    "crash",
    "lose",
    "write",
    "commit",
    "ingest",
  ];
  const controls = ["pause", "resume", "step", "restart", "add-bot"];
  const script = fc.array(fc.tuple(fc.constantFrom(...moves, ...controls), fc.nat(2500)), {
    minLength: 15,
    maxLength: 30,
  });
  const play = async (steps) => {
    const rig = new RoomRig(counters({ tickRate: 10, keyframeSeconds: 4 }));
    let players = [await rig.connect("first")];
    const once = (error?) => failing(1, error);
    const acts = {
      press: () => players.map((player) => player.input(add())),
      report: () => players[0]?.send({ type: "report" }),
      join: async () => players.push(await rig.connect("next")),
      drop: () => players.pop()?.close(),
      leave: () => players.pop()?.close(1000),
      lose: () => (rig.hooks.call = once(new TickreelError("simulation-lost", "gone"))),
      write: (fail = once()) => (rig.hooks.write = (commit) => [fail(), commit()]),
      commit: (fail = once()) => (rig.hooks.write = (commit) => [commit(), fail()]),
      ingest: () => (rig.hooks.ingest = failing(3)),
      async crash() {
        rig.restart();
        players = await rig.finish(Promise.all(players.map(({ welcome }) => rig.arrive("", welcome.resume))));
      },
    };
    for (const [name, ms] of steps) {
      await (acts[name]?.() ?? (controls.includes(name) && rig.control({ action: name }).catch(() => {})));
      players = players.filter(({ closedWith }) => closedWith === undefined);
      await rig.pass(ms);
    }
    rig.restart();
    await rig.pass(800_000);
    expect(rig.warnings.filter((warning) => /rewritten/.test(warning))).toEqual([]);
    expect(rig.sessions.length).toBeGreaterThan(0);
    for (const session of rig.sessions) expect(await verdictOf(rig, session)).toMatchObject({ ok: true });
    expect([...rig.storage.keys()]).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(script, play), { seed: 7, numRuns: 40 });
});
