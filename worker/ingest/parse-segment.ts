import { TickreelError } from "../../room/errors.ts";
import { stringifyExact } from "../../room/exact-json.ts";
import { hashBytes } from "../../room/hash.ts";
import { MAX_SEGMENT_BYTES, MAX_TRACK_SEGMENT_BYTES, MB } from "../../room/limits.ts";
import type { IngestRequest } from "../../room/protocol/ingest.ts";
import { gzipMember } from "../../room/recording/gzip.ts";
import { parseSegment, type Segment } from "../../room/recording/segment.ts";
import { isTrack, parseTrack, type TrackSegment } from "../../room/recording/track.ts";
import type { Address } from "../store/admit.ts";
import { NO_TRACK } from "../store/pieces.ts";

type Content = { segment: Segment; track?: undefined } | { track: TrackSegment; segment?: undefined };

/** A segment or a track segment that has been checked. */
export type Offer = Content & {
  address: Address;
  /** Of its JSON text. */
  size: number;
  /** Of its content, whatever the order of its keys: a repeat may have been through a file and a parser. */
  hash: string;
  /** The line that a recording will hold. */
  member: Uint8Array;
  /** Of those very bytes. It names their object, so that a key never stands for two spellings. */
  memberHash: string;
};

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function readContent(json: IngestRequest["segment"]): Content & { size?: number } {
  if (!isTrack(json)) return { segment: parseSegment(json) };
  // Unlike `JSON.stringify`, this refuses what is nested too deep.
  const size = new TextEncoder().encode(stringifyExact(json)).length;
  // One that is over the limit is refused for that, whatever fills it.
  return { track: parseTrack(size > MAX_TRACK_SEGMENT_BYTES ? { ...json, samples: [] } : json), size };
}

export async function readOffer(json: IngestRequest["segment"]): Promise<Offer> {
  const parsed = readContent(json);
  const { session, seq } = (parsed.track ?? parsed.segment).header;
  const track = parsed.track ? `${parsed.track.header.kind}/${parsed.track.header.producer}` : NO_TRACK;
  const kept = parsed.track ?? json;
  const encoder = new TextEncoder();
  const line = encoder.encode(`${JSON.stringify(kept)}\n`);
  const size = parsed.size ?? line.length - 1;
  if (parsed.segment && size > MAX_SEGMENT_BYTES) {
    throw new TickreelError(
      "too-large",
      `segment ${seq} of ${session} is over the limit of ${MAX_SEGMENT_BYTES / MB} MB`,
    );
  }
  const hash = await hashBytes(new Uint8Array(encoder.encode(JSON.stringify(kept, withSortedKeys))));
  const member = gzipMember(line);
  return {
    ...parsed,
    address: { session, track, seq },
    size,
    hash,
    member,
    memberHash: await hashBytes(member),
  };
}
