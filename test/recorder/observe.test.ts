import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import fc from "fast-check";
import { field, httpSink, memorySink, observe, TickreelError } from "tickreel/recorder";
import { fileSink } from "tickreel/recorder/node";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { phasesOf } from "../../room/recording/phases.ts";
import { coverageOf, readSegments } from "../../room/recording/stream.ts";
import { Playback } from "../../room/replay/playback.ts";
import { verify } from "../../room/replay/verify.ts";
import { why } from "../../room/replay/why.ts";
import { scratchFolder } from "../support/cli.ts";
import { observed, openObserved } from "../support/observed.ts";

const entities = {
  car: {
    x: field.number(7, { max: 10 }),
    laps: field.int(),
    serial: field.bigint(),
    on: field.boolean(true),
    name: field.string(),
    pos: field.vec3(),
    load: field.json(),
  },
  cone: { x: field.number() },
  crane: { base: field.vec3(), hook: field.vec3(), jib: field.vec3(), x: field.number() },
};
const rally = { name: "rally", tickRate: 30, entities };

async function worldAt({ stream, sandbox }, tick) {
  const playback = new Playback(stream, sandbox);
  await playback.seek(tick);
  expect(playback.fidelity.divergences).toEqual([]);
  return playback.simulation.snapshot();
}

/** A cone whose x is the tick. */
function drive(recorder, ticks) {
  for (let count = 0; count < ticks; count++) recorder.frame([{ def: "cone", id: 1, x: recorder.tick + 1 }]);
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe("an observed session", () => {
  test("keeps each global that a frame leaves out", async () => {
    const sink = memorySink();
    const globals = {
      score: field.int(),
      round: field.int(),
      valueOf: field.string("a"),
      deck: field.json(),
    };
    const recorder = observe({ ...rally, globals, sink });
    recorder.frame([], { score: 7, round: 1, valueOf: "b", deck: [1] });
    recorder.frame([], { round: 2, deck: undefined });
    expect(() => recorder.frame([], new Map([["score", 9]]))).toThrow("the globals are an object of fields");
    await recorder.close();
    const world = await worldAt(await openObserved(sink.recording()), 2);
    expect(world.globals).toEqual({ score: 7, round: 2, valueOf: "b", deck: [1] });
  });

  test("replays every frame exactly, whatever came, went or changed", async () => {
    const number = fc.oneof(fc.constantFrom(0, -0, NaN, -Infinity, 7), fc.double());
    const shared = {
      id: fc.integer({ min: -1, max: 4 }),
      owner: fc.constantFrom(null, "ann", "$NaN"),
      x: number,
    };
    const record = (model) => fc.record(model, { noNullPrototype: true });
    const car = record({
      ...shared,
      def: fc.constant("car"),
      laps: fc.integer(),
      serial: fc.constantFrom(0n, 76561198000000001n),
      on: fc.boolean(),
      name: fc.constantFrom("", "$n:1", "\ud800"),
      pos: record({ x: number, y: number, z: number }),
      load: fc.constantFrom(null, 0, "$", [NaN], { a: { b: [-0] } }),
    });
    const vector = record({ x: number, y: number, z: number });
    const crane = record({ ...shared, def: fc.constant("crane"), base: vector, hook: vector, jib: vector });
    const frame = fc.uniqueArray(fc.oneof(car, crane, record({ ...shared, def: fc.constant("cone") })), {
      size: "max",
      maxLength: 5,
      selector: ({ id }) => id,
    });
    const property = fc.asyncProperty(fc.array(frame, { maxLength: 12 }), async (frames) => {
      const session = await observed({ entities, tickRate: 1, keyframeSeconds: 4 }, (recorder) => {
        for (const reported of frames) recorder.frame(reported);
      });
      for (const [index, reported] of frames.entries()) {
        expect((await worldAt(session, index + 1)).entities).toEqual(
          reported.toSorted((a, b) => a.id - b.id),
        );
      }
    });
    await fc.assert(property, { seed: 6, numRuns: 50 });
  });

  test("copies what the game goes on to change, and gives a field that is left out its default", async () => {
    const session = await observed({ entities, globals: { lap: field.int(1) } }, (recorder) => {
      const car = { def: "car", id: 1, x: 99, pos: { x: 0, y: 0, z: 0 }, load: [], engine: new Map() };
      recorder.frame([car], { lap: 2 });
      car.pos.y = 5;
      car.load.push("tyre");
      car.x = undefined;
      recorder.frame([car]);
      car.load.push("never reported");
    });
    expect((await worldAt(session, 1)).entities).toMatchObject([
      { x: 99, pos: { y: 0 }, load: [], on: true },
    ]);
    expect(await worldAt(session, 2)).toMatchObject({
      globals: { lap: 2 },
      entities: [{ x: 7, pos: { y: 5 }, load: ["tyre"] }],
    });
  });

  test("stores only what changed", async () => {
    const { stream } = await observed({ entities }, (recorder) => {
      for (const x of [1, 1, 2])
        recorder.frame([
          { def: "car", id: 1, x, load: { same: [1] } },
          { def: "cone", id: 2 },
        ]);
    });
    const { cues } = await stream.segment(0);
    // Id 1; of the numbers laps, on, pos_x, pos_y, pos_z and x, only the sixth; then 2 as a float64.
    const numbers = Uint8Array.of(1, 0, 0, 0, 0b100000, 0, 0, 0, 0, 0, 0, 0, 0x40);
    expect(cues.slice(1)).toEqual([{ tick: 3, type: "patch", set: [], gone: [], numbers }]);
  });

  test("logs and begins phases at the latest frame, also where a segment has just closed", async () => {
    const session = await observed({ entities, keyframeSeconds: 5 }, (recorder) => {
      recorder.beginPhase("match");
      drive(recorder, 150);
      recorder.log("physics:desync", { depth: NaN }, { severity: "error", entity: 1 });
      recorder.beginPhase("lap");
      drive(recorder, 200);
      recorder.endPhase("lap");
    });
    expect((await session.stream.segment(1)).log[0]).toMatchObject({
      tick: 150,
      severity: "error",
      entity: 1,
      facts: '{"depth":"NaN"}',
    });
    expect(await phasesOf(session.stream)).toEqual([
      { type: "match", index: 1, fromTick: 0, toTick: 350, finished: false },
      { type: "lap", index: 1, fromTick: 150, toTick: 350, finished: true },
    ]);
    expect(await verify(session)).toMatchObject({ ok: true });
  });

  test("has why and verify say what they cannot know", async () => {
    const session = await observed({ entities }, (recorder) => drive(recorder, 9));
    const explanation = await why({ ...session, id: 1, field: "x", tick: 5 });
    expect(explanation).toMatchObject({ tick: 5, before: 4, after: 5, system: null, file: null });
    expect(JSON.stringify(explanation)).toMatch(/observed/);
    expect((await verify(session)).message).toMatch(/observed/);
  });

  test.each([
    [[{ def: "truck", id: 2 }], /"truck".*car, cone/],
    [[{ def: "cone", id: "a" }], /id .* 32-bit integer, but got "a"/],
    [[{ def: "car", id: 1 }], /two entities have the id 1/],
    [[{ def: "cone", id: 2, x: "3" }], /cone.x must be a number, but got "3"/],
    [[{ def: "car", id: 2, pos: [1, 2, 3] }], /car.pos.x must be a number/],
    [[{ def: "car", id: 2, load: new Date() }], /plain data/],
    [[null], /32-bit integer/],
  ])("refuses a frame with %o, and is none the worse", async (bad, message) => {
    const session = await observed({ entities }, (recorder) => {
      drive(recorder, 1);
      expect(() => recorder.frame([{ def: "cone", id: 1, x: 2 }, ...bad])).toThrow(message);
      drive(recorder, 1);
    });
    expect((await worldAt(session, 2)).entities).toMatchObject([{ x: 2 }]);
  });

  test.each([
    [{ x: null }, /car.x must be a number, but got null/],
    [{ laps: 1.5 }, /car.laps must be a 32-bit integer/],
    [{ on: 1 }, /car.on must be true or false/],
    [{ pos: { x: 1, y: 2 } }, /car.pos.z must be a number/],
    [{ serial: 1 }, /car.serial must be a 64-bit bigint/],
  ])("refuses %o for an entity that was there before", (bad, message) => {
    const recorder = observe({ ...rally, sink: memorySink() });
    recorder.frame([{ def: "car", id: 1 }]);
    expect(() => recorder.frame([{ def: "car", id: 1, ...bad }])).toThrow(message);
  });

  test("whose packed numbers are cut short diverges, and does not throw", async () => {
    const { stream, sandbox } = await observed({ entities }, (recorder) => drive(recorder, 2));
    const segment = await stream.segment(0);
    segment.cues[1].numbers = segment.cues[1].numbers.slice(0, -1);
    const playback = new Playback({ ...stream, segment: async () => segment }, sandbox);
    await playback.seek(2);
    expect(playback.fidelity.divergences).toMatchObject([{ tick: 2 }]);
  });

  test("is refused for a declaration that defineGame refuses, or with no sink", () => {
    const sink = memorySink();
    expect(() => observe({ ...rally, sink, entities: { car: { Tick: field.int() } } })).toThrow(
      /reserved column/,
    );
    expect(() => observe(rally)).toThrow(/needs a sink/);
    expect(() => observe({ ...rally, sink, keepSeconds: 0 })).toThrow(/keepSeconds/);
  });

  test("ends once, and ignores a frame that comes after", async () => {
    const sink = memorySink();
    const recorder = observe({ ...rally, sink });
    drive(recorder, 3);
    const receipts = [recorder.close(), recorder.close()];
    drive(recorder, 200);
    expect(await Promise.all(receipts)).toEqual(Array(2).fill({ session: recorder.session, lost: [] }));
    expect((await openObserved(sink.recording())).stream.index).toMatchObject([{ endTick: 3, final: true }]);
  });
});

describe("a sink", () => {
  /** Passes on to a memory sink whatever `trouble` lets through. */
  function troubled(trouble) {
    const memory = memorySink();
    return {
      memory,
      async write(delivery) {
        await trouble(delivery.segment.header);
        memory.write(delivery);
      },
    };
  }

  test("that fails for a while loses nothing", async () => {
    vi.useFakeTimers();
    const until = Date.now() + 60_000;
    const sink = troubled(() => Date.now() < until && Promise.reject(new Error("no network")));
    const recorder = observe({ ...rally, sink });
    drive(recorder, 1000);
    await vi.advanceTimersByTimeAsync(70_000);
    expect(sink.memory.sessions).toEqual([recorder.session]);
    expect((await recorder.close()).lost).toEqual([]);
    expect(coverageOf((await openObserved(sink.memory.recording())).stream).complete).toBe(true);
  });

  test("that is down for longer than the buffer holds costs one gap, and what follows it is exact", async () => {
    vi.useFakeTimers();
    let down = true;
    const sink = troubled(() => down && Promise.reject(new Error("no network")));
    const onLoss = vi.fn();
    const recorder = observe({ ...rally, sink, onLoss, bufferBytes: 40_000 });
    drive(recorder, 750);
    down = false;
    await vi.advanceTimersByTimeAsync(10_000);
    drive(recorder, 100);
    const { lost } = await recorder.close();
    expect(lost).toMatchObject([
      { fromTick: 301, toTick: 750, reason: expect.stringContaining("buffer is full") },
    ]);
    expect(onLoss).toHaveBeenCalledOnce();
    const session = await openObserved(sink.memory.recording());
    expect(coverageOf(session.stream).gaps).toEqual([{ fromTick: 301, toTick: 749 }]);
    expect((await worldAt(session, 751)).entities).toMatchObject([{ x: 751 }]);
  });

  test("that refuses a segment is not asked again, the console is told, and a keyframe follows", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const sink = troubled(
      ({ seq }) => seq === 1 && Promise.reject(new TickreelError("too-large", "no room")),
    );
    const recorder = observe({ ...rally, sink });
    for (let second = 0; second < 20; second++) {
      drive(recorder, 30);
      await new Promise((resolve) => setImmediate(resolve));
    }
    await recorder.close();
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/from 151: no room/)]]);
    const { stream } = await openObserved(sink.memory.recording());
    expect(coverageOf(stream).gaps).toEqual([{ fromTick: 151, toTick: 449 }]);
  });

  test.each([
    ["never answers", () => new Promise(() => {}), /did not answer/],
    ["throws at once", () => JSON.parse("{"), /JSON/],
  ])("that %s holds up neither the game nor, for long, its end", async (_name, write, reason) => {
    vi.useFakeTimers();
    const onLoss = () => JSON.parse("{");
    const recorder = observe({ ...rally, sink: { write }, onLoss });
    drive(recorder, 400);
    const closing = recorder.close();
    await vi.advanceTimersByTimeAsync(10_000);
    expect((await closing).lost).toMatchObject([
      { fromTick: 0, toTick: 400, reason: expect.stringMatching(reason) },
    ]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("that comes back late in the wait of close loses nothing", async () => {
    vi.useFakeTimers();
    const until = Date.now() + 9000;
    const sink = troubled(() => Date.now() < until && Promise.reject(new Error("no network")));
    const recorder = observe({ ...rally, sink });
    drive(recorder, 400);
    const closing = recorder.close();
    await vi.advanceTimersByTimeAsync(10_000);
    expect((await closing).lost).toEqual([]);
  });

  test("over HTTP hangs up once close has given up, so that the process can end", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const sink = httpSink({ url: `http://127.0.0.1:${server.address().port}`, token: "any" });
    const closing = observe({ ...rally, sink, onLoss() {} }).close();
    const [, response] = await once(server, "request");
    const hungUp = once(response, "close", { signal: AbortSignal.timeout(15_000) });
    await vi.advanceTimersByTimeAsync(10_000);
    await hungUp;
    expect((await closing).lost).toHaveLength(1);
  });

  test("in memory loses nothing to a game that never yields", async () => {
    const { stream } = await observed({ entities, bufferBytes: 1 }, (recorder) => drive(recorder, 1000));
    expect(coverageOf(stream).complete).toBe(true);
  });

  test("to a file replaces an older run's, and puts a second session beside the first", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "bug.tickreel"), "an older run");
    const recorder = observe({ ...rally, keepSeconds: 2, sink: fileSink(join(folder, "bug.tickreel")) });
    for (const reason of ["first", "second"]) {
      drive(recorder, 100);
      await recorder.save(reason);
    }
    const [first, second] = await Promise.all(
      ["bug.tickreel", "bug-2.tickreel"].map((name) => openObserved(readFileSync(join(folder, name)))),
    );
    expect([first.manifest.reason, second.manifest.reason]).toEqual(["first", "second"]);
    expect((await worldAt(second, 200)).entities).toMatchObject([{ x: 200 }]);
  });

  test("to a file keeps every frame of a game heavy enough to be written in slices", async () => {
    const path = join(scratchFolder(), "heavy.tickreel");
    const recorder = observe({ ...rally, sink: fileSink(path) });
    const conesAt = (tick) =>
      Array.from({ length: 1000 }, (_, id) => ({ def: "cone", id, x: tick / (id + 1) }));
    for (let tick = 1; tick <= 100; tick++) recorder.frame(conesAt(tick));
    await recorder.close();
    const session = await openObserved(readFileSync(path));
    expect(session.stream.index.length).toBeGreaterThan(1);
    expect((await worldAt(session, 100)).entities).toMatchObject(conesAt(100));
  });

  test("to a folder makes it, and names each file after its session", async () => {
    const folder = join(scratchFolder(), "new", "recordings/");
    const { session } = await observe({ ...rally, sink: fileSink(folder) }).close();
    expect(readdirSync(folder)).toEqual([`${session}.tickreel`]);
  });
});

describe("a rolling window", () => {
  test.each([
    [60_000, 9000],
    [2000, 2000],
  ])(
    "of 10 s of play, saved after %i ms, is dated at %i ms and never in the future",
    async (elapsed, date) => {
      vi.useFakeTimers({ now: 0 });
      const sink = memorySink();
      const recorder = observe({ ...rally, keepSeconds: 1, keyframeSeconds: 0.1, sink });
      drive(recorder, 300);
      vi.setSystemTime(elapsed);
      await recorder.save("now");
      expect((await openObserved(sink.recording())).stream.header.startedAt).toBe(date);
    },
  );

  test("sends nothing until it is saved, and then the last seconds, as a whole session with the reason", async () => {
    const sink = memorySink();
    const recorder = observe({ ...rally, keepSeconds: 4, sink });
    recorder.beginPhase("lap");
    drive(recorder, 10_000);
    expect(sink.sessions).toEqual([]);
    const { session: id } = await recorder.save("looks wrong");
    await recorder.close();
    expect(sink.sessions).toEqual([id]);

    const session = await openObserved(sink.recording());
    const { stretches, complete } = coverageOf(session.stream);
    const [{ fromTick, toTick }] = stretches;
    expect([toTick, complete]).toEqual([10_000, true]);
    expect(toTick - fromTick).toBeGreaterThanOrEqual(4 * 30);
    expect(toTick - fromTick).toBeLessThanOrEqual(5 * 30);
    expect((await worldAt(session, fromTick)).entities).toMatchObject([{ x: fromTick }]);
    expect(await phasesOf(session.stream)).toMatchObject([{ type: "lap", index: 1 }]);
    const log = [];
    for await (const segment of readSegments(session.stream)) log.push(...segment.log);
    expect(log).toMatchObject([{ kind: "save", tick: 10_000, facts: '{"reason":"looks wrong"}' }]);
  });
});
