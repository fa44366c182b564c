import { and, eq, exists, lte, sql } from "drizzle-orm";
import type { Env } from "../env.ts";
import { type Contents, readContents } from "./contents.ts";
import { database } from "./database.ts";
import { epochOf, indexKey, newStitchedKey, piecesPrefix } from "./keys.ts";
import { deleteObjects, deleteUnder, putChunks } from "./objects.ts";
import { type IndexEntry, type Piece, sumsOf } from "./piece.ts";
import { PieceReader } from "./piece-reader.ts";
import { batches, sessions } from "./schema.ts";
import { addToSums, type SessionChange, type SessionRow } from "./sessions.ts";
import { writeIndex } from "./stitched-index.ts";
import { advanceTracks } from "./track-seqs.ts";

/** Each may take a subrequest, of an invocation's 10,000. */
const MAX_LOOSE_PER_STITCH = 4000;

/** A stitched file, as a session's row names it. */
interface Stitched {
  stitched: string;
  indexHash: string;
}

async function writeStitched(
  env: Env,
  session: SessionRow,
  included: Piece[],
  onStep: () => Promise<void>,
): Promise<Stitched> {
  const stitched = newStitchedKey(session);
  const reader = new PieceReader(env, session, included);
  const index: IndexEntry[] = [];
  async function* members(): AsyncGenerator<Uint8Array> {
    let offset = 0;
    for (const piece of included) {
      // One that is gone keeps its place in the index, where it reads as damaged.
      const member = (await reader.member(piece)) ?? new Uint8Array();
      const { key: _key, batch: _batch, ...entry } = piece;
      index.push({ ...entry, offset, bytes: member.length });
      offset += member.length;
      yield member;
      await onStep();
    }
  }
  await putChunks(env, stitched, members());
  return { stitched, indexHash: await writeIndex(env, stitched, index) };
}

/** Takes off a session's sums the pieces that were lost with its index, so that it shows their gaps. */
function recount({ session, pieces }: Contents): SessionChange {
  const found = sumsOf(pieces);
  const lost = session.segments + session.trackSegments - pieces.length;
  if (lost === 0) return {};
  return addToSums({
    segments: found.segments - session.segments,
    trackSegments: found.trackSegments - session.trackSegments,
    ticks: found.ticks - session.ticks,
    inputs: found.inputs - session.inputs,
    bytes: found.bytes - session.bytes,
    mends: Math.abs(lost) + 1,
  });
}

/** Changes nothing if the session was deleted or stitched meanwhile. A batch that arrived meanwhile stays loose. */
async function commit(env: Env, contents: Contents, file: Stitched, lastBatch: number): Promise<boolean> {
  const db = database(env);
  const { arrival, epoch } = contents.session;
  const committed = db
    .select()
    .from(sessions)
    .where(and(eq(sessions.arrival, arrival), eq(sessions.stitched, file.stitched)));
  const [changed] = await db.batch([
    db
      .update(sessions)
      .set({ ...file, epoch: sql`epoch + 1`, ...(contents.isRebuilt && recount(contents)) })
      .where(and(eq(sessions.arrival, arrival), eq(sessions.epoch, epoch)))
      .returning({ id: sessions.id }),
    advanceTracks(db, arrival),
    db
      .delete(batches)
      .where(and(eq(batches.session, arrival), lte(batches.arrival, lastBatch), exists(committed))),
  ]);
  return changed.length > 0;
}

/** Deletes what earlier epochs left unlisted, since ingest can no longer list it. */
async function prune(env: Env, { session, pieces }: Contents): Promise<void> {
  const listed = new Set(pieces.map(({ key }) => key));
  if (session.stitched) listed.add(session.stitched).add(indexKey(session.stitched));
  await deleteUnder(env, piecesPrefix(session), (key) => epochOf(key) < session.epoch && !listed.has(key));
}

/** Folds a session's batches into one file, or as many of them as one invocation can. */
export async function stitch(
  env: Env,
  found: SessionRow,
  onStep: () => Promise<void>,
): Promise<{ session: SessionRow; hasMore: boolean }> {
  let contents = await readContents(env, found);
  const loose = contents.pieces.flatMap(({ batch }) => batch ?? []).sort((a, b) => a - b);
  if (loose.length > 0 || contents.isRebuilt) {
    const lastBatch = loose.slice(0, MAX_LOOSE_PER_STITCH).at(-1) ?? 0;
    const included = contents.pieces.filter(({ batch = 0 }) => batch <= lastBatch);
    const file = await writeStitched(env, contents.session, included, onStep);
    const isCommitted = await commit(env, contents, file, lastBatch);
    if (!isCommitted) await deleteObjects(env, [file.stitched, indexKey(file.stitched)]);
    contents = await readContents(env, found);
  }
  await prune(env, contents);
  return { session: contents.session, hasMore: loose.length > MAX_LOOSE_PER_STITCH };
}
