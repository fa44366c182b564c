import { concatBytes } from "@noble/hashes/utils.js";
import CRC32 from "crc-32";
import { Gunzip, gzipSync } from "fflate";
import { KB } from "../limits.ts";

/** Small, since a chunk may inflate a thousandfold before its size can be checked. */
const CHUNK_BYTES = 16 * KB;
/** Most damage shows within this many bytes of a member's start, so each member is first tried on these. */
const FIRST_STEP_BYTES = 256;
const WINDOW_BYTES = 256 * KB;
/** What a scan may read again after damage, besides as much as the source's own size. */
const REREAD_ALLOWANCE_BYTES = 256 * KB;
/** Stops fflate at the end of a member. Made once, since an error's stack costs more than a short member does. */
const NEXT_MEMBER = new Error("the next member begins");
const MAGIC = Uint8Array.of(0x1f, 0x8b, 0x08);
const HEADER_BYTES = 10;

/** Bytes that can be read at any offset, such as a file. A read that passes the end is short. */
export interface ByteSource {
  size: number;
  read(offset: number, length: number): Promise<Uint8Array>;
}

/** A source for bytes that are already in memory. */
export function sourceOfBytes(bytes: Uint8Array): ByteSource {
  return { size: bytes.length, read: async (offset, length) => bytes.subarray(offset, offset + length) };
}

/** One gzip member. Equal data gives equal bytes. */
export function gzipMember(data: Uint8Array): Uint8Array<ArrayBuffer> {
  return gzipSync(data, { mtime: 0 });
}

function indexOfBytes(bytes: Uint8Array, sought: Uint8Array, from: number): number {
  const [first = 0] = sought;
  for (let at = bytes.indexOf(first, from); at >= 0; at = bytes.indexOf(first, at + 1)) {
    if (sought.every((byte, index) => bytes[at + index] === byte)) return at;
  }
  return -1;
}

/** Where the next member may begin, at or after `from`. */
export async function findMember(source: ByteSource, from: number): Promise<number | undefined> {
  for (let offset = from; offset < source.size; offset += CHUNK_BYTES) {
    const at = indexOfBytes(await source.read(offset, CHUNK_BYTES + MAGIC.length), MAGIC, 0);
    if (at >= 0) return offset + at;
  }
  return undefined;
}

/** A member's data and the offset just after it, or why there is none. */
export type Member = { data: Uint8Array; end: number } | "damaged" | "too-large";

/** Reads the member at `start`, and says how far into the source it had to look. */
async function inflateMember(
  source: ByteSource,
  start: number,
  maxBytes: number,
): Promise<{ member: Member; reach: number }> {
  const stored: Uint8Array[] = [];
  const inflated: Uint8Array[] = [];
  let size = 0;
  const gunzip = new Gunzip((chunk) => {
    inflated.push(chunk);
    size += chunk.length;
  });
  gunzip.onmember = () => {
    throw NEXT_MEMBER;
  };
  let reach = start;
  let unread: Uint8Array = new Uint8Array();
  for (
    let step = FIRST_STEP_BYTES;
    reach < source.size && size <= maxBytes;
    step = Math.min(8 * step, CHUNK_BYTES)
  ) {
    if (unread.length === 0) unread = await source.read(reach, CHUNK_BYTES);
    const chunk = unread.subarray(0, step);
    if (chunk.length === 0) break;
    unread = unread.subarray(step);
    reach += chunk.length;
    stored.push(chunk);
    try {
      gunzip.push(chunk);
    } catch {
      // This member or the next may be the bad one. The trailer decides.
      break;
    }
  }
  if (size > maxBytes) return { member: "too-large", reach };
  if (size === 0) return { member: "damaged", reach };

  // fflate checks no CRC. Finding the trailer that this data should have both checks it and marks the end.
  const data = concatBytes(...inflated);
  const trailer = new DataView(new ArrayBuffer(8));
  trailer.setInt32(0, CRC32.buf(data), true);
  trailer.setUint32(4, data.length, true);
  const at = indexOfBytes(concatBytes(...stored), new Uint8Array(trailer.buffer), HEADER_BYTES);
  return { member: at < 0 ? "damaged" : { data, end: start + at + trailer.byteLength }, reach };
}

/** The member that begins at `start`. */
export async function readMember(source: ByteSource, start: number, maxBytes: number): Promise<Member> {
  return (await inflateMember(source, start, maxBytes)).member;
}

/** The source with its latest window in memory, since a scan through damage reads the same bytes many times. */
function buffered(source: ByteSource): ByteSource {
  let window: { start: number; bytes: Uint8Array } = { start: 0, bytes: new Uint8Array() };
  return {
    size: source.size,
    async read(offset, length) {
      const end = Math.min(offset + length, source.size);
      if (offset < window.start || end > window.start + window.bytes.length) {
        window = { start: offset, bytes: await source.read(offset, Math.max(length, WINDOW_BYTES)) };
      }
      return window.bytes.subarray(offset - window.start, end - window.start);
    },
  };
}

/**
 * Every member of a source in order, and every damaged place where one seems to begin. A damaged member may run
 * over good ones, so the search goes back to its start; but only so often, so that no file takes quadratic time.
 */
export async function* scanMembers(
  file: ByteSource,
  maxBytes: number,
): AsyncGenerator<{ start: number; member: Member }> {
  const source = buffered(file);
  let rereadBytes = 0;
  let furthest = 0;
  for (let start: number | undefined = 0; start !== undefined && start < source.size; ) {
    const isWrittenOff: boolean = start < furthest && rereadBytes > REREAD_ALLOWANCE_BYTES + source.size;
    const { member, reach }: { member: Member; reach: number } = isWrittenOff
      ? { member: "damaged", reach: start }
      : await inflateMember(source, start, maxBytes);
    yield { start, member };
    if (typeof member === "string") {
      rereadBytes += Math.max(0, Math.min(reach, furthest) - start);
      furthest = Math.max(furthest, reach);
    }
    start = typeof member === "string" ? await findMember(source, start + 1) : member.end;
  }
}
