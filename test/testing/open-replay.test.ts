import { memorySink, openReplay, simulate } from "tickreel/testing";
import { expect, test } from "vitest";
import { openRecording } from "../../room/recording/file.ts";
import { manifestLine, segmentLine } from "../../room/recording/lines.ts";
import { readSegments } from "../../room/recording/stream.ts";
import { copyGame } from "../support/game-copy.ts";

const drop = [
  "collect(world) {",
  'collect(world) {\nif (world.tick === 100) world.log("dropped", world.spawn("coin", { x: 99 }).id);',
];
const game = copyGame("hopper", drop);
const sink = memorySink();
const sim = await simulate(game, { sink });
sim.join("a");
sim.input("a", { type: "move", dx: -1 });
const checksums = [sim.checksum];
while (sim.tick < 700) {
  sim.step();
  checksums.push(sim.checksum);
}
await sim.save("whole");
const recording = sink.recording();

test("seeking to 120, 120, 50 and 120 gives one coin and one log line at 120, and neither at 50", async () => {
  const replay = await openReplay(recording, game);
  for (const tick of [120, 120, 50, 120, 700, 0, 300, 301]) {
    replay.seek(tick);
    const count = tick < 100 ? 0 : 1;
    expect(replay.world.all("coin").filter(({ x }) => x === 99)).toHaveLength(count);
    expect(replay.log.filter(({ kind }) => kind === "dropped")).toHaveLength(count);
    expect(replay).toMatchObject({ tick, checksum: checksums[tick], divergences: [] });
  }
});

test("other code plays straight through keyframes, and says where it diverged", async () => {
  const replay = await openReplay(recording, copyGame("hopper", drop, ["maxSpeed: 4", "maxSpeed: 30"]));
  replay.seek(700);
  expect([replay.world.all("hopper")[0].x, replay.divergences]).toEqual([-700, [{ tick: 30 }]]);
});

test("counts inputs that the code no longer takes", async () => {
  const replay = await openReplay(recording, copyGame("hopper", ["min: -1", "min: 0"]));
  replay.seek(5);
  expect(replay.unsupported).toBe(1);
});

const worth = ["coin: {", "coin: { worth: field.int(3),"];

test("an unused field is no divergence, and hides none", async () => {
  const same = await openReplay(recording, copyGame("hopper", drop, worth));
  same.seek(700);
  expect([same.world.get(1).worth, same.divergences]).toEqual([3, []]);
  expect(same.warnings).toEqual(["Left out of the comparison: coin.worth (added)."]);

  const dropless = await openReplay(recording, copyGame("hopper", worth));
  dropless.seek(99);
  expect(dropless.divergences).toEqual([]);
  dropless.seek(700);
  expect(dropless.divergences).toEqual([{ tick: 100 }]);
});

test("a field that changed its type is refused, unless that is allowed", async () => {
  const changed = copyGame("hopper", ["jumps: field.int()", "jumps: field.number()"]);
  await expect(openReplay(recording, changed)).rejects.toMatchObject({
    code: "schema-mismatch",
    message: expect.stringContaining("hopper.jumps changed from int to number"),
  });
  expect((await openReplay(recording, changed, { allowSchemaChange: true })).tick).toBe(0);
});

test("plays on after a gap, and refuses ticks inside it", async () => {
  const { manifest, stream } = await openRecording(recording);
  const lines = [manifestLine(manifest)];
  for await (const segment of readSegments(stream))
    if (segment.header.seq !== 1) lines.push(segmentLine(segment));
  const replay = await openReplay(Buffer.concat(lines), game);
  replay.seek(400);
  expect(replay).toMatchObject({
    checksum: checksums[400],
    complete: false,
    gaps: [{ fromTick: 151, toTick: 299 }],
  });
  for (const tick of [200, 701, -1])
    expect(() => replay.seek(tick)).toThrow(expect.objectContaining({ code: "out-of-range" }));
});

test("refuses what is no recording, or a newer one", async () => {
  await expect(openReplay(Buffer.from("hello"), game)).rejects.toMatchObject({ code: "invalid-recording" });
  const newer = manifestLine({ format: "tickreel-recording/3", game: "hopper", session: "s" });
  await expect(openReplay(newer, game)).rejects.toMatchObject({ code: "unsupported-format" });
});
