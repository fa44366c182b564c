import fc from "fast-check";
import { expect, test } from "vitest";
import { pack } from "../../../room/exact-json.ts";
import { phasesOf } from "../../../room/recording/phases.ts";
import { parseSegment } from "../../../room/recording/segment.ts";
import { coverageOf, streamOf } from "../../../room/recording/stream.ts";
import { extract } from "../../../room/replay/extract.ts";
import { Playback } from "../../../room/replay/playback.ts";
import { verify } from "../../../room/replay/verify.ts";
import { input } from "../../support/engine.ts";
import { at, recorded, walkers, withUnreadable } from "./games.ts";

async function cut({ stream, sandbox }, fromTick, toTick) {
  const segments = [];
  for await (const segment of (await extract(stream, sandbox, { fromTick, toTick })).segments) {
    segments.push(parseSegment(pack(segment)));
  }
  return { segments, stream: streamOf("walkers", segments), sandbox };
}

test("any range is a whole session, with the live states and the log of its ticks", async () => {
  const cues = Array.from({ length: 60 }, (_, index) => input(5 * index + 5, "a", { type: "hit" }));
  const game = walkers({ systems: { note: (world) => world.log("tick") } });
  const session = await recorded(game, { cues, keepStates: true });
  const tick = fc.oneof(fc.integer({ min: 0, max: 300 }), fc.constantFrom(0, 50, 100, 300));
  const property = fc.asyncProperty(tick, tick, async (a, b) => {
    const [fromTick, toTick] = [Math.min(a, b), Math.max(a, b)];
    const part = await cut(session, fromTick, toTick);
    expect(coverageOf(part.stream)).toMatchObject({ complete: true, stretches: [{ fromTick, toTick }] });
    expect(await verify(part)).toMatchObject({ ok: true });
    const playback = new Playback(part.stream, part.sandbox);
    for (const end of [fromTick, toTick]) {
      await playback.seek(end);
      expect(await playback.simulation.snapshot()).toEqual(session.states[end]);
    }
    const logged = part.segments.flatMap(({ log }) => log.filter(({ kind }) => kind === "tick"));
    expect(logged).toHaveLength(toTick - Math.max(1, fromTick) + 1);
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

test("an extract from tick 70 knows that it is in round 2", async () => {
  const begin = (_, world) => world.beginPhase("round");
  const session = await recorded(walkers({ systems: { one: at(30, begin), two: at(60, begin) } }), {
    ticks: 90,
  });
  expect(await phasesOf((await cut(session, 70, 90)).stream)).toMatchObject([{ type: "round", index: 2 }]);
});

test("keeps the track samples of its ticks", async () => {
  const { stream, sandbox } = await recorded(walkers());
  async function* tracks() {
    yield { header: { session: "test", startTick: 0 }, samples: [{ tick: 9 }, { tick: 10 }, { tick: 21 }] };
    yield { header: { session: "test", startTick: 30 }, samples: [{ tick: 30 }] };
  }
  const part = await extract({ ...stream, tracks }, sandbox, { fromTick: 10, toTick: 20 });
  const kept = [];
  for await (const track of part.tracks) kept.push(track);
  expect(kept).toEqual([{ header: { session: part.session, startTick: 10 }, samples: [{ tick: 10 }] }]);
});

test("refuses a range that is backwards, outside the session or across a gap", async () => {
  const session = await recorded(walkers());
  await expect(cut(session, 20, 10)).rejects.toMatchObject({ code: "invalid-request" });
  await expect(cut(session, 20, 301)).rejects.toMatchObject({ code: "out-of-range" });
  for (const stream of [streamOf("w", session.segments.toSpliced(2, 1)), withUnreadable(session.stream, 2)]) {
    await expect(cut({ ...session, stream }, 20, 250)).rejects.toMatchObject({ code: "out-of-range" });
  }
});

test("warns of a failure that lies at or before its start, and so will not happen again", async () => {
  const onInput = () => {
    throw new Error("no");
  };
  const game = walkers({ onInput, invariants: { young: (world) => world.tick >= 80 && "old" } });
  const { stream, sandbox } = await recorded(game, { cues: [input(50, "a", { type: "wave" })] });
  const from = async (fromTick) => (await extract(stream, sandbox, { fromTick, toTick: 99 })).warnings;
  expect(await from(49)).toEqual([]);
  expect(await from(50)).toEqual([
    expect.stringContaining("fault in onInput has already happened at tick 50"),
  ]);
  expect(await from(90)).toEqual([expect.stringContaining("young is already broken at tick 90")]);
});
