import { concatBytes } from "@noble/hashes/utils.js";
import { TickreelError } from "../../room/errors.ts";
import { hashText } from "../../room/hash.ts";
import { MAX_TRACK_BYTES_PER_SESSION, MAX_TRACK_SEGMENT_BYTES } from "../../room/limits.ts";
import { randomName } from "../../room/names.ts";
import type { IngestAnswer, IngestBatch } from "../../room/protocol/ingest.ts";
import type { TrackCut } from "../../room/recording/track.ts";
import type { Env } from "../env.ts";
import { enqueue } from "../jobs/queue.ts";
import {
  admitBatch,
  type Batch,
  noteCuts,
  type ParsedSegment,
  readStoredState,
  type StoredState,
  type Target,
} from "../store/admit.ts";
import type { JobRequest } from "../store/jobs.ts";
import { pieceKey } from "../store/keys.ts";
import { deleteObjects, putOnce } from "../store/objects.ts";
import { addressOf } from "../store/piece.ts";
import { PieceReader } from "../store/piece-reader.ts";
import type { Sender } from "../store/schema.ts";
import { checkConflicts, type ParsedRequest } from "./conflicts.ts";
import { parsePiece, sessionIdOf } from "./parse-segment.ts";

/** A write fails when another got in between, and may have committed though it failed. Reading again tells which. */
const ATTEMPTS = 3;
/** A session that goes on, or that was abandoned, is stitched this long after its oldest loose piece. */
const STITCH_UNENDED_MS = 15 * 60_000;
/** Gives the stragglers of an ended session time to arrive, so that each does not cause a stitch of its own. */
const STITCH_STRAGGLERS_MS = 2000;

/** What is left to do for a request, given what the store holds. */
interface Plan {
  target: Target;
  batch: Batch;
  /** The track segments that are over a limit, by address. */
  cuts: Map<string, TrackCut>;
}

async function parseRequest({ game, room, segments }: IngestBatch, sender: Sender): Promise<ParsedRequest> {
  const pieces = await Promise.all(segments.map(parsePiece));
  const [id = "", other] = new Set(pieces.map(sessionIdOf));
  if (other !== undefined) {
    throw new TickreelError("invalid-request", `a batch is of one session, but this has ${id} and ${other}`);
  }
  return { id, game, room, sender, pieces };
}

/**
 * A room's players learn a session's id before its first batch is stored. If an ingest token has made a session
 * of that id in between, the room sees the id as free, and its batch deletes that session.
 */
function withoutSquatter(
  { sender }: ParsedRequest,
  stored: StoredState,
): StoredState & { replaces?: number } {
  if (sender !== "room" || stored.session?.creator !== "token") return stored;
  const { arrival, generation } = stored.session;
  return {
    session: undefined,
    pieces: new Map(),
    lastBatch: 0,
    deletions: generation + 1,
    replaces: arrival,
  };
}

/** The pieces of an import whose stored copies cannot be read. */
async function findDamaged(env: Env, parsed: ParsedRequest, stored: StoredState): Promise<Set<string>> {
  const damaged = new Set<string>();
  if (parsed.sender !== "import" || !stored.session) return damaged;
  const copies = parsed.pieces.flatMap(({ entry }) => stored.pieces.get(addressOf(entry)) ?? []);
  const reader = new PieceReader(env, stored.session, copies);
  for (const copy of copies) if (!(await reader.line(copy))) damaged.add(addressOf(copy));
  return damaged;
}

async function planBatch(
  env: Env,
  parsed: ParsedRequest,
  found: StoredState,
  { nonce, mayRevive }: { nonce: string; mayRevive: boolean },
): Promise<Plan | TickreelError> {
  const { id, game, room, sender: creator } = parsed;
  const stored = withoutSquatter(parsed, found);
  const { session, deletions, replaces } = stored;
  if (!found.session && deletions > 0 && !mayRevive) {
    const advice = "use a new id, or `tickreel import` to bring it back";
    return new TickreelError("deleted", `session ${id} was deleted; ${advice}`);
  }
  const refusal = checkConflicts(parsed, stored);
  if (refusal) return refusal;

  const damaged = await findDamaged(env, parsed, stored);
  const taken = new Map<string, ParsedSegment>();
  const cuts = new Map<string, TrackCut>();
  let budget = MAX_TRACK_BYTES_PER_SESSION - (session?.trackBytes ?? 0);
  for (const piece of parsed.pieces) {
    const { track, size } = piece;
    const address = addressOf(piece.entry);
    if (damaged.has(address)) taken.set(address, piece);
    if (stored.pieces.has(address) || taken.has(address)) continue;
    if (track && size > Math.min(budget, MAX_TRACK_SEGMENT_BYTES)) {
      const reason = size > MAX_TRACK_SEGMENT_BYTES ? "too-large" : "budget";
      cuts.set(address, { ...track.header, tick: track.header.startTick, reason });
      continue;
    }
    budget -= track ? size : 0;
    taken.set(address, piece);
  }

  const target = session ?? { id, generation: deletions, epoch: 0, game, room, creator, replaces };
  const pieces = [...taken.values()];
  const mended = new Set(pieces.filter(({ entry }) => damaged.has(addressOf(entry))));
  // The same pieces keep their key through this request's attempts, and no other request has it.
  const key = pieceKey(target, hashText([nonce, ...taken.keys()].join()).slice(0, 24));
  return { target, batch: { key, pieces, mended }, cuts };
}

function jobsAfter(
  { id, game, pieces }: ParsedRequest,
  { session, pieces: stored }: StoredState,
  sweep: boolean,
): JobRequest[] {
  const task = { kind: "stitch", session: id } as const;
  const headers = pieces.flatMap(({ segment }) => segment?.header ?? []);
  if (!session?.ended && !headers.some(({ final }) => final)) return [{ task, delayMs: STITCH_UNENDED_MS }];
  const added = pieces.filter(({ segment, entry }) => segment && !stored.has(addressOf(entry))).length;
  const lastSeq = Math.max(session?.lastSeq ?? 0, ...headers.map(({ seq }) => seq));
  const isWhole = headers.length > 0 && (session?.segments ?? 0) + added > lastSeq;
  const stitch = { task, delayMs: isWhole ? 0 : STITCH_STRAGGLERS_MS };
  return sweep ? [{ task: { kind: "sweep", game } }, stitch] : [stitch];
}

function answersOf(
  { id, pieces }: ParsedRequest,
  { cuts }: Plan,
  mended: Set<ParsedSegment>,
): IngestAnswer[] {
  return pieces.map((piece) => {
    const cut = cuts.get(addressOf(piece.entry));
    if (cut) return { stored: false, reason: cut.reason };
    return { stored: true, session: id, seq: piece.entry.seq, ...(mended.has(piece) && { mended: true }) };
  });
}

/**
 * Stores segments and track segments of one session: as one object in R2, then one transaction in D1. Once this
 * resolves they are safe, and until then they may be sent again, in any grouping. Rejects with `conflict`,
 * `forbidden` or `deleted`, and stores none of them, when the session can never take one of them.
 */
export async function ingest(
  env: Env,
  request: IngestBatch,
  { sender, sweep = true }: { sender: Sender; sweep?: boolean },
): Promise<IngestAnswer[]> {
  const parsed = await parseRequest(request, sender);
  const nonce = randomName();
  /** The batch of the last attempt, which may be in R2 and may be listed. */
  let tried: Batch | undefined;
  let failure: unknown;
  let deletionsAtFirst: number | undefined;

  for (let attempt = 0; ; attempt++) {
    const stored = await readStoredState(env, parsed.id, parsed.pieces);
    deletionsAtFirst ??= stored.deletions;
    // An import brings back a session that was deleted before it, but yields to a deletion that races it.
    const mayRevive = sender === "import" && stored.deletions === deletionsAtFirst;
    const plan = await planBatch(env, parsed, stored, { nonce, mayRevive });
    const isPlanned = !(plan instanceof TickreelError) && plan.batch.key === tried?.key;
    const isListed = [...stored.pieces.values()].some(({ key }) => key === tried?.key);
    // What changed the plan would also stop a late commit of the old one, so nothing will ever list it.
    if (tried && !isPlanned && !isListed) await deleteObjects(env, [tried.key]);
    if (plan instanceof TickreelError) throw plan;

    const { target, batch, cuts } = plan;
    const requests = jobsAfter(parsed, stored, sweep);
    if (attempt === ATTEMPTS && batch.pieces.length + cuts.size > 0) throw failure;
    try {
      if (batch.pieces.length > 0) {
        tried = batch;
        await putOnce(env, batch.key, concatBytes(...batch.pieces.map(({ member }) => member)));
        const heardAt = sender === "import" ? 0 : Date.now();
        const { lastBatch } = stored;
        requests.push(...(await admitBatch(env, target, batch, { lastBatch, heardAt, requests })));
      }
      await noteCuts(env, target, [...cuts.values()]);
      await enqueue(env, requests);
      return answersOf(parsed, plan, tried?.mended ?? batch.mended);
    } catch (error) {
      failure = error;
    }
  }
}
