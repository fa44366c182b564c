import { and, eq, isNotNull } from "drizzle-orm";
import { TickreelError } from "../../room/errors.ts";
import { parseSegment } from "../../room/recording/segment.ts";
import type { SegmentRef, Stream } from "../../room/recording/stream.ts";
import { parseTrack, type TrackCut } from "../../room/recording/track.ts";
import type { Env } from "../env.ts";
import { readContents } from "./contents.ts";
import { database } from "./database.ts";
import { NO_TRACK, type Piece } from "./piece.ts";
import { PieceReader } from "./piece-reader.ts";
import { tracks } from "./schema.ts";
import type { Session } from "./sessions.ts";

/** A session's stream as it stood when it was opened. */
export interface StoredStream extends Stream {
  session: Session;
  /** Each piece as stored, which is as a recording holds it: segments, then tracks. */
  members(): AsyncIterable<Uint8Array>;
  /** The bytes of all the members. */
  size: number;
}

/** The segments among a session's pieces, as a stream's index has them. */
export function segmentRefsOf(pieces: Piece[]): SegmentRef[] {
  return pieces
    .filter(({ track }) => track === NO_TRACK)
    .map(({ seq, startTick, endTick, keyframe, final }) => ({
      seq,
      startTick,
      endTick,
      keyframe,
      ...(final && { final }),
    }));
}

async function readTrackCuts(env: Env, session: Session): Promise<TrackCut[]> {
  const rows = await database(env)
    .select()
    .from(tracks)
    .where(and(eq(tracks.session, session.arrival), isNotNull(tracks.cutTick)));
  return rows.flatMap(({ kind, producer, cutTick: tick, cutReason: reason }) =>
    tick === null || reason === null ? [] : [{ kind, producer, tick, reason }],
  );
}

export async function openStream(env: Env, found: Session): Promise<StoredStream> {
  const [contents, trackCuts] = await Promise.all([readContents(env, found), readTrackCuts(env, found)]);
  const session = { ...contents.session, header: found.header };
  const reader = new PieceReader(env, session, contents.pieces);
  const segments = contents.pieces.filter(({ track }) => track === NO_TRACK);
  const bySeq = new Map(segments.map((piece) => [piece.seq, piece]));

  async function decode<T>(piece: Piece | undefined, parse: (json: unknown) => T): Promise<T | undefined> {
    const line = piece && (await reader.line(piece));
    if (!line) return undefined;
    try {
      return parse(JSON.parse(new TextDecoder().decode(line)));
    } catch (error) {
      if (error instanceof TickreelError && error.code === "unsupported-format") throw error;
      return undefined;
    }
  }

  return {
    session,
    game: session.game,
    header: session.header,
    index: segmentRefsOf(segments),
    trackCuts,
    size: contents.pieces.reduce((sum, { bytes }) => sum + bytes, 0),
    segment: (seq) => decode(bySeq.get(seq), parseSegment),
    async *tracks() {
      for (const piece of contents.pieces.slice(segments.length)) {
        const track = await decode(piece, parseTrack);
        if (track) yield track;
      }
    },
    async *members() {
      for (const piece of contents.pieces) {
        const member = await reader.member(piece);
        // Bytes that the bucket has lost read as a damaged place, and leave the size as it was said.
        yield member?.length === piece.bytes ? member : new Uint8Array(piece.bytes);
      }
    },
  };
}
