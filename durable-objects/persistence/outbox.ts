import { type ErrorCode, TickreelError } from "../../room/errors.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import { MAX_BATCH_PIECES, MB } from "../../room/limits.ts";
import type { Segment } from "../../room/recording/segment.ts";
import type { RoomHost } from "../host.ts";
import type { Journal } from "./journal.ts";

const PREFIX = "outbox/";
/** Characters in a batch of several items. It keeps a backlog from filling the isolate's memory. */
const MAX_BATCH_LENGTH = 4 * MB;
/** Sending the same bytes again would get the same answer. */
const FINAL_REFUSALS: ErrorCode[] = ["conflict", "deleted", "invalid-segment", "too-large"];

/** Names one row of the outbox: a segment, or the track segments that go with it. */
export interface OutboxItem {
  kind: "segment" | "track";
  session: string;
  seq: number;
}

/** An item that ingest will never take whole, and whether only its keyframe was lost. */
export interface Refusal extends OutboxItem {
  error: TickreelError;
  lost: "keyframe" | "all";
}

/** Where a rebuild of the world starts: this session's segments from `keyframeSeq` on. */
export interface Checkpoint {
  session: string;
  keyframeSeq: number;
}

interface Row extends OutboxItem {
  key: string;
  /** It is `held` until its batch is released, then `due` until ingest has answered. */
  state: "held" | "due" | "answered";
}

type Ingest = (pieces: string[]) => Promise<void>;

function readKey(key: string): Row {
  const [, , kind, session = "", seq] = key.split("/");
  // States are not stored. After a restart everything goes again, and ingest knows a repeat.
  return { key, kind: kind === "track" ? kind : "segment", session, seq: Number(seq), state: "due" };
}

function isSince({ kind, session, seq }: OutboxItem, checkpoint: Checkpoint | undefined): boolean {
  return kind === "segment" && session === checkpoint?.session && seq >= checkpoint.keyframeSeq;
}

/** A keyframe is nearly all of a segment's size, and a replay can do without any but the first. */
function withoutKeyframe(text: string): string | undefined {
  // The room wrote this text itself.
  const { header, keyframe, ...rest } = parseExact(text) as Segment;
  if (!keyframe || header.seq === 0) return undefined;
  return stringifyExact({ header: { ...header, keyframe: false }, ...rest });
}

/** Gives ingest's refusal, if it is final. Rejects if a retry might do. */
async function refusalOf(sending: Promise<void>): Promise<TickreelError | undefined> {
  try {
    await sending;
    return undefined;
  } catch (error) {
    if (error instanceof TickreelError && FINAL_REFUSALS.includes(error.code)) return error;
    throw error;
  }
}

/** The queue of closed segments and tracks for ingest. Each stays in storage until ingest has it and no rebuild needs it. */
export class Outbox {
  readonly #host: Pick<RoomHost, "storage" | "warn">;
  readonly #journal: Journal;
  readonly #refusals: Refusal[] = [];
  #rows: Row[];
  #next: number;

  constructor(host: Pick<RoomHost, "storage" | "warn">, journal: Journal) {
    this.#host = host;
    this.#journal = journal;
    this.#rows = host.storage.keys(PREFIX).map(readKey);
    this.#next = Number(this.#rows.at(-1)?.key.split("/")[1] ?? -1) + 1;
  }

  /** Whether ingest has answered for everything. */
  get drained(): boolean {
    return this.#rows.every(({ state }) => state === "answered");
  }

  /** Stores pieces, as JSON texts, in as few rows as fit a batch each. They wait for `release`. */
  add({ kind, session, seq }: OutboxItem, pieces: string[]): void {
    for (let from = 0; from < pieces.length; from += MAX_BATCH_PIECES) {
      const key = `${PREFIX}${String(this.#next++).padStart(12, "0")}/${kind}/${session}/${seq}`;
      this.#journal.stage(key, pieces.slice(from, from + MAX_BATCH_PIECES).join("\n"));
      this.#rows.push({ ...readKey(key), state: "held" });
    }
  }

  /** Makes all that is held due to be sent. Says whether there was any. */
  release(): boolean {
    const held = this.#rows.filter(({ state }) => state === "held");
    for (const row of held) row.state = "due";
    return held.length > 0;
  }

  /** The texts of the segments from a checkpoint on. */
  segmentsSince(checkpoint: Checkpoint): string[] {
    return this.#rows.filter((row) => isSince(row, checkpoint)).flatMap((row) => this.#pieces(row));
  }

  /** The refusals since this was last asked. */
  takeRefusals(): Refusal[] {
    return this.#refusals.splice(0);
  }

  /** Sends what is due, in order and in batches. Rejects at a failure that a retry might mend. Must not run twice at once. */
  async send(ingest: Ingest): Promise<void> {
    const due = this.#rows.filter(({ state, key }) => state === "due" && this.#journal.isWritten(key));
    // A segment that a restart could rewrite must never leave.
    if (due.length > 0) await this.#host.storage.sync();
    for (const { rows, pieces } of this.#batches(due)) {
      const refused = await refusalOf(ingest(pieces));
      for (const row of rows) {
        // A batch is refused as a whole, for what may be the fault of one piece.
        for (const piece of refused ? this.#pieces(row) : []) await this.#sendAlone(row, piece, ingest);
        row.state = "answered";
      }
    }
  }

  /** Deletes what ingest has answered for, but for the segments from this checkpoint on. */
  prune(checkpoint: Checkpoint | undefined): void {
    this.#rows = this.#rows.filter((row) => {
      const keep = row.state !== "answered" || isSince(row, checkpoint);
      if (!keep) this.#journal.stage(row.key, undefined);
      return keep;
    });
  }

  /** Groups rows into batches of one session each, reading one batch at a time. */
  *#batches(due: Row[]): Generator<{ rows: Row[]; pieces: string[] }> {
    let batch = { rows: [] as Row[], pieces: [] as string[], length: 0 };
    for (const row of due) {
      const pieces = this.#pieces(row);
      const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
      const fits =
        batch.length + length <= MAX_BATCH_LENGTH && batch.pieces.length + pieces.length <= MAX_BATCH_PIECES;
      if (batch.rows[0] && !(fits && batch.rows[0].session === row.session)) {
        yield batch;
        batch = { rows: [], pieces: [], length: 0 };
      }
      batch = {
        rows: [...batch.rows, row],
        pieces: [...batch.pieces, ...pieces],
        length: batch.length + length,
      };
    }
    if (batch.rows.length > 0) yield batch;
  }

  async #sendAlone({ kind, session, seq }: OutboxItem, piece: string, ingest: Ingest): Promise<void> {
    const refused = await refusalOf(ingest([piece]));
    if (!refused) return;
    const lighter = refused.code === "too-large" && withoutKeyframe(piece);
    const lasting = lighter ? await refusalOf(ingest([lighter])) : refused;
    const error = lasting ?? refused;
    this.#refusals.push({ kind, session, seq, error, lost: lasting ? "all" : "keyframe" });
    if (error.code !== "deleted") this.#host.warn(`${kind} ${seq} of session ${session} was refused`, error);
  }

  #pieces({ key }: Row): string[] {
    const text = this.#journal.get(key);
    if (text === undefined) throw new TickreelError("internal", `the room's storage has lost ${key}`);
    return text.split("\n");
  }
}
