import { Turns } from "../../room/give-way.ts";
import { KB, MAX_SEGMENT_BYTES, MB } from "../../room/limits.ts";
import { readMember, sourceOfBytes } from "../../room/recording/gzip.ts";
import type { Env } from "../env.ts";
import { readContents } from "./contents.ts";
import { getBytes } from "./objects.ts";
import { addressOf, type Piece } from "./piece.ts";
import type { SessionRow } from "./sessions.ts";
import { rebuildIndex } from "./stitched-index.ts";

/** Pieces are a few KB each, so one read serves many of them. */
const EXTENT_BYTES = 512 * KB;
/** A Worker may have six connections waiting: the read that is needed now, and these. */
const READ_AHEAD = { extents: 5, bytes: 2 * MB };
/** A batch holds segments and tracks, which a recording has far apart, so its bytes are wanted more than once. */
const CACHE_BYTES = 8 * MB;

/** Neighbouring pieces of one object, which are read together. */
interface Extent {
  key: string;
  offset: number;
  length: number;
}

interface Location {
  piece: Piece;
  /** Its place in the list of extents. */
  extent: number;
}

/** Groups pieces into extents, listed in the order in which a recording first needs them. */
function planReads(pieces: Piece[]): { extents: Extent[]; locations: Map<string, Location> } {
  const extents: Extent[] = [];
  const locations = new Map<string, Location>();
  const byBlock = new Map<string, number>();
  for (const piece of pieces) {
    const { key, offset, bytes } = piece;
    const block = `${key}:${Math.floor(offset / EXTENT_BYTES)}`;
    const extent = byBlock.get(block) ?? extents.length;
    const before = extents[extent] ?? { offset, length: bytes };
    const start = Math.min(before.offset, offset);
    const end = Math.max(before.offset + before.length, offset + bytes);
    extents[extent] = { key, offset: start, length: end - start };
    byBlock.set(block, extent);
    locations.set(addressOf(piece), { piece, extent });
  }
  return { extents, locations };
}

/** Reads the bytes of a session's pieces, several objects ahead, and follows them when a stitch moves them. */
export class PieceReader {
  readonly #env: Env;
  readonly #session: SessionRow;
  #plan: ReturnType<typeof planReads>;
  /** The least recently used comes first. */
  readonly #cache = new Map<Extent, Promise<Uint8Array<ArrayBuffer> | undefined>>();
  #cachedBytes = 0;
  readonly #turns = new Turns();
  /** The keys of objects that are gone, and whose pieces were already looked for elsewhere. */
  readonly #lost = new Set<string>();

  constructor(env: Env, session: SessionRow, pieces: Piece[]) {
    this.#env = env;
    this.#session = session;
    this.#plan = planReads(pieces);
  }

  /** A piece's gzip member. Resolves to nothing when the bytes are gone from the bucket. */
  async member(asked: Piece): Promise<Uint8Array<ArrayBuffer> | undefined> {
    for (;;) {
      const location = this.#plan.locations.get(addressOf(asked));
      const extent = location && this.#plan.extents[location.extent];
      if (!extent || location.piece.bytes === 0 || this.#lost.has(extent.key)) return undefined;
      const reading = this.#read(extent);
      this.#readAhead(location.extent);
      const start = location.piece.offset - extent.offset;
      const member = (await reading)?.subarray(start, start + location.piece.bytes);
      if (member) return member;
      await this.#relocate(extent.key);
    }
  }

  /** A piece's line of JSON. Resolves to nothing when the bytes are gone or damaged. */
  async line(piece: Piece): Promise<Uint8Array | undefined> {
    // With the bytes at hand, a reader of many pieces would otherwise never leave the thread.
    await this.#turns.wait();
    const bytes = await this.member(piece);
    const member = bytes && (await readMember(sourceOfBytes(bytes), 0, MAX_SEGMENT_BYTES + 1));
    return typeof member === "object" ? member.data : undefined;
  }

  #read(extent: Extent): Promise<Uint8Array<ArrayBuffer> | undefined> {
    const { key, ...range } = extent;
    const reading = this.#cache.get(extent) ?? getBytes(this.#env, key, range);
    this.#forget(extent);
    for (const oldest of this.#cache.keys()) {
      if (this.#cachedBytes + extent.length <= CACHE_BYTES) break;
      this.#forget(oldest);
    }
    this.#cache.set(extent, reading);
    this.#cachedBytes += extent.length;
    // A read that failed is made again when it is next needed.
    reading.catch(() => this.#forget(extent));
    return reading;
  }

  #forget(extent: Extent): void {
    if (this.#cache.delete(extent)) this.#cachedBytes -= extent.length;
  }

  #readAhead(current: number): void {
    let bytes = 0;
    for (const extent of this.#plan.extents.slice(current + 1, current + 1 + READ_AHEAD.extents)) {
      bytes += extent.length;
      if (bytes > READ_AHEAD.bytes) break;
      if (extent.length > 0 && !this.#cache.has(extent)) void this.#read(extent);
    }
  }

  /** Finds the pieces of an object that is gone. Nearly always a stitch has replaced it, and D1 says with what. */
  async #relocate(key: string): Promise<void> {
    let { session, pieces } = await readContents(this.#env, this.#session);
    if (pieces.some((piece) => piece.key === key)) {
      const salvaged = new Map((await rebuildIndex(this.#env, session)).map((piece) => [piece.hash, piece]));
      pieces = pieces.map((piece) => salvaged.get(piece.hash) ?? piece);
    }
    this.#plan = planReads(pieces);
    this.#lost.add(key);
  }
}
