import { TickreelError } from "../../room/errors.ts";
import { MAX_TRACK_BYTES_PER_SESSION, MAX_TRACK_SEGMENT_BYTES } from "../../room/limits.ts";
import type { IngestAnswer, IngestRequest } from "../../room/protocol/ingest.ts";
import type { SegmentHeader } from "../../room/recording/segment.ts";
import type { Env } from "../env.ts";
import { enqueue } from "../jobs/queue.ts";
import {
  admitSegment,
  admitTrack,
  noteCut,
  readStanding,
  type Standing,
  type Target,
} from "../store/admit.ts";
import type { JobRequest } from "../store/jobs.ts";
import { pieceKey } from "../store/keys.ts";
import { putOnce } from "../store/objects.ts";
import type { SessionRow } from "../store/sessions.ts";
import { type Offer, readOffer } from "./parse-segment.ts";

/** A write fails when another got in between, and may have committed though it failed. Reading again tells which. */
const ATTEMPTS = 3;
/** A session that goes on, or that was abandoned, is stitched this long after its oldest loose piece. */
const STITCH_UNENDED_MS = 15 * 60_000;
/** Gives the stragglers of an ended session time to arrive, so that each does not cause a stitch of its own. */
const STITCH_STRAGGLERS_MS = 2000;

function refuseMismatch(session: SessionRow, game: string, header: SegmentHeader | undefined): void {
  const pairs = {
    game: [session.game, game],
    build: [session.header?.build, header?.build],
    "tick rate": [session.header?.tickRate, header?.tickRate],
  };
  for (const [what, [stored, offered]] of Object.entries(pairs)) {
    if (stored === undefined || offered === undefined || stored === offered) continue;
    // An ingest token must not learn of other games.
    const found = what === "game" ? "another game" : `${what} ${stored}`;
    throw new TickreelError(
      "conflict",
      `session ${session.id} is of ${found}, not ${offered}; use a new session id`,
    );
  }
}

/** Throws if the offer contradicts the store. Otherwise gives the session to add it to, or nothing for a repeat. */
function judge(
  { game, room }: IngestRequest,
  { address, segment, hash }: Offer,
  { session, piece, deletions }: Standing,
  mayRevive: boolean,
): Target | undefined {
  const { session: id, track, seq } = address;
  if (!session && deletions > 0 && !mayRevive) {
    throw new TickreelError(
      "deleted",
      `session ${id} was deleted; use a new id, or \`tickreel import\` to bring it back`,
    );
  }
  if (!session) return { id, life: deletions, epoch: 0, game, room };
  refuseMismatch(session, game, segment?.header);
  if (piece && piece.hash !== hash) {
    const name = segment ? `segment ${seq}` : `segment ${seq} of track ${track}`;
    throw new TickreelError(
      "conflict",
      `${name} of ${id} is already stored with other content; use a new session id`,
    );
  }
  return piece ? undefined : session;
}

function jobsAfter({ address, segment }: Offer, game: string, session: SessionRow | undefined): JobRequest[] {
  const task = { kind: "stitch", session: address.session } as const;
  if (!segment?.header.final && !session?.ended) return [{ task, delayMs: STITCH_UNENDED_MS }];
  const isLastMissing = segment && (session?.segments ?? 0) >= Math.max(address.seq, session?.lastSeq ?? 0);
  return [{ task: { kind: "sweep", game } }, { task, delayMs: isLastMissing ? 0 : STITCH_STRAGGLERS_MS }];
}

function trackRefusal(size: number, session: SessionRow | undefined): "too-large" | "budget" | undefined {
  if (size > MAX_TRACK_SEGMENT_BYTES) return "too-large";
  return (session?.trackBytes ?? 0) + size > MAX_TRACK_BYTES_PER_SESSION ? "budget" : undefined;
}

/** Whether a key can never be listed. While it still can, a repeat of this request may be about to list it. */
function isWaste(
  key: string,
  { memberHash }: Offer,
  { session, piece, deletions }: Standing,
  isRefused: boolean,
): boolean {
  if (piece) return piece.key !== key;
  if (!session) return deletions > 0;
  return isRefused || pieceKey(session, memberHash) !== key;
}

/**
 * Stores a segment or a track segment: in R2, then in D1. Once this resolves it is safe, and until then it may be
 * sent again. Rejects with `conflict` or `deleted` when the session can never take it.
 */
export async function ingest(
  env: Env,
  request: IngestRequest,
  { imported = false }: { imported?: boolean } = {},
): Promise<IngestAnswer> {
  const offer = await readOffer(request.segment);
  const { address, size, hash, member, memberHash, segment, track } = offer;
  /** In R2, but not known to be listed. */
  let unlisted: string | undefined;
  let failure: unknown;

  for (let attempt = 0; ; attempt++) {
    const standing = await readStanding(env, address);
    const { session } = standing;
    const reason = track && trackRefusal(size, session);
    if (unlisted && isWaste(unlisted, offer, standing, reason !== undefined))
      await env.BUCKET.delete(unlisted);

    const target = judge(request, offer, standing, imported && attempt === 0);
    const requests = jobsAfter(offer, request.game, session);
    if (target && attempt === ATTEMPTS) throw failure;
    try {
      if (target && reason) {
        await noteCut(env, target, { ...track.header, tick: track.header.startTick, reason });
        return { stored: false, reason };
      }
      if (target) {
        const stored = {
          track: address.track,
          hash,
          key: pieceKey(target, memberHash),
          bytes: member.length,
        };
        unlisted = stored.key;
        await putOnce(env, stored.key, member);
        if (track) await admitTrack(env, target, { track, stored, size }, requests);
        else
          await admitSegment(env, target, { segment, stored, heardAt: imported ? 0 : Date.now() }, requests);
      }
      await enqueue(env, requests);
      return { stored: true, session: address.session, seq: address.seq };
    } catch (error) {
      failure = error;
    }
  }
}
