import { and, eq, inArray, type SQL } from "drizzle-orm";
import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { KB } from "../../room/limits.ts";
import type { Env } from "../env.ts";
import { anyOf, database } from "./database.ts";
import { indexKey } from "./keys.ts";
import { getBytes } from "./objects.ts";
import { pieces, sessions } from "./schema.ts";
import { findByArrival, type SessionRow, sessionDeleted } from "./sessions.ts";

/** Segments are a few KB each, so one read of a stitched file serves many of them. */
const READ_AHEAD_BYTES = 512 * KB;

const indexSchema = z.array(
  z.object({
    track: z.string(),
    seq: z.int(),
    startTick: z.int(),
    endTick: z.int(),
    keyframe: z.boolean(),
    final: z.boolean(),
    hash: z.string(),
    offset: z.int(),
    bytes: z.int(),
  }),
);

/** One line of a stitched file's index. */
export type StitchedPiece = z.infer<typeof indexSchema>[number];

/** A segment or a track segment, and where its gzip member is. Only a loose one has an `arrival`. */
export type Piece = StitchedPiece & { key: string; arrival?: number };

/** The `track` of a piece that is a segment. */
export const NO_TRACK = "";

/** A session and its pieces at one moment: segments by `seq`, then each track by `seq`. */
export interface Contents {
  session: SessionRow;
  pieces: Piece[];
}

/** The pieces in a session's stitched file. Resolves to nothing when a later stitch has replaced that file. */
export async function readStitched(
  env: Env,
  { arrival, id, stitched }: SessionRow,
): Promise<Piece[] | undefined> {
  if (stitched === null) return [];
  const object = await env.BUCKET.get(indexKey(stitched));
  if (object) return indexSchema.parse(await object.json()).map((piece) => ({ ...piece, key: stitched }));
  if ((await findByArrival(env, arrival))?.stitched !== stitched) return undefined;
  throw new TickreelError("invalid-recording", `the index of session ${id} is gone from the bucket`);
}

function byAddress(a: Piece, b: Piece): number {
  if (a.track === b.track) return a.seq - b.seq;
  return a.track < b.track ? -1 : 1;
}

/** The contents of many sessions with two queries, one session at a time. Deleted ones are left out. */
export async function* readAllContents(
  env: Env,
  arrivals: number[],
  track?: string,
): AsyncGenerator<Contents> {
  if (arrivals.length === 0) return;
  const db = database(env);
  const ofTrack: SQL | undefined = track === undefined ? undefined : eq(pieces.track, track);
  const [rows, allLoose] = await db.batch([
    db
      .select()
      .from(sessions)
      .where(inArray(sessions.arrival, anyOf(arrivals))),
    db
      .select()
      .from(pieces)
      .where(and(inArray(pieces.session, anyOf(arrivals)), ofTrack)),
  ]);
  const loose = new Map(rows.map(({ arrival }): [number, Piece[]] => [arrival, []]));
  for (const { session, ...piece } of allLoose) loose.get(session)?.push({ ...piece, offset: 0 });
  for (const session of rows) {
    const stitched = await readStitched(env, session);
    if (!stitched) {
      yield* readAllContents(env, [session.arrival], track);
      continue;
    }
    const wanted = stitched.filter((piece) => piece.track === (track ?? piece.track));
    yield { session, pieces: wanted.concat(loose.get(session.arrival) ?? []).sort(byAddress) };
  }
}

export async function readContents(
  env: Env,
  { arrival, id }: Pick<SessionRow, "arrival" | "id">,
): Promise<Contents> {
  for await (const contents of readAllContents(env, [arrival])) return contents;
  throw sessionDeleted(id);
}

/** Reads pieces' bytes, and follows them when a stitch moves them meanwhile. */
export class PieceReader {
  readonly #env: Env;
  readonly #session: SessionRow;
  #moved = new Map<string, Piece>();
  #window: { key: string; offset: number; bytes: Uint8Array<ArrayBuffer> } | undefined;

  constructor(env: Env, session: SessionRow) {
    this.#env = env;
    this.#session = session;
  }

  /** Resolves to nothing when the bytes are gone from the bucket. */
  async read(asked: Piece): Promise<Uint8Array<ArrayBuffer> | undefined> {
    let piece = this.#moved.get(asked.hash) ?? asked;
    while (piece.bytes > 0) {
      const bytes = await this.#readAt(piece);
      if (bytes) return bytes;
      const now = await readContents(this.#env, this.#session);
      this.#moved = new Map(now.pieces.map((each) => [each.hash, each]));
      const moved = this.#moved.get(piece.hash);
      if (!moved || moved.key === piece.key) break;
      piece = moved;
    }
    return undefined;
  }

  async #readAt({ key, offset, bytes, arrival }: Piece): Promise<Uint8Array<ArrayBuffer> | undefined> {
    if (arrival !== undefined) return getBytes(this.#env, key);
    let window = this.#window;
    if (
      window?.key !== key ||
      offset < window.offset ||
      offset + bytes > window.offset + window.bytes.length
    ) {
      const read = await getBytes(this.#env, key, { offset, length: Math.max(bytes, READ_AHEAD_BYTES) });
      if (!read) return undefined;
      window = { key, offset, bytes: read };
      this.#window = window;
    }
    return window.bytes.subarray(offset - window.offset, offset - window.offset + bytes);
  }
}
