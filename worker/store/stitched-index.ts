import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { Turns } from "../../room/give-way.ts";
import { hashBytes } from "../../room/hash.ts";
import { MAX_SEGMENT_BYTES } from "../../room/limits.ts";
import { scanMembers } from "../../room/recording/gzip.ts";
import { parseSegment } from "../../room/recording/segment.ts";
import { isTrack, parseTrack } from "../../room/recording/track.ts";
import type { Env } from "../env.ts";
import { indexKey, isStitchedKey, piecesPrefix } from "./keys.ts";
import { getBytes, listUnder, sourceOfObject } from "./objects.ts";
import {
  describePiece,
  type IndexEntry,
  indexEntrySchema,
  inRecordingOrder,
  NO_TRACK,
  type Piece,
} from "./piece.ts";
import type { SessionRow } from "./sessions.ts";

const indexSchema = z.array(indexEntrySchema);

/** Writes the index of a stitched file, and gives its hash for the session's row. */
export async function writeIndex(env: Env, stitched: string, entries: IndexEntry[]): Promise<string> {
  const bytes = new Uint8Array(new TextEncoder().encode(JSON.stringify(entries)));
  await env.BUCKET.put(indexKey(stitched), bytes);
  return hashBytes(bytes);
}

/** The pieces in a session's stitched file. Resolves to nothing when its index is gone or damaged. */
export async function readIndex(env: Env, { stitched, indexHash }: SessionRow): Promise<Piece[] | undefined> {
  if (stitched === null) return [];
  const bytes = await getBytes(env, indexKey(stitched));
  if (!bytes || (indexHash !== null && indexHash !== (await hashBytes(bytes)))) return undefined;
  try {
    const entries = indexSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
    return entries.map((entry) => ({ ...entry, key: stitched }));
  } catch {
    return undefined;
  }
}

/** Resolves to nothing when the line is not a piece. */
async function describeLine(line: Uint8Array): Promise<Omit<IndexEntry, "offset" | "bytes"> | undefined> {
  try {
    const json: unknown = JSON.parse(new TextDecoder().decode(line));
    const content = isTrack(json) ? { track: parseTrack(json) } : { segment: parseSegment(json) };
    return await describePiece(content, json);
  } catch (error) {
    if (error instanceof TickreelError && error.code === "unsupported-format") throw error;
    return undefined;
  }
}

/**
 * Finds a session's stitched pieces without an index, by reading the files themselves. Every stitched file under
 * the session's prefix is read: after D1 was restored to an earlier time, the row names one that has been replaced.
 */
export async function rebuildIndex(env: Env, session: SessionRow): Promise<Piece[]> {
  const found: Piece[] = [];
  const turns = new Turns();
  for await (const page of listUnder(env, piecesPrefix(session))) {
    for (const { key, size } of page.filter(({ key }) => isStitchedKey(key))) {
      const source = sourceOfObject(env, key, size);
      for await (const { start: offset, member } of scanMembers(source, MAX_SEGMENT_BYTES + 1)) {
        if (typeof member !== "object") continue;
        await turns.wait();
        const entry = await describeLine(member.data);
        if (entry) found.push({ ...entry, key, offset, bytes: member.end - offset });
      }
    }
  }
  return inRecordingOrder(found.filter(({ track, seq }) => track !== NO_TRACK || seq <= session.lastSeq));
}
