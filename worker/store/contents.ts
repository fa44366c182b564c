import { inArray } from "drizzle-orm";
import type { Env } from "../env.ts";
import { anyOf, database } from "./database.ts";
import { saveRequests } from "./jobs.ts";
import { inRecordingOrder, type Piece } from "./piece.ts";
import { batches, sessions } from "./schema.ts";
import { findByArrival, type SessionRow, sessionDeleted } from "./sessions.ts";
import { readIndex, rebuildIndex } from "./stitched-index.ts";

/** A session and its pieces at one moment, in the order of a recording. */
export interface Contents {
  session: SessionRow;
  pieces: Piece[];
  /** The stitched file's index is damaged, and the next stitch will replace it. */
  isRebuilt: boolean;
}

/** The pieces in a session's stitched file. Resolves to nothing when a later stitch has replaced that file. */
async function readStitched(env: Env, session: SessionRow): Promise<Omit<Contents, "session"> | undefined> {
  const isReplaced = async (): Promise<boolean> =>
    (await findByArrival(env, session.arrival))?.stitched !== session.stitched;
  const indexed = await readIndex(env, session);
  if (indexed) return { pieces: indexed, isRebuilt: false };
  if (await isReplaced()) return undefined;
  const pieces = await rebuildIndex(env, session);
  if (await isReplaced()) return undefined;
  await saveRequests(env, [{ task: { kind: "stitch", session: session.id } }]);
  return { pieces, isRebuilt: true };
}

/** The contents of many sessions with two queries, one session at a time. Deleted ones are left out. */
export async function* readAllContents(env: Env, arrivals: number[]): AsyncGenerator<Contents> {
  if (arrivals.length === 0) return;
  const db = database(env);
  const [rows, allBatches] = await db.batch([
    db
      .select()
      .from(sessions)
      .where(inArray(sessions.arrival, anyOf(arrivals))),
    db
      .select()
      .from(batches)
      .where(inArray(batches.session, anyOf(arrivals)))
      .orderBy(batches.session, batches.arrival),
  ]);
  const loose = new Map(rows.map(({ arrival }): [number, Piece[]] => [arrival, []]));
  for (const { session, arrival, key, pieces } of allBatches) {
    loose.get(session)?.push(...pieces.map((entry) => ({ ...entry, key, batch: arrival })));
  }
  for (const session of rows) {
    const stitched = await readStitched(env, session);
    if (!stitched) {
      yield* readAllContents(env, [session.arrival]);
      continue;
    }
    // An address comes twice only where an import has mended it, and then the later copy is the sound one.
    const pieces = inRecordingOrder(stitched.pieces.concat(loose.get(session.arrival) ?? []));
    yield { session, pieces, isRebuilt: stitched.isRebuilt };
  }
}

export async function readContents(
  env: Env,
  { arrival, id }: Pick<SessionRow, "arrival" | "id">,
): Promise<Contents> {
  for await (const contents of readAllContents(env, [arrival])) return contents;
  throw sessionDeleted(id);
}
