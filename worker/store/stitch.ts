import { and, eq, exists, lte, sql } from "drizzle-orm";
import type { Env } from "../env.ts";
import { database } from "./database.ts";
import { epochOf, indexKey, newStitchedKey, piecesPrefix } from "./keys.ts";
import { deleteUnder, putChunks } from "./objects.ts";
import { type Contents, type Piece, PieceReader, readContents, type StitchedPiece } from "./pieces.ts";
import { pieces, sessions } from "./schema.ts";
import type { SessionRow } from "./sessions.ts";

/** Each is a subrequest, of an invocation's 10,000. */
const MAX_LOOSE_PER_STITCH = 4000;

function looseArrivals({ pieces }: Contents): number[] {
  return pieces.flatMap(({ arrival }) => arrival ?? []).sort((a, b) => a - b);
}

async function writeStitched(
  env: Env,
  session: SessionRow,
  included: Piece[],
  onStep: () => Promise<void>,
): Promise<string> {
  const key = newStitchedKey(session);
  const reader = new PieceReader(env, session);
  const index: StitchedPiece[] = [];
  async function* members(): AsyncGenerator<Uint8Array> {
    let offset = 0;
    for (const piece of included) {
      // One that is gone keeps its place in the index, where it reads as damaged.
      const member = (await reader.read(piece)) ?? new Uint8Array();
      const { key: _key, arrival: _arrival, ...listed } = piece;
      index.push({ ...listed, offset, bytes: member.length });
      offset += member.length;
      yield member;
      await onStep();
    }
  }
  await putChunks(env, key, members());
  await env.BUCKET.put(indexKey(key), JSON.stringify(index));
  return key;
}

/** Changes nothing if the session was deleted or stitched meanwhile. A piece that arrived meanwhile stays loose. */
async function commit(
  env: Env,
  { arrival, epoch }: SessionRow,
  key: string,
  lastLoose: number,
): Promise<boolean> {
  const db = database(env);
  const committed = db
    .select()
    .from(sessions)
    .where(and(eq(sessions.arrival, arrival), eq(sessions.stitched, key)));
  const [changed] = await db.batch([
    db
      .update(sessions)
      .set({ stitched: key, epoch: sql`epoch + 1` })
      .where(and(eq(sessions.arrival, arrival), eq(sessions.epoch, epoch)))
      .returning({ id: sessions.id }),
    db
      .delete(pieces)
      .where(and(eq(pieces.session, arrival), lte(pieces.arrival, lastLoose), exists(committed))),
  ]);
  return changed.length > 0;
}

/** What was written in an earlier epoch can no longer be listed, so whatever is not listed now is waste. */
async function prune(env: Env, { session, pieces }: Contents): Promise<void> {
  const listed = new Set(pieces.map(({ key }) => key));
  if (session.stitched) listed.add(session.stitched).add(indexKey(session.stitched));
  await deleteUnder(env, piecesPrefix(session), (key) => epochOf(key) < session.epoch && !listed.has(key));
}

/** Folds a session's loose pieces into one file, or as many as one invocation can. */
export async function stitch(
  env: Env,
  found: SessionRow,
  onStep: () => Promise<void>,
): Promise<{ session: SessionRow; hasMore: boolean }> {
  let contents = await readContents(env, found);
  const loose = looseArrivals(contents);
  const lastLoose = loose.slice(0, MAX_LOOSE_PER_STITCH).at(-1);
  if (lastLoose !== undefined) {
    const included = contents.pieces.filter(({ arrival = 0 }) => arrival <= lastLoose);
    const key = await writeStitched(env, contents.session, included, onStep);
    if (!(await commit(env, contents.session, key, lastLoose))) await env.BUCKET.delete([key, indexKey(key)]);
    contents = await readContents(env, found);
  }
  await prune(env, contents);
  return { session: contents.session, hasMore: loose.length > MAX_LOOSE_PER_STITCH };
}
