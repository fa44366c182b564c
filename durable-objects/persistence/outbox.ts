import { type ErrorCode, TickreelError } from "../../room/errors.ts";
import { parseExact, stringifyExact } from "../../room/exact-json.ts";
import type { Segment } from "../../room/recording/segment.ts";
import type { RoomHost } from "../host.ts";
import type { Journal } from "./journal.ts";

const PREFIX = "outbox/";
/** Sending the same bytes again would get the same answer. */
const FINAL_REFUSALS: ErrorCode[] = ["conflict", "deleted", "invalid-segment", "too-large"];

/** Names one piece that is to be sent. */
export interface OutboxItem {
  kind: "segment" | "track";
  session: string;
  seq: number;
}

/** A piece that ingest will never take whole, and whether only its keyframe was lost. */
export interface Refusal extends OutboxItem {
  error: TickreelError;
  lost: "keyframe" | "all";
}

/** Where a rebuild of the world starts: this session's segments from `keyframeSeq` on. */
export interface Checkpoint {
  session: string;
  keyframeSeq: number;
}

interface Held extends OutboxItem {
  key: string;
  answered: boolean;
}

type OutboxHost = Pick<RoomHost, "storage" | "warn">;

function readKey(key: string): Held {
  const [, , kind, session = "", seq] = key.split("/");
  // Answers are not stored. After a restart everything goes again, and ingest knows a repeat.
  return { key, kind: kind === "track" ? kind : "segment", session, seq: Number(seq), answered: false };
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
  return sending.then(
    () => undefined,
    (error) => {
      if (error instanceof TickreelError && FINAL_REFUSALS.includes(error.code)) return error;
      throw error;
    },
  );
}

/** The queue of closed segments and tracks for ingest. Each stays in storage until ingest has it and no rebuild needs it. */
export class Outbox {
  readonly #host: OutboxHost;
  readonly #journal: Journal;
  readonly #refusals: Refusal[] = [];
  #held: Held[];
  #next: number;

  constructor(host: OutboxHost, journal: Journal) {
    this.#host = host;
    this.#journal = journal;
    this.#held = host.storage.keys(PREFIX).map(readKey);
    this.#next = Number(this.#held.at(-1)?.key.split("/")[1] ?? -1) + 1;
  }

  /** Whether ingest has answered for everything. */
  get drained(): boolean {
    return this.#held.every(({ answered }) => answered);
  }

  add({ kind, session, seq }: OutboxItem, text: string): void {
    const key = `${PREFIX}${String(this.#next++).padStart(12, "0")}/${kind}/${session}/${seq}`;
    this.#journal.stage(key, text);
    this.#held.push(readKey(key));
  }

  /** The texts of the segments from a checkpoint on. */
  segmentsSince(checkpoint: Checkpoint): string[] {
    return this.#held.filter((held) => isSince(held, checkpoint)).map(({ key }) => this.#text(key));
  }

  /** The refusals since this was last asked. */
  takeRefusals(): Refusal[] {
    return this.#refusals.splice(0);
  }

  /** Sends what storage holds, in order. Rejects at the first failure that a retry might mend. Must not run twice at once. */
  async send(ingest: (text: string) => Promise<void>): Promise<void> {
    const ready = this.#held.filter(({ answered, key }) => !answered && this.#journal.isWritten(key));
    // A segment that a restart could rewrite must never leave.
    if (ready.length > 0) await this.#host.storage.sync();
    for (const held of ready) {
      const text = this.#text(held.key);
      const refused = await refusalOf(ingest(text));
      const lighter = refused?.code === "too-large" && withoutKeyframe(text);
      const lasting = lighter ? await refusalOf(ingest(lighter)) : refused;
      held.answered = true;
      if (!refused) continue;
      const error = lasting ?? refused;
      this.#refusals.push({ ...held, error, lost: lasting ? "all" : "keyframe" });
      if (error.code !== "deleted")
        this.#host.warn(`${held.kind} ${held.seq} of session ${held.session} was refused`, error);
    }
  }

  /** Deletes what ingest has answered for, but for the segments from this checkpoint on. */
  prune(checkpoint: Checkpoint | undefined): void {
    this.#held = this.#held.filter((held) => {
      const keep = !held.answered || isSince(held, checkpoint);
      if (!keep) this.#journal.stage(held.key, undefined);
      return keep;
    });
  }

  #text(key: string): string {
    const text = this.#journal.get(key);
    if (text === undefined) throw new TickreelError("internal", `the room's storage has lost ${key}`);
    return text;
  }
}
