import { TickreelError } from "../../room/errors.ts";
import { stringifyExact } from "../../room/exact-json.ts";
import { MAX_SEGMENT_BYTES, MAX_TRACK_SEGMENT_BYTES, MB } from "../../room/limits.ts";
import { gzipMember } from "../../room/recording/gzip.ts";
import { parseSegment } from "../../room/recording/segment.ts";
import { isTrack, parseTrack } from "../../room/recording/track.ts";
import type { ParsedSegment } from "../store/admit.ts";
import { describePiece, type PieceContent } from "../store/piece.ts";

function parseContent(json: object): PieceContent & { size?: number } {
  if (!isTrack(json)) return { segment: parseSegment(json) };
  // Unlike `JSON.stringify`, this refuses what is nested too deep.
  const size = new TextEncoder().encode(stringifyExact(json)).length;
  // One that is over the limit is refused for that, whatever fills it.
  return {
    track: parseTrack(size > MAX_TRACK_SEGMENT_BYTES ? { ...json, samples: [], parts: [] } : json),
    size,
  };
}

export function sessionIdOf({ segment, track }: PieceContent): string {
  return (segment ?? track).header.session;
}

/** Checks a segment or a track segment as it was sent, and zips it. */
export async function parsePiece(json: object): Promise<ParsedSegment> {
  const content = parseContent(json);
  const stored = content.track ?? json;
  const line = new TextEncoder().encode(`${JSON.stringify(stored)}\n`);
  const size = content.size ?? line.length - 1;
  if (content.segment && size > MAX_SEGMENT_BYTES) {
    const { seq, session } = content.segment.header;
    throw new TickreelError(
      "too-large",
      `segment ${seq} of ${session} is over the limit of ${MAX_SEGMENT_BYTES / MB} MB`,
    );
  }
  const member = gzipMember(line);
  const entry = { ...(await describePiece(content, stored)), bytes: member.length };
  return { ...content, entry, size, member };
}
