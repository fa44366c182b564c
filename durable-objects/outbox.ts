import { type ErrorCode, TickreelError } from "../room/errors.ts";
import { parseExact, stringifyExact } from "../room/exact-json.ts";
import type { Segment } from "../room/recording/segment.ts";
import type { Journal } from "./journal.ts";

const PREFIX = "outbox/";
/** Sending the same bytes again would get the same answer. */
const FINAL_REFUSALS: ErrorCode[] = ["conflict", "deleted", "invalid-segment", "too-large"];

export interface Parcel {
  kind: "segment" | "track";
  session: string;
  seq: number;
}

interface Held extends Parcel {
  key: string;
  answered: boolean;
}

/** The segments that a room still needs to rebuild its world. */
export interface Needed {
  session: string;
  keyframeSeq: number;
}

function readKey(key: string): Held {
  const [, , kind, session = "", seq] = key.split("/");
  // Answers are not stored. After a restart everything goes again, and ingest knows a repeat.
  return { key, kind: kind === "track" ? kind : "segment", session, seq: Number(seq), answered: false };
}

/** A keyframe is nearly all of a segment's size, and a replay can do without any but the first. */
function withoutKeyframe(text: string): string | undefined {
  // The room wrote this text itself.
  const { header, keyframe, ...rest } = parseExact(text) as Segment;
  if (!keyframe || header.seq === 0) return undefined;
  return stringifyExact({ header: { ...header, keyframe: false }, ...rest });
}

/** Closed segments and tracks, in order. Each stays in storage until ingest has it and no rebuild needs it. */
export class Outbox {
  readonly #journal: Journal;
  #held: Held[];
  #next: number;
  #news = false;

  constructor(journal: Journal) {
    this.#journal = journal;
    this.#held = journal.keys(PREFIX).map(readKey);
    this.#next = Number(this.#held.at(-1)?.key.split("/")[1] ?? -1) + 1;
  }

  get waiting(): boolean {
    return this.#held.some(({ answered }) => !answered);
  }

  add({ kind, session, seq }: Parcel, text: string): void {
    const key = `${PREFIX}${String(this.#next++).padStart(12, "0")}/${kind}/${session}/${seq}`;
    this.#journal.stage(key, text);
    this.#held.push(readKey(key));
    this.#news = true;
  }

  /** Whether anything was added since this was last asked. */
  takeNews(): boolean {
    const news = this.#news;
    this.#news = false;
    return news;
  }

  /** The texts of those segments, one at a time. */
  *segments(needed: Needed): Generator<string> {
    for (const { key } of this.#held.filter((held) => isNeeded(held, needed))) yield this.#text(key);
  }

  /**
   * Sends what storage has confirmed: a segment that a restart could rewrite must never leave.
   * Rejects at the first failure that another try might mend. Must not run twice at once.
   */
  async deliver(
    ingest: (text: string) => Promise<void>,
    onRefusal: (parcel: Parcel, error: TickreelError, lost: "keyframe" | "all") => void,
  ): Promise<void> {
    for (;;) {
      const held = this.#held.find(({ answered }) => !answered);
      if (!held || !this.#journal.holds(held.key)) return;
      const text = this.#text(held.key);
      const refusal = await refusalOf(ingest(text));
      const lighter = refusal?.code === "too-large" && withoutKeyframe(text);
      const lasting = lighter ? await refusalOf(ingest(lighter)) : refusal;
      if (refusal) onRefusal(held, lasting ?? refusal, lasting ? "all" : "keyframe");
      held.answered = true;
    }
  }

  /** Says whether anything went. */
  prune(needed: Needed | undefined): boolean {
    const before = this.#held.length;
    this.#held = this.#held.filter((held) => {
      const keep = !held.answered || (needed !== undefined && isNeeded(held, needed));
      if (!keep) this.#journal.stage(held.key, undefined);
      return keep;
    });
    return this.#held.length < before;
  }

  #text(key: string): string {
    const text = this.#journal.get(key);
    if (text === undefined) throw new TickreelError("internal", `the room's storage has lost ${key}`);
    return text;
  }
}

/** Why ingest will never take it, if so. Rejects if another try might do. */
async function refusalOf(sending: Promise<void>): Promise<TickreelError | undefined> {
  try {
    await sending;
    return undefined;
  } catch (error) {
    if (error instanceof TickreelError && FINAL_REFUSALS.includes(error.code)) return error;
    throw error;
  }
}

function isNeeded({ kind, session, seq }: Parcel, needed: Needed): boolean {
  return kind === "segment" && session === needed.session && seq >= needed.keyframeSeq;
}
