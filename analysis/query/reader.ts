import type { Batch, Collection } from "../../room/abi/batch.ts";
import type { Description } from "../../room/abi/description.ts";
import type { Snapshot } from "../../room/abi/snapshot.ts";
import { TickreelError } from "../../room/errors.ts";
import { MB } from "../../room/limits.ts";
import type { Flag } from "../../room/protocol/session.ts";
import { coverageOf, type Stream, type TickRange } from "../../room/recording/stream.ts";
import { Playback } from "../../room/replay/playback.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { nextSecond } from "../table/replay.ts";
import { completeButForGaps, fidelityWarnings } from "../table/warnings.ts";
import { extentOf } from "./time.ts";

/**
 * How many rows a query reads at a time. Some work is done for each entity of each window, so a window of a large
 * world must still hold many ticks. A larger one would keep live rooms waiting, and run on after a page is full.
 */
const WINDOW = { maxRows: 200_000, maxBytes: 4 * MB };
const ROWS_OF_ONE_ENTITY = 2000;

/** A session that is ready to be asked about. */
export interface OpenSession {
  stream: Stream;
  sandbox: Sandbox;
  /** Where the session is a recording that holds it. */
  build?: Build;
  /** It is still being played. */
  live: boolean;
  /** The platform's flags. They know of divergences outside the ticks that a query replays. */
  flags?: Flag[];
}

/** Replays a session for one query, and collects the gaps and divergences that it meets as warnings. */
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

  /** The state table's rows within a range, window by window. */
  async *batches(range: TickRange, rows: Pick<Collection, "def" | "id" | "fields">): AsyncGenerator<Batch> {
    const maxRows = rows.id === undefined ? WINDOW.maxRows : ROWS_OF_ONE_ENTITY;
    for await (const { batch } of this.#playback.play(range, { ...WINDOW, ...rows, maxRows })) {
      if (batch) yield batch;
    }
  }

  /** Why the answer may differ from what was played. Call it after the query has run. */
  async warnings(): Promise<string[]> {
    const { header, index } = this.stream;
    await this.#checkLastTicks();
    const readable = { header, index: index.filter(({ seq }) => !this.#damaged.has(seq)) };
    const coverage = coverageOf(readable);
    const complete = completeButForGaps(readable, coverage);
    const flagged = this.session.flags?.filter(({ kind }) => kind === "divergence") ?? [];
    return [
      ...fidelityWarnings({ ...this.#playback.fidelity, gaps: coverage.gaps, complete }),
      ...flagged.map(({ tick, message }) => `the session diverges in replay at tick ${tick}: ${message}`),
    ];
  }

  close(): Promise<void> {
    return this.#playback.close();
  }

  /** Replays on to the next checksum, since a query that stops between two leaves its last ticks unchecked. */
  async #checkLastTicks(): Promise<void> {
    const { tick } = this.#playback;
    const { fromTick, toTick } = extentOf(this.stream);
    if (tick <= fromTick || tick >= toTick) return;
    for await (const _step of this.#playback.play(nextSecond(this.stream, tick)));
  }
}
