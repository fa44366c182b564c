import { concatBytes } from "@noble/hashes/utils.js";
import CRC32 from "crc-32";
import { Gunzip, gzipSync } from "fflate";
import { KB } from "../limits.ts";

/** Small, since a chunk may inflate a thousandfold before its size can be checked. */
const CHUNK_BYTES = 16 * KB;
const MAGIC = Uint8Array.of(0x1f, 0x8b, 0x08);
const HEADER_BYTES = 10;

/** Bytes that can be read at any offset, such as a file. A read that passes the end is short. */
export interface ByteSource {
  size: number;
  read(offset: number, length: number): Promise<Uint8Array>;
}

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

/** The data of the member that begins at `start`, and the offset just after it. */
export async function readMember(
  source: ByteSource,
  start: number,
  maxBytes: number,
): Promise<{ data: Uint8Array; end: number } | "damaged" | "too-large"> {
  const stored: Uint8Array[] = [];
  const inflated: Uint8Array[] = [];
  let size = 0;
  const gunzip = new Gunzip((chunk) => {
    inflated.push(chunk);
    size += chunk.length;
  });
  gunzip.onmember = () => {
    throw new Error("the next member begins");
  };
  for (let offset = start; offset < source.size && size <= maxBytes; offset += CHUNK_BYTES) {
    const chunk = await source.read(offset, CHUNK_BYTES);
    stored.push(chunk);
    try {
      gunzip.push(chunk);
    } catch {
      // This member or the next may be the bad one. The trailer decides.
      break;
    }
  }
  if (size > maxBytes) return "too-large";

  // fflate checks no CRC. Finding the trailer that this data should have both checks it and marks the end.
  const data = concatBytes(...inflated);
  const trailer = new DataView(new ArrayBuffer(8));
  trailer.setInt32(0, CRC32.buf(data), true);
  trailer.setUint32(4, data.length, true);
  const at = indexOfBytes(concatBytes(...stored), new Uint8Array(trailer.buffer), HEADER_BYTES);
  return at < 0 || data.length === 0 ? "damaged" : { data, end: start + at + trailer.byteLength };
}
