import { and, eq, type SQL, sql } from "drizzle-orm";
import { factsOf } from "../../room/api/segment-facts.ts";
import { MAX_TRACK_BYTES_PER_SESSION } from "../../room/limits.ts";
import type { Segment } from "../../room/recording/segment.ts";
import { sessionHeaderOf } from "../../room/recording/stream.ts";
import type { TrackCut, TrackSegment } from "../../room/recording/track.ts";
import type { Env } from "../env.ts";
import { type Database, database, jsonRows, type Statement } from "./database.ts";
import { type JobRequest, requestJob } from "./jobs.ts";
import { MAX_LISTED } from "./listing.ts";
import { type Piece, readStitched } from "./pieces.ts";
import { flags, games, labels, pieces, players, sessions, tombstones, tracks } from "./schema.ts";
import { arrivalOf, type SessionRow } from "./sessions.ts";

/** Of each segment, the most players and the most kinds of entry that the list can be searched by. */
export const MAX_LABELS = 1000;
const MAX_LABEL_LENGTH = 128;
/** The producers whose cut a session remembers. */
export const MAX_TRACK_CUTS = 16;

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
  const [[session], [loose], [tombstone]] = await db.batch([
    db.select().from(sessions).where(eq(sessions.id, address.session)),
    db
      .select({ hash: pieces.hash, key: pieces.key })
      .from(pieces)
      .where(
        and(
          eq(pieces.session, arrivalOf(address.session)),
          eq(pieces.track, address.track),
          eq(pieces.seq, address.seq),
        ),
      ),
    db.select().from(tombstones).where(eq(tombstones.id, address.session)),
  ]);
  const stitched = session && !loose ? await readStitched(env, session) : [];
  if (!stitched) return readStanding(env, address);
  const piece = loose ?? stitched.find(({ track, seq }) => track === address.track && seq === address.seq);
  return { session, piece, deletions: tombstone ? tombstone.life + 1 : 0 };
}

/** The target's `arrival`, or null if it is not as it was. A null breaks a constraint, which undoes the whole batch. */
function arrivalIfUnchanged({ id, life, epoch, game }: Target, condition: SQL): SQL<number> {
  return sql`(select arrival from sessions where id = ${id} and life = ${life} and epoch = ${epoch} and game = ${game}
    and ${condition} and not exists (select 1 from tombstones where id = ${id} and life >= ${life}))`;
}

function createSession(db: Database, { id, life, game, room }: Target): [Statement, Statement] {
  return [
    db.insert(games).values({ slug: game }).onConflictDoNothing(),
    db.insert(sessions).values({ id, life, game, room, startedAt: Date.now() }).onConflictDoNothing(),
  ];
}

function labelStatements(db: Database, id: string, segment: Segment): Statement[] {
  const facts = factsOf(segment);
  const seen = facts.players
    .slice(0, MAX_LABELS)
    .map(
      ({ id, name, tick }) => [id.slice(0, MAX_LABEL_LENGTH), name.slice(0, MAX_LABEL_LENGTH), tick] as const,
    );
  const found = [
    ...seen.flatMap(([id, name]) => [
      ["player", id],
      ["player", name],
    ]),
    ...facts.kinds.slice(0, MAX_LABELS).map((kind) => ["event", kind.slice(0, MAX_LABEL_LENGTH)]),
  ];
  const raised = facts.flags.slice(0, MAX_LISTED).map(({ tick, kind, message }) => [tick, kind, message]);
  const each = (rows: unknown[]): SQL => sql`from sessions, ${jsonRows(rows)} where sessions.id = ${id}`;
  return [
    db
      .update(sessions)
      .set({ inputs: sql`inputs + ${facts.inputs}`, ...(raised.length > 0 && { flagged: true }) })
      .where(eq(sessions.id, id)),
    db
      .insert(labels)
      .select(sql`select arrival, value ->> 0, value ->> 1, startedAt ${each(found)}`)
      .onConflictDoNothing(),
    db
      .insert(players)
      .select(sql`select arrival, value ->> 0, value ->> 1, value ->> 2 ${each(seen)}`)
      .onConflictDoUpdate({
        target: [players.session, players.id],
        set: { tick: sql`excluded.tick` },
        setWhere: sql`excluded.tick < tick`,
      }),
    db.insert(flags).select(
      sql`select arrival, value ->> 0, value ->> 1, value ->> 2 ${each(raised)}
        and (select count(*) from flags where session = arrival and tick <= value ->> 0) < ${MAX_LISTED}`,
    ),
  ];
}

type Stored = Pick<Piece, "track" | "hash" | "key" | "bytes">;

/**
 * Lists a segment whose bytes are in R2. The batch fails as a whole
 * when the address is taken, so its sums count each segment once.
 */
export async function admitSegment(
  env: Env,
  target: Target,
  { segment, stored, heardAt }: { segment: Segment; stored: Stored; heardAt: number },
  requests: JobRequest[],
): Promise<void> {
  const db = database(env);
  const { seq, startTick, endTick, keyframe, final = false } = segment.header;
  const header = sessionHeaderOf(segment.header);
  const first = {
    header,
    build: header.build,
    startedAt: header.startedAt,
    startTick: header.firstTick ?? 0,
  };
  const agrees = sql`build = ${header.build} and header ->> 'tickRate' = ${header.tickRate}`;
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
        heardAt: sql`max(heardAt, ${heardAt})`,
        endTick: sql`max(endTick, ${endTick})`,
        lastSeq: sql`max(lastSeq, ${seq})`,
        ticks: sql`ticks + ${endTick - startTick}`,
        segments: sql`segments + 1`,
        bytes: sql`bytes + ${stored.bytes}`,
      })
      .where(eq(sessions.id, target.id)),
    ...labelStatements(db, target.id, segment),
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
  const session = arrivalIfUnchanged(target, sql`trackBytes + ${size} <= ${MAX_TRACK_BYTES_PER_SESSION}`);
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
      .values({ session: arrivalOf(target.id), kind, producer })
      .onConflictDoNothing(),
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
        sql`select ${session}, ${kind}, ${producer}, ${tick}, ${reason} where ${MAX_TRACK_CUTS} > (select count(*) from tracks
          where session = ${arrivalOf(target.id)} and cutTick is not null and (kind, producer) != (${kind}, ${producer}))`,
      )
      .onConflictDoUpdate({
        target: [tracks.session, tracks.kind, tracks.producer],
        set: { cutTick: tick, cutReason: reason },
        setWhere: sql`cutTick is null or cutTick > ${tick}`,
      }),
  ]);
}
