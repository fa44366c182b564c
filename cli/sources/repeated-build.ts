/* Opens recordings without reading the same build again and again: in a short session it is nearly all of the file. */

import { KB, MAX_BUILD_BYTES } from "../../room/limits.ts";
import { openRecording, type Recording } from "../../room/recording/file.ts";
import { type ByteSource, readMember } from "../../room/recording/gzip.ts";
import type { Build } from "../../room/sandbox/build.ts";

/** A member that holds only a build's line, or its source's. */
const BUILD_LINE = /^\{"(build|source)":[^\n]*\n$/;

/** The latest build that was read. Once it has come twice, also the bytes that held it. */
let latest: { build: Build; stored?: Uint8Array } | undefined;

/** The source without `length` bytes at `start`. */
function without(source: ByteSource, start: number, length: number): ByteSource {
  return {
    size: source.size - length,
    async read(offset, count) {
      if (offset >= start) return source.read(offset + length, count);
      const before = await source.read(offset, Math.min(count, start - offset));
      return Buffer.concat([before, await source.read(start + length, count - before.length)]);
    },
  };
}

/** The stored bytes of the build's lines that begin at `start`. */
async function readBuildLines(source: ByteSource, start: number): Promise<Uint8Array> {
  let end = start;
  for (;;) {
    const member = await readMember(source, end, MAX_BUILD_BYTES + KB);
    if (typeof member === "string" || !BUILD_LINE.test(new TextDecoder().decode(member.data))) break;
    end = member.end;
  }
  return source.read(start, end - start);
}

/** As `openRecording`. Where the build's lines are, byte for byte, those of the file before, they are skipped. */
export async function openSkippingRepeatedBuild(source: ByteSource): Promise<Recording> {
  const known = latest;
  const manifest = known && (await readMember(source, 0, 64 * KB));
  const start = typeof manifest === "object" ? manifest.end : undefined;
  if (known?.stored?.length && start !== undefined) {
    const { build, stored } = known;
    if (Buffer.compare(await source.read(start, stored.length), stored) === 0) {
      const recording = await openRecording(without(source, start, stored.length));
      if (recording.stream.header.build === build.info.hash) return { ...recording, build };
    }
  }
  const recording = await openRecording(source);
  const { build } = recording;
  const isRepeat = start !== undefined && build?.info.hash === known?.build.info.hash;
  latest = build && { build, stored: isRepeat ? await readBuildLines(source, start) : undefined };
  return recording;
}
