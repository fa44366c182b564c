import { field, memorySink, observe } from "tickreel/recorder";
import { describe, expect, test } from "vitest";
import { defineGame } from "../../../room/engine/index.ts";
import { seededOrigin } from "../../../room/engine/origin.ts";
import { stringifyExact } from "../../../room/exact-json.ts";
import { MAX_SEGMENT_BYTES, MB } from "../../../room/limits.ts";
import { recordHeadless } from "../../../room/recording/headless.ts";
import { readSegments, streamOf } from "../../../room/recording/stream.ts";
import { verify } from "../../../room/replay/verify.ts";
import { join, plainSandbox } from "../../support/engine.ts";
import { openObserved } from "../../support/observed.ts";
import { RoomRig } from "../../support/room.ts";

/** A game whose resource holds 13 MB from this tick on. */
const hoard = (fromTick) =>
  defineGame({
    name: "game",
    tickRate: 20,
    keyframeSeconds: 1,
    entities: {},
    resources: {
      terrain: {
        create: () => ({ size: fromTick === 0 ? 13 * MB : 1 }),
        save: ({ size }) => new Uint8Array(size),
        load: ({ length }) => ({ size: length }),
      },
    },
    systems: {
      grow(world) {
        if (world.tick === fromTick) world.resources.terrain.size = 13 * MB;
      },
    },
  });

const TERRAIN = /would be 17.4 MB, over the limit of 14 MB; the largest part is the resource terrain/;

async function record(game, turn) {
  const sandbox = plainSandbox(game);
  const seed = seededOrigin(1);
  const options = { session: "test", startedAt: 0, build: sandbox.info, seed };
  const segments = [];
  for await (const segment of recordHeadless(await sandbox.create(seed), options, turn))
    segments.push(segment);
  return { sandbox, segments };
}

/** Holds a session to ending whole and storable in one fault, and to replaying. */
async function expectEndsInFault(segments, sandbox, tick, message) {
  const failures = segments.flatMap((segment) => segment.failures);
  expect(failures).toMatchObject([
    { tick, kind: "fault", fatal: true, message: expect.stringMatching(message) },
  ]);
  for (const segment of segments) expect(stringifyExact(segment).length).toBeLessThan(MAX_SEGMENT_BYTES);
  expect(segments.at(-1).header).toMatchObject({ endTick: tick, final: true });
  expect(await verify({ stream: streamOf("game", segments), sandbox })).toMatchObject({ ok: true });
}

describe.each([
  [0, 0],
  [30, 41],
])("a world that is too large from tick %i on", (fromTick, faultTick) => {
  test("ends a headless recording in a fault", async () => {
    const { segments, sandbox } = await record(hoard(fromTick), { toTick: 100, cues: [] });
    await expectEndsInFault(segments, sandbox, faultTick, TERRAIN);
  });

  test("ends a live session in a fault", async () => {
    const rig = new RoomRig(hoard(fromTick));
    await rig.connect("a");
    await rig.pass(3000);
    await expectEndsInFault(rig.segments(), rig.sandbox, faultTick, TERRAIN);
  });
});

test("heavy inputs close their segments before those are too large", async () => {
  const text = "x".repeat(200_000);
  const bot = () => [{ type: "say", text }];
  const game = defineGame({
    name: "game",
    tickRate: 20,
    entities: {},
    inputs: { say: { text: field.string() } },
    bot,
  });
  const { segments } = await record(game, { toTick: 100, cues: [join(1, "a")], bots: { players: ["a"] } });
  expect(Math.max(...segments.map(({ cues }) => cues.length)) * text.length).toBeLessThan(2 * MB);
  expect(segments.flatMap(({ cues }) => cues)).toHaveLength(100);
});

describe("an observed world", () => {
  const crate = (id, megabytes) => ({ def: "crate", id, text: String(id % 10).repeat(megabytes * MB) });

  async function watch(frames) {
    const sink = memorySink();
    const losses = [];
    const entities = { crate: { text: field.string() } };
    const onLoss = ({ reason }) => losses.push(reason);
    const recorder = observe({ name: "game", tickRate: 10, keyframeSeconds: 2, entities, sink, onLoss });
    for (const frame of frames) recorder.frame(frame);
    await recorder.close();
    const { stream, sandbox } = await openObserved(sink.recording());
    const segments = [];
    for await (const segment of readSegments(stream)) segments.push(segment);
    return { segments, sandbox, losses };
  }

  test("that one frame makes too large ends before it, and says so", async () => {
    const { segments, sandbox, losses } = await watch([[], [], [crate(1, 17)], []]);
    await expectEndsInFault(segments, sandbox, 2, /limit of 14 MB; the largest part is the field crate.text/);
    expect(losses).toEqual([segments.at(-1).failures[0].message]);
  });

  test("that grows too large ends at its next keyframe", async () => {
    const crates = Array.from({ length: 15 }, (_, index) => crate(index + 1, 1));
    const { segments, sandbox } = await watch(
      Array.from({ length: 30 }, (_, index) => crates.slice(0, index + 1)),
    );
    await expectEndsInFault(segments, sandbox, 20, /the field crate.text/);
  });
});
