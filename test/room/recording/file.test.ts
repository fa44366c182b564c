import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { openRecording } from "../../../room/recording/file.ts";
import { recordingLines, textLine } from "../../../room/recording/lines.ts";
import { coverageOf, readSegments } from "../../../room/recording/stream.ts";
import { encodeBuild } from "../../../room/sandbox/build.ts";
import hopper from "../../fixtures/games/hopper/game.ts";
import { join, plainSandbox, recordSession } from "../../support/engine.ts";

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

const { hash: _, ...manifest } = plainSandbox(hopper).info;
const build = await encodeBuild({
  manifest,
  code: "() => {}",
  wasm: {},
  view: null,
  assets: { 7: "AA==", b: "" },
});
const { segments } = await recordSession(plainSandbox(hopper, build.info.hash), {
  ticks: 320,
  cues: [join(1, "a")],
});
const lines = await all(recordingLines({ game: "hopper", session: "test" }, build, segments));
const file = Buffer.concat(lines);
const ends = lines.map((_, index) => Buffer.concat(lines.slice(0, index + 1)).length);

describe("a recording", () => {
  test("is JSON Lines to any gunzip, and opens as it was written", async () => {
    const text = gunzipSync(file).toString().trimEnd().split("\n").map(JSON.parse);
    expect(text[0]).toEqual({ format: "tickreel-recording/2", game: "hopper", session: "test" });
    expect(
      text
        .filter((line) => line.header)
        .map(({ header }) => [header.startTick, header.endTick, header.keyframe]),
    ).toEqual([
      [0, 150, true],
      [150, 300, false],
      [300, 320, true],
    ]);
    const recording = await openRecording(file);
    expect(recording.build?.bytes).toEqual(build.bytes);
    expect(await all(readSegments(recording.stream))).toEqual(segments);
    expect(coverageOf(recording.stream).complete).toBe(true);
  });

  test("cut at any byte gives its intact prefix, marked incomplete", async () => {
    for (let length = 0; length < file.length; length++) {
      const whole = ends.filter((end) => end <= length).length - 2;
      const opening = openRecording(file.subarray(0, length));
      if (whole < 1) {
        await expect(opening).rejects.toMatchObject({ code: "invalid-recording" });
      } else {
        const { stream } = await opening;
        expect([stream.index.length, coverageOf(stream).complete]).toEqual([whole, false]);
      }
    }
  });

  test("with any one byte of a segment changed loses at most that segment, and never misreads it", async () => {
    for (let at = ends[2]; at < ends[3]; at++) {
      const damaged = Buffer.from(file);
      damaged[at] ^= 0x10;
      const read = await all(readSegments((await openRecording(damaged)).stream));
      // A gzip header has bytes that mean nothing, such as its time.
      expect(read).toEqual(read.length === 3 ? segments : [segments[0], segments[2]]);
    }
  });

  test("with junk that runs over the segments after it keeps them all", async () => {
    const storedBlock = Buffer.from("1f8b080000000000000300ffff0000", "hex");
    const junk = Buffer.concat([...lines.slice(0, 3), storedBlock, storedBlock, ...lines.slice(3)]);
    const { stream, damagedPlaces } = await openRecording(junk);
    expect([await all(readSegments(stream)), damagedPlaces]).toEqual([segments, 2]);
  });

  test("that was unzipped, saved with a BOM and CRLF, and zipped again reads the same", async () => {
    const edited = `\uFEFF${gunzipSync(file).toString().replaceAll("\n", "\r\n\r\n")}`;
    const recording = await openRecording(gzipSync(edited));
    expect(await all(readSegments(recording.stream))).toEqual(segments);
    expect(recording.build?.info.hash).toBe(build.info.hash);
  });

  test.each([
    ["is empty", new Uint8Array(), "invalid-recording", "empty"],
    ["is not gzip", Buffer.from("PAR1"), "invalid-recording", "gzip"],
    ["is other gzip", gzipSync('{"a":1}\n'), "invalid-recording", "manifest"],
    [
      "is of a newer format",
      textLine('{"format":"tickreel-recording/3"}'),
      "unsupported-format",
      "upgrade Tickreel",
    ],
    [
      "has a newer segment",
      Buffer.concat([file, textLine('{"header":{"format":"tickreel-segment/3"}}')]),
      "unsupported-format",
      "upgrade Tickreel",
    ],
    [
      "is junk",
      Buffer.concat([lines[0], Buffer.alloc(170_000, "1f8b08", "hex")]),
      "invalid-recording",
      "over 10000 places",
    ],
    [
      "inflates past the limit",
      Buffer.concat([lines[0], gzipSync(Buffer.alloc(40e6))]),
      "too-large",
      "24 MB",
    ],
  ])("that %s is refused by name", async (_, bytes, code, words) => {
    await expect(openRecording(bytes)).rejects.toMatchObject({
      code,
      message: expect.stringContaining(words),
    });
  });
});
