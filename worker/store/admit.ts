import { and, eq, type SQL, sql } from "drizzle-orm";
import { MAX_TRACK_BYTES_PER_SESSION } from "../../room/limits.ts";
import { factsOf } from "../../room/protocol/segment-facts.ts";
import type { Segment } from "../../room/recording/segment.ts";
import { sessionHeaderOf } from "../../room/recording/stream.ts";
import type { TrackCut, TrackSegment } from "../../room/recording/track.ts";
import type { Env } from "../env.ts";
import { type Database, database, type Statement } from "./database.ts";
import { type JobRequest, requestJob } from "./jobs.ts";
import { labelSession } from "./labels.ts";
import { NO_TRACK, type Piece, readStitched } from "./pieces.ts";
import { games, pieces, sessions, tombstones, tracks } from "./schema.ts";
import { arrivalOf, type SessionRow } from "./sessions.ts";

/** The producers whose cut a session remembers. */
export const MAX_TRACK_CUTS = 16;

const TRACK_KEY = [tracks.session, tracks.kind, tracks.producer];

export interface Address {
  session: string;
  track: string;
  seq: number;
}

/** What the store holds at an address. */
export interface Standing {
  session: SessionRow | undefined;
  piece: Pick<Piece, "hash" | "key"> | undefined;
  /** How many times the session's id was deleted. */
  deletions: number;
}

/** The session that a piece was judged against. The piece is refused if that has changed since. */
export type Target = Pick<SessionRow, "id" | "life" | "epoch" | "game" | "room">;

export async function readStanding(env: Env, address: Address): Promise<Standing> {
  const db = database(env);
  const arrival = arrivalOf(address.session);
  const [[session], [loose], [tombstone], [track]] = await db.batch([
    db.select().from(sessions).where(eq(sessions.id, address.session)),
    db
      .select({ hash: pieces.hash, key: pieces.key })
      .from(pieces)
      .where(and(eq(pieces.session, arrival), eq(pieces.track, address.track), eq(pieces.seq, address.seq))),
    db.select().from(tombstones).where(eq(tombstones.id, address.session)),
    db
      .select({ lastSeq: tracks.lastSeq })
      .from(tracks)
      .where(and(eq(tracks.session, arrival), sql`kind || '/' || producer = ${address.track}`)),
  ]);
  // Pieces mostly come in order, and then a long session's index need not be read.
  const lastSeq = (address.track === NO_TRACK ? session?.lastSeq : track?.lastSeq) ?? -1;
  const stitched = session && !loose && address.seq <= lastSeq ? await readStitched(env, session) : [];
  if (!stitched) return readStanding(env, address);
  const piece = loose ?? stitched.find(({ track, seq }) => track === address.track && seq === address.seq);
  return { session, piece, deletions: tombstone ? tombstone.life + 1 : 0 };
}

/** The target's `arrival`, or null if it is not as it was. A null breaks a constraint, which undoes the whole batch. */
function arrivalIfUnchanged({ id, life, game }: Target, condition: SQL): SQL<number> {
  return sql`(select arrival from sessions where id = ${id} and life = ${life} and game = ${game}
    and ${condition} and not exists (select 1 from tombstones where id = ${id} and life >= ${life}))`;
}

function createSession(db: Database, { id, life, game, room }: Target): [Statement, Statement] {
  return [
    db.insert(games).values({ slug: game }).onConflictDoNothing(),
    db.insert(sessions).values({ id, life, game, room, startedAt: Date.now() }).onConflictDoNothing(),
  ];
}

type Stored = Pick<Piece, "track" | "hash" | "key" | "bytes">;

/** Lists a segment whose bytes are in R2. The whole batch fails if the address is taken, so its sums are exact. */
export async function admitSegment(
  env: Env,
  target: Target,
  { segment, stored, heardAt }: { segment: Segment; stored: Stored; heardAt: number },
  requests: JobRequest[],
): Promise<void> {
  const db = database(env);
  const { seq, startTick, endTick, keyframe, final = false } = segment.header;
  const facts = factsOf(segment);
  const header = sessionHeaderOf(segment.header);
  const first = {
    header,
    build: header.build,
    startedAt: header.startedAt,
    startTick: header.firstTick ?? 0,
  };
  const agrees = sql`epoch = ${target.epoch} and build = ${header.build} and header ->> 'tickRate' = ${header.tickRate}`;
  await db.batch([
    ...createSession(db, target),
    db
      .update(sessions)
      .set(first)
      .where(and(eq(sessions.id, target.id), sql`header is null`)),
    db.insert(pieces).values({
      ...stored,
      session: arrivalIfUnchanged(target, agrees),
      seq,
      startTick,
      endTick,
      keyframe,
      final,
    }),
    db
      .update(sessions)
      .set({
        ...(seq === 0 && { startTick }),
        ...(keyframe && { hasKeyframe: true }),
        ...(final && { ended: true }),
        ...(facts.flags.length > 0 && { flagged: true }),
        inputs: sql`inputs + ${facts.inputs}`,
        heardAt: sql`max(heardAt, ${heardAt})`,
        endTick: sql`max(endTick, ${endTick})`,
        lastSeq: sql`max(lastSeq, ${seq})`,
        ticks: sql`ticks + ${endTick - startTick}`,
        segments: sql`segments + 1`,
        bytes: sql`bytes + ${stored.bytes}`,
      })
      .where(eq(sessions.id, target.id)),
    ...labelSession(db, target.id, facts),
    ...requests.map((request) => requestJob(db, request)),
  ]);
}

/** As `admitSegment`. `size` is what the track segment takes of the session's budget. */
export async function admitTrack(
  env: Env,
  target: Target,
  { track, stored, size }: { track: TrackSegment; stored: Stored; size: number },
  requests: JobRequest[],
): Promise<void> {
  const db = database(env);
  const { kind, producer, seq, startTick } = track.header;
  const session = arrivalIfUnchanged(
    target,
    sql`epoch = ${target.epoch} and trackBytes + ${size} <= ${MAX_TRACK_BYTES_PER_SESSION}`,
  );
  await db.batch([
    ...createSession(db, target),
    db.insert(pieces).values({ ...stored, session, seq, startTick, endTick: startTick }),
    db
      .update(sessions)
      .set({
        trackSegments: sql`trackSegments + 1`,
        trackBytes: sql`trackBytes + ${size}`,
        bytes: sql`bytes + ${stored.bytes}`,
      })
      .where(eq(sessions.id, target.id)),
    db
      .insert(tracks)
      .values({ session: arrivalOf(target.id), kind, producer, lastSeq: seq })
      .onConflictDoUpdate({ target: TRACK_KEY, set: { lastSeq: sql`max(coalesce(lastSeq, 0), ${seq})` } }),
    ...requests.map((request) => requestJob(db, request)),
  ]);
}

/** Remembers the earliest tick at which a producer's track was refused. */
export async function noteCut(
  env: Env,
  target: Target,
  { kind, producer, tick, reason }: TrackCut,
): Promise<void> {
  const db = database(env);
  const session = arrivalIfUnchanged(target, sql`true`);
  await db.batch([
    ...createSession(db, target),
    db
      .insert(tracks)
      .select(
        sql`select ${session}, ${kind}, ${producer}, ${tick}, ${reason}, null where ${MAX_TRACK_CUTS} > (select count(*) from tracks
          where session = ${arrivalOf(target.id)} and cutTick is not null and (kind, producer) != (${kind}, ${producer}))`,
      )
      .onConflictDoUpdate({
        target: TRACK_KEY,
        set: { cutTick: tick, cutReason: reason },
        setWhere: sql`cutTick is null or cutTick > ${tick}`,
      }),
  ]);
}
