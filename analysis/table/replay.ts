import type { Batch, Collection } from "../../room/abi/batch.ts";
import type { InputCue } from "../../room/abi/cue.ts";
import type { Entry } from "../../room/abi/entry.ts";
import type { Outcome } from "../../room/abi/simulation.ts";
import { schemaHash } from "../../room/engine/schema.ts";
import { giveWay } from "../../room/give-way.ts";
import type { Provenance, Report } from "../../room/protocol/table-report.ts";
import type { Segment } from "../../room/recording/segment.ts";
import {
  coverageOf,
  readSegments,
  type Stream,
  stretchAt,
  type TickRange,
} from "../../room/recording/stream.ts";
import { requireInputs } from "../../room/replay/other-code.ts";
import { type Fidelity, Playback, type Step } from "../../room/replay/playback.ts";
import { findSharedDivergences, sharesSomeFields } from "../../room/replay/shared-divergences.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { WINDOW } from "./state.ts";
import { completeButForGaps, type ReplayProblems } from "./warnings.ts";

export interface ReplayOptions {
  stream: Stream;
  /** The build that recorded the session. */
  sandbox: Sandbox;
  /** Other code to play the recorded inputs on. */
  other?: Sandbox;
  /** With `other`: go back to the recorded state at each keyframe, instead of playing straight through. */
  reanchor?: boolean;
  /** The ticks to export, cut to the session's own. A range with none of them is `out-of-range`. */
  range?: Partial<TickRange>;
  /** Called with a share from 0 to 1. The export waits for it, and ends with its error. */
  onProgress?(done: number): void | Promise<void>;
}

/** The second that starts at a tick. It is sure to hold a recorded checksum. */
export function nextSecond({ header }: Stream, tick: number): TickRange {
  return { fromTick: tick, toTick: tick + Math.ceil(header.tickRate) };
}

/** A session's ticks, replayed for one table and its report. Use it for one replay. */
export class TableReplay {
  readonly range: TickRange;
  readonly provenance: Provenance;
  readonly problems: ReplayProblems = {};
  readonly #options: ReplayOptions;
  readonly #playback: Playback;
  /** The inputs of each segment by `seq`, counted as it is read, so that the count needs no second reading. */
  readonly #inputCounts = new Map<number, number>();
  readonly #recordedFaultTicks = new Set<number>();
  /** Drifts that show only after the range, but may have begun within it. */
  #lateDivergences: Fidelity["divergences"] = [];
  /** Where fields have come or gone, these stand in for what the checksums say. */
  #sharedDivergences: Fidelity["divergences"] | undefined;
  #onSegment: ((segment: Segment) => void) | undefined;

  constructor(options: ReplayOptions) {
    const { stream, sandbox, other, range = {} } = options;
    if (other) requireInputs(stream, "export it on other code");
    const { header, index } = stream;
    const lastTick = index.reduce((last, { endTick }) => Math.max(last, endTick), 0);
    const { fromTick = 0, toTick = lastTick } = range;
    const coverage = coverageOf(stream);
    if (!coverage.stretches.some((stretch) => stretch.fromTick <= toTick && fromTick <= stretch.toTick)) {
      // This throws, and says where the session's ticks are.
      stretchAt(coverage, range.fromTick ?? toTick, header.session);
    }
    this.range = { fromTick, toTick: Math.min(toTick, lastTick) };
    this.provenance = {
      recordedBuild: header.build,
      replayBuild: other?.info.hash ?? header.build,
      recordedEngine: header.engine,
      replayEngine: other?.info.engine ?? header.engine,
      schemaChanged: !!other && schemaHash(other.info.description) !== schemaHash(sandbox.info.description),
    };
    this.#options = options;
    this.#playback = this.#newPlayback({ ...stream, segment: (seq) => this.#read(seq) });
  }

  /** How the range differs from what was played, as far as is known. Before the replay, only its gaps are. */
  get fidelity(): Fidelity {
    const { complete, ...found } = this.#playback.fidelity;
    const { fromTick, toTick } = this.range;
    // A playback forgets a damaged segment, so it cannot know of ticks that were lost at the very end.
    const known = Math.max(
      ...[this.#playback.coverage.stretches, found.gaps].map((all) => all.at(-1)?.toTick ?? -1),
    );
    const gaps = known < toTick ? [...found.gaps, { fromTick: known + 1, toTick }] : found.gaps;
    return {
      ...found,
      divergences: this.#sharedDivergences ?? [...found.divergences, ...this.#lateDivergences],
      gaps: gaps.filter((gap) => gap.fromTick <= toTick && fromTick <= gap.toTick),
      complete: completeButForGaps(this.#options.stream, { complete, gaps }),
    };
  }

  /** The state, in windows the size of a row group unless `collection` says otherwise. */
  async *batches(collection?: Partial<Collection>): AsyncGenerator<Batch> {
    for await (const { batch } of this.#steps(this.range, { ...WINDOW, ...collection }))
      if (batch) yield batch;
  }

  /** The log that the replaying code writes, with the room's own entries among it. */
  async *replayedLog(): AsyncGenerator<Entry[]> {
    let notes: Entry[] = [];
    this.#onSegment = ({ log }) => {
      notes = notes.concat(log.filter(({ by }) => by === "room"));
    };
    // A tick's entries are logged while it is played, so play starts one tick earlier.
    const range = { ...this.range, fromTick: Math.max(0, this.range.fromTick - 1) };
    for await (const { tick, outcome } of this.#steps(range)) {
      const due = notes.filter((note) => note.tick <= tick);
      notes = notes.slice(due.length);
      yield this.#within([...(outcome?.log ?? []), ...due]).sort((a, b) => a.tick - b.tick);
    }
    yield this.#within(notes);
  }

  async *recordedLog(): AsyncGenerator<Entry[]> {
    for await (const { log } of readSegments(this.#options.stream, this.range)) yield this.#within(log);
  }

  async *recordedInputs(): AsyncGenerator<InputCue[]> {
    for await (const segment of readSegments(this.#options.stream, this.range)) yield this.#inputsOf(segment);
  }

  /** Replays the range only to compare its checksums. */
  async check(): Promise<void> {
    for await (const _step of this.#steps(this.range));
  }

  /** The table's report. Call it once the replay is over. */
  async report(rows: number, columns: number): Promise<Report> {
    const { header, index } = this.#options.stream;
    // Inputs between a gap and the next keyframe were recorded, though they cannot be replayed.
    for (const { seq, startTick, endTick } of index) {
      const touches = startTick < this.range.toTick && this.range.fromTick <= endTick;
      if (touches && !this.#inputCounts.has(seq)) await this.#read(seq);
    }
    const { complete, gaps, divergences, reanchors, unsupported } = this.fidelity;
    return {
      session: header.session,
      tickRate: header.tickRate,
      rows,
      columns,
      inputs: [...this.#inputCounts.values()].reduce((sum, count) => sum + count, 0),
      faithful: complete && gaps.length + divergences.length + unsupported === 0,
      gaps,
      divergences: divergences.map(({ tick }) => ({ tick })),
      reanchors,
      unsupported,
      ...this.provenance,
    };
  }

  #newPlayback(stream: Stream): Playback {
    const { sandbox, other, reanchor = false } = this.#options;
    return new Playback(stream, other ?? sandbox, { straight: other !== undefined && !reanchor });
  }

  async *#steps(range: TickRange, collection?: Collection): AsyncGenerator<Step> {
    const { stream, onProgress } = this.#options;
    const start = Math.max(range.fromTick, stream.header.firstTick ?? 0);
    try {
      for await (const step of this.#playback.play(range, collection)) {
        if (step.outcome) this.#noteProblems(step.outcome);
        await giveWay();
        yield step;
        await onProgress?.(Math.max(0, step.tick - start) / Math.max(1, range.toTick - start));
      }
    } finally {
      await this.#playback.close();
    }
    const { sandbox, other } = this.#options;
    if (other && sharesSomeFields(sandbox.info.description, other.info.description))
      await this.#compareSharedFields(other);
    else await this.#checkLastTicks();
  }

  async #compareSharedFields(other: Sandbox): Promise<void> {
    const { fromTick, toTick } = this.range;
    this.#sharedDivergences = [];
    for (const stretch of this.#playback.coverage.stretches) {
      if (stretch.toTick < fromTick || toTick < stretch.fromTick) continue;
      const found = await findSharedDivergences({ ...this.#options, other }, stretch, this.range);
      this.#sharedDivergences.push(...found);
    }
  }

  #noteProblems({ unsupported, failures }: Outcome): void {
    const { problems } = this;
    for (const { cue, reason } of unsupported) {
      problems.unsupported = { fromTick: cue.tick, reason, ...problems.unsupported, toTick: cue.tick };
    }
    problems.fault ??= failures.find(
      ({ kind, tick }) => kind === "fault" && !this.#recordedFaultTicks.has(tick),
    );
  }

  /** Replays up to the next checksum, since a range that ends between two has unchecked ticks. */
  async #checkLastTicks(): Promise<void> {
    const { stream } = this.#options;
    const { toTick } = this.range;
    if (toTick === stream.index.at(-1)?.endTick) return;
    const playback = this.#newPlayback(stream);
    try {
      for await (const _step of playback.play(nextSecond(stream, toTick))) await giveWay();
    } finally {
      await playback.close();
    }
    this.#lateDivergences = playback.fidelity.divergences.filter(
      ({ tick, lastGoodTick }) => tick > toTick && (lastGoodTick ?? 0) < toTick,
    );
  }

  async #read(seq: number): Promise<Segment | undefined> {
    const segment = await this.#options.stream.segment(seq);
    if (segment && !this.#inputCounts.has(seq)) this.#onSegment?.(segment);
    for (const { kind, tick } of segment?.failures ?? [])
      if (kind === "fault") this.#recordedFaultTicks.add(tick);
    this.#inputCounts.set(seq, segment ? this.#inputsOf(segment).length : 0);
    return segment;
  }

  #inputsOf({ cues }: Segment): InputCue[] {
    return this.#within(cues).filter((cue) => cue.type === "input");
  }

  #within<T extends { tick: number }>(items: T[]): T[] {
    return items.filter(({ tick }) => this.range.fromTick <= tick && tick <= this.range.toTick);
  }
}
