import { and, eq, type SQL, sql } from "drizzle-orm";
import type { TrackSegment } from "../../room/recording/track.ts";
import { anyOf, type Database, jsonRows, type Statement } from "./database.ts";
import { tracks } from "./schema.ts";
import { arrivalOf } from "./sessions.ts";

/*
 * How far each track of a session has come. D1 bills a row that is written at a thousand times one that is read, so a
 * track's row is written when it begins and when it is stitched. In between, the loose batches say the rest.
 */

export const TRACK_KEY = [tracks.session, tracks.kind, tracks.producer];

/** The `track` and `seq` of every piece in a session's loose batches. */
function loosePieces(arrival: SQL | number): SQL {
  return sql`select piece.value ->> 'track' as track, piece.value ->> 'seq' as seq
    from batches, json_each(batches.pieces) as piece where batches.session = ${arrival}`;
}

/** A column for a query of `sessions`: the last `seq` of each of these tracks, by "<kind>/<producer>". */
export function lastSeqsOf(names: string[]): SQL<Record<string, number | null>> {
  const stored = sql`select kind || '/' || producer, tracks.lastSeq from tracks where session = sessions.arrival`;
  const lastSeqs = sql`(select json_group_object(track, seq) from (select track, max(seq) as seq
    from (${loosePieces(sql`sessions.arrival`)} union all ${stored}) where track in ${anyOf(names)} group by track))`;
  return (names.length > 0 ? lastSeqs : sql`'{}'`).mapWith((json: string) => JSON.parse(json));
}

/** Lists the tracks that these segments begin. */
export function beginTracks(db: Database, id: string, headers: TrackSegment["header"][]): Statement[] {
  if (headers.length === 0) return [];
  return [
    db
      .insert(tracks)
      .select(
        sql`select ${arrivalOf(id)}, value ->> 'kind', value ->> 'producer', null, null, max(value ->> 'seq')
          from ${jsonRows(headers)} where true group by 2, 3`,
      )
      .onConflictDoUpdate({
        target: TRACK_KEY,
        set: { lastSeq: sql`excluded.lastSeq` },
        setWhere: sql`lastSeq is null`,
      }),
  ];
}

/** Brings the rows up to the loose batches. It must run before any of those is deleted, in the same transaction. */
export function advanceTracks(db: Database, arrival: number): Statement {
  return db
    .update(tracks)
    .set({ lastSeq: sql`loose.seq` })
    .from(sql`(select track, max(seq) as seq from (${loosePieces(arrival)}) group by track) as loose`)
    .where(
      and(
        eq(tracks.session, arrival),
        sql`loose.track = kind || '/' || producer and loose.seq > coalesce(lastSeq, -1)`,
      ),
    );
}
