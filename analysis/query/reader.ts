import type { Batch, Collection } from "../../room/abi/batch.ts";
import type { Description } from "../../room/abi/description.ts";
import type { Snapshot } from "../../room/abi/snapshot.ts";
import { TickreelError } from "../../room/errors.ts";
import { MB } from "../../room/limits.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { coverageOf, type Stream, type TickRange } from "../../room/recording/stream.ts";
import { Playback } from "../../room/replay/playback.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { nextSecond } from "../table/replay.ts";
import { fidelityWarnings } from "../table/warnings.ts";
import { extentOf } from "./time.ts";

/** Small enough that a question with its page full stops soon after, and that live rooms get their turn. */
const WINDOW = { maxRows: 20_000, maxBytes: 4 * MB };
const ROWS_OF_ONE_ENTITY = 2000;

/** A session that is ready to be asked about. */
export interface OpenSession {
  stream: Stream;
  sandbox: Sandbox;
  /** It is still being played. */
  live: boolean;
  /** From its platform, which has replayed all of it, where a question replays only a part. */
  flags?: Flag[];
}

/** The replay behind one question. It remembers whatever it met that makes the answer doubtful. */
export class SessionReader {
  readonly session: OpenSession;
  /** The session's stream, watched for segments that turn out to be damaged. */
  readonly stream: Stream;
  readonly description: Description;
  readonly #playback: Playback;
  readonly #damaged = new Set<number>();

  constructor(session: OpenSession) {
    const { stream, sandbox } = session;
    const segment: Stream["segment"] = async (seq) => {
      const found = await stream.segment(seq);
      if (!found) this.#damaged.add(seq);
      return found;
    };
    this.session = session;
    this.stream = { ...stream, segment };
    this.description = sandbox.info.description;
    this.#playback = new Playback(this.stream, sandbox);
  }

  /** The world at a tick, replayed from the nearest keyframe. */
  async snapshotAt(tick: number): Promise<Snapshot> {
    await this.#playback.seek(tick);
    const reached = this.#playback.tick;
    if (reached !== tick) {
      const message = `the replay diverges and ends the game at tick ${reached}, so it has no state for tick ${tick}; verify the session to learn why`;
      throw new TickreelError("out-of-range", message);
    }
    return this.#playback.simulation.snapshot();
  }

  /** The state table's rows within a range. */
  async *batches(range: TickRange, rows: Pick<Collection, "def" | "id" | "fields">): AsyncGenerator<Batch> {
    const maxRows = rows.id === undefined ? WINDOW.maxRows : ROWS_OF_ONE_ENTITY;
    for await (const { batch } of this.#playback.play(range, { ...WINDOW, ...rows, maxRows })) {
      if (batch) yield batch;
    }
  }

  /** Ask once the question is answered. */
  async warnings(): Promise<string[]> {
    const { header, index } = this.stream;
    await this.#checkLastTicks();
    const { gaps, complete } = coverageOf({
      header,
      index: index.filter(({ seq }) => !this.#damaged.has(seq)),
    });
    const flagged = this.session.flags?.filter(({ kind }) => kind === "divergence") ?? [];
    return [
      ...fidelityWarnings({ ...this.#playback.fidelity, gaps, complete }),
      ...flagged.map(({ tick, message }) => `the session diverges in replay at tick ${tick}: ${message}`),
    ];
  }

  close(): Promise<void> {
    return this.#playback.close();
  }

  /** A question may stop between checksums, and then only the next one vouches for its last ticks. */
  async #checkLastTicks(): Promise<void> {
    const { tick } = this.#playback;
    const { fromTick, toTick } = extentOf(this.stream);
    if (tick <= fromTick || tick >= toTick) return;
    for await (const _step of this.#playback.play(nextSecond(this.stream, tick)));
  }
}
