import { and, eq, type SQL, sql } from "drizzle-orm";
import { MAX_TRACK_BYTES_PER_SESSION } from "../../room/limits.ts";
import { factsOf } from "../../room/protocol/segment-facts.ts";
import type { Segment } from "../../room/recording/segment.ts";
import { sessionHeaderOf } from "../../room/recording/stream.ts";
import type { TrackCut } from "../../room/recording/track.ts";
import type { Env } from "../env.ts";
import { readAllContents } from "./contents.ts";
import { anyOf, type Database, database, runBatch, type Statement } from "./database.ts";
import { deletionOf } from "./deletion.ts";
import { fileFindings } from "./file-bugs.ts";
import { type JobRequest, requestJob } from "./jobs.ts";
import { labelSession } from "./labels.ts";
import { addressOf, type IndexEntry, NO_TRACK, type Piece, type PieceContent, sumsOf } from "./piece.ts";
import { chainOf } from "./retention-order.ts";
import { batches, games, sessions, tombstones, tracks } from "./schema.ts";
import { addToSums, arrivalOf, forgetCheck, type SessionChange, type SessionRow } from "./sessions.ts";
import { beginTracks, lastSeqsOf, TRACK_KEY } from "./track-seqs.ts";

/** The producers whose cut a session remembers. */
export const MAX_TRACK_CUTS = 16;

/** A segment or a track segment that has been checked, and is ready to be stored. */
export type ParsedSegment = PieceContent & {
  entry: Omit<IndexEntry, "offset">;
  /** Of its JSON text. */
  size: number;
  /** The line that a recording will hold. */
  member: Uint8Array;
};

/** What the store holds under a session's id. */
export interface StoredState {
  session: SessionRow | undefined;
  /** By address: at least those of the pieces that were asked about. */
  pieces: Map<string, Piece>;
  /** The `arrival` of the session's latest batch, or 0. */
  lastBatch: number;
  /** How many times the id was deleted. */
  deletions: number;
}

/** The session that a batch was checked against. The batch is refused if that has changed since. */
export type Target = Pick<SessionRow, "id" | "generation" | "epoch" | "game" | "room" | "creator"> & {
  /** Missing while the row has yet to be made. */
  header?: SessionRow["header"];
  /** The `arrival` of a session that holds the id, and is deleted to make way. */
  replaces?: number;
};

/** Pieces that are end to end in one object. */
export interface Batch {
  key: string;
  pieces: ParsedSegment[];
  /** Those of them that take the place of a damaged copy, and so are counted already. */
  mended: Set<ParsedSegment>;
}

/** One query, as long as each of the pieces comes after the last of its track, as a room's do. */
export async function readStoredState(env: Env, id: string, asked: ParsedSegment[]): Promise<StoredState> {
  const row = await database(env)
    .select({
      session: sessions,
      deletions: sql<number>`coalesce(${tombstones.generation} + 1, 0)`,
      lastBatch: sql<number>`coalesce((select max(arrival) from batches where session = sessions.arrival), 0)`,
      lastSeqs: lastSeqsOf(asked.flatMap(({ track, entry }) => (track ? entry.track : []))),
    })
    .from(sql`(select 1)`)
    .leftJoin(sessions, eq(sessions.id, id))
    .leftJoin(tombstones, eq(tombstones.id, id))
    .get();
  const { session, deletions = 0, lastBatch = 0, lastSeqs = {} } = row ?? {};
  const state = { session: session ?? undefined, pieces: new Map(), lastBatch, deletions };
  const lastSeqOf = (track: string): number =>
    (track === NO_TRACK ? session?.lastSeq : lastSeqs[track]) ?? -1;
  if (!session || asked.every(({ entry }) => entry.seq > lastSeqOf(entry.track))) return state;
  for await (const { pieces } of readAllContents(env, [session.arrival])) {
    return { ...state, pieces: new Map(pieces.map((piece) => [addressOf(piece), piece])) };
  }
  return readStoredState(env, id, asked);
}

/** The target's `arrival`, or null if it is not as it was. A null breaks a constraint, which undoes the whole batch. */
function arrivalIfUnchanged({ id, generation, game, creator }: Target, condition?: SQL): SQL<number> {
  const isTarget = and(
    sql`id = ${id} and life = ${generation} and game = ${game} and creator = ${creator}`,
    sql`not exists (select 1 from tombstones where id = ${id} and life >= ${generation})`,
    condition,
  );
  return sql`(select arrival from sessions where ${isTarget})`;
}

function createSession(db: Database, target: Target): Statement[] {
  const { id, generation, game, room, creator, header, replaces } = target;
  if (header !== undefined) return [];
  return [
    ...(replaces === undefined ? [] : deletionOf(db, eq(sessions.arrival, replaces))),
    db.insert(games).values({ slug: game }).onConflictDoNothing(),
    db
      .insert(sessions)
      .values({ id, generation, game, room, creator, startedAt: Date.now() })
      .onConflictDoNothing(),
  ];
}

/** Gives a session what all its segments say alike. */
function setHeader(db: Database, { id }: Target, segment: Segment): Statement {
  const header = sessionHeaderOf(segment.header);
  return db
    .update(sessions)
    .set({ header, build: header.build, startedAt: header.startedAt, startTick: header.firstTick ?? 0 })
    .where(and(eq(sessions.id, id), sql`header is null`));
}

/**
 * Puts a session that a reload began in the chain of the one before it. Such a session goes on from another build,
 * or else the room had to restart it, and says so in its log.
 */
function joinChain(db: Database, { id, game, room }: Target, segments: Segment[]): Statement[] {
  const isReload = segments.some(({ log }) => log.some(({ by, kind }) => by === "room" && kind === "reload"));
  const opening = segments.find(({ header }) => header.seq === 0)?.header;
  const { continues, build, startedAt } = opening ?? segments[0]?.header ?? {};
  if (!isReload && !opening?.continues) return [];
  const before = continues
    ? sql`id = ${continues} and (${Number(isReload)} or build != ${build})`
    : sql`room = ${room} and startedAt <= ${startedAt} and id != ${id}`;
  const chain = sql`(select ${chainOf} from sessions where +game = ${game} and ${before}
    order by startedAt desc, arrival desc limit 1)`;
  return [
    db
      .update(sessions)
      .set({ chain })
      .where(and(eq(sessions.id, id), sql`chain is null`)),
  ];
}

function insertBatch(db: Database, target: Target, { key, pieces }: Batch, unchanged: SQL): Statement {
  let end = 0;
  const entries = pieces.map(({ entry }): IndexEntry => {
    end += entry.bytes;
    return { ...entry, offset: end - entry.bytes };
  });
  return db.insert(batches).values({ session: arrivalIfUnchanged(target, unchanged), key, pieces: entries });
}

/** Whether no batch after `lastBatch` holds any of these addresses. */
function whereAddressesFree(pieces: ParsedSegment[], lastBatch: number): SQL {
  return sql`not exists (select 1 from batches, json_each(batches.pieces) as piece
    where batches.session = sessions.arrival and batches.arrival > ${lastBatch}
    and (piece.value ->> 'track') || '/' || (piece.value ->> 'seq') in ${anyOf(pieces.map(({ entry }) => addressOf(entry)))})`;
}

/** What segments change in their session's row, beside its sums. */
function progressOf(segments: Segment[], heardAt: number): SessionChange {
  if (segments.length === 0) return {};
  const headers = segments.map(({ header }) => header);
  const first = headers.find(({ seq }) => seq === 0);
  return {
    ...(first && { startTick: first.startTick }),
    ...(headers.some(({ keyframe }) => keyframe) && { hasKeyframe: true }),
    ...(headers.some(({ final }) => final) && { ended: true }),
    ...(segments.some(({ cues }) => cues.some((cue) => cue.type === "input" && !cue.bot)) && {
      played: true,
    }),
    heardAt: sql`max(heardAt, ${heardAt})`,
    endTick: sql`max(endTick, ${Math.max(...headers.map(({ endTick }) => endTick))})`,
    lastSeq: sql`max(lastSeq, ${Math.max(...headers.map(({ seq }) => seq))})`,
  };
}

/**
 * Lists a batch whose bytes are in R2, in one transaction. All of it fails if another request has taken one of
 * its addresses since `lastBatch`, so the session's sums are exact. Gives the jobs that it asked for besides `requests`.
 */
export async function admitBatch(
  env: Env,
  target: Target,
  batch: Batch,
  { lastBatch, heardAt, requests }: { lastBatch: number; heardAt: number; requests: JobRequest[] },
): Promise<JobRequest[]> {
  const db = database(env);
  const added = batch.pieces.filter((piece) => !batch.mended.has(piece));
  const segments = added.flatMap(({ segment }) => segment ?? []);
  const facts = segments.map(factsOf);
  const { result } = facts.find((each) => each.result !== undefined) ?? {};
  const trackBytes = added.reduce((sum, { track, size }) => sum + (track ? size : 0), 0);
  const [first] = segments;
  const agrees = first
    ? sql`build = ${first.header.build} and header ->> 'tickRate' = ${first.header.tickRate}`
    : sql`true`;
  const unchanged = sql`epoch = ${target.epoch} and ${agrees} and ${whereAddressesFree(batch.pieces, lastBatch)}
    and trackBytes + ${trackBytes} <= ${MAX_TRACK_BYTES_PER_SESSION}`;
  const findings = facts.flatMap(({ findings }) => findings);
  const filing = first ? await fileFindings(env, { ...target, header: first.header }, findings) : [];
  const followUps: JobRequest[] =
    filing.length > 0 ? [{ task: { kind: "retry-bugs", game: target.game } }] : [];
  await runBatch(env, [
    ...createSession(db, target),
    ...(first && !target.header ? [setHeader(db, target, first)] : []),
    insertBatch(db, target, batch, unchanged),
    db
      .update(sessions)
      .set({
        ...addToSums({ ...sumsOf(added.map(({ entry }) => entry)), trackBytes, mends: batch.mended.size }),
        ...progressOf(segments, heardAt),
        ...(result !== undefined && { result }),
        ...(facts.some(({ flags }) => flags.length > 0) && { flagged: true }),
      })
      .where(eq(sessions.id, target.id)),
    ...(batch.mended.size > 0 ? forgetCheck(db, target.id) : []),
    ...joinChain(db, target, segments),
    ...beginTracks(
      db,
      target.id,
      added.flatMap(({ track }) => track?.header ?? []),
    ),
    ...labelSession(db, target.id, facts),
    ...filing,
    ...[...requests, ...followUps].map((request) => requestJob(db, request)),
  ]);
  return followUps;
}

/** Remembers, for each producer, the earliest tick at which its track was refused. */
export async function noteCuts(env: Env, target: Target, cuts: TrackCut[]): Promise<void> {
  if (cuts.length === 0) return;
  const db = database(env);
  const latestFirst = cuts.toSorted((a, b) => b.tick - a.tick);
  const earliest = new Map(latestFirst.map((cut) => [`${cut.kind}/${cut.producer}`, cut]));
  const note = ({ kind, producer, tick, reason }: TrackCut): Statement =>
    db
      .insert(tracks)
      .select(
        sql`select ${arrivalIfUnchanged(target)}, ${kind}, ${producer}, ${tick}, ${reason}, null
          where ${MAX_TRACK_CUTS} > (select count(*) from tracks where session = ${arrivalOf(target.id)}
            and cutTick is not null and (kind, producer) != (${kind}, ${producer}))`,
      )
      .onConflictDoUpdate({
        target: TRACK_KEY,
        set: { cutTick: tick, cutReason: reason },
        setWhere: sql`cutTick is null or cutTick > ${tick}`,
      });
  await runBatch(env, [
    ...createSession(db, target),
    ...[...earliest.values()].slice(0, MAX_TRACK_CUTS).map(note),
  ]);
}
