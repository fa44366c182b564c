/* Replays a session in a sandbox: seeks to a tick, or plays a range for its log and rows. Every reader is built on it. */

import type { Batch, Collection } from "../abi/batch.ts";
import type { Cue } from "../abi/cue.ts";
import type { Seed } from "../abi/seed.ts";
import type { Outcome, Script } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { OBSERVED_BUILD, type Segment } from "../recording/segment.ts";
import {
  type Coverage,
  coverageOf,
  type SegmentRef,
  type Stream,
  type Stretch,
  stretchAt,
  type TickRange,
} from "../recording/stream.ts";
import type { RemoteSimulation, Sandbox } from "../sandbox/sandbox.ts";
import { byTick, type Drift, ReplayCursor, type ReplaySegment } from "./replay-cursor.ts";
import { retryFaultsOn } from "./start.ts";

/** A call into a sandbox can cost more than a segment of a small game, so one call plays as many as fit in these. */
const JOINED_MS = 25;
const MAX_JOINED = 12;
const MAX_JOINED_CUES = 4000;

/** How what has been replayed so far differs from what was played. */
export interface Fidelity extends Drift, Pick<Coverage, "gaps" | "complete"> {
  /** Keyframes that put a drifting replay back on the recorded state. */
  reanchors: { tick: number }[];
}

/** One step of a replay: what happened up to `tick`, or the rows collected so far. */
export interface Step {
  tick: number;
  outcome?: Outcome;
  batch?: Batch;
}

export interface PlaybackOptions {
  /**
   * Play the cues straight through: start only at the beginning of a stretch, never re-anchor, and try
   * recorded faults anew. This is how other code is put to the test.
   */
  straight?: boolean;
  /** Outcomes then have the writes to this field. */
  watch?: Script["watch"];
}

/** Replays a stream in a sandbox, checking each checksum on the way. Make one call at a time. */
export class Playback {
  /** The ticks that can be replayed. It shrinks when a segment turns out to be damaged. */
  coverage: Coverage;
  readonly #stream: Stream;
  readonly #sandbox: Sandbox;
  readonly #straight: boolean;
  readonly #watch: Script["watch"];
  readonly #cursor = new ReplayCursor();
  readonly #reanchors = new Map<number, { tick: number }>();
  #index: SegmentRef[];
  #latest: Segment | undefined;
  #simulation: RemoteSimulation | undefined;
  #collection: Collection | undefined;
  #retryFaults: Script["retryFaults"];
  /** In the latest call. It decides only how much one call plays. */
  #msPerTick = Number.POSITIVE_INFINITY;

  constructor(stream: Stream, sandbox: Sandbox, { straight = false, watch }: PlaybackOptions = {}) {
    this.#stream = stream;
    this.#sandbox = sandbox;
    this.#straight = straight;
    this.#watch = watch;
    this.#index = stream.index;
    this.coverage = coverageOf(stream);
  }

  /** The simulation's current tick. */
  get tick(): number {
    return this.#cursor.tick;
  }

  /** The simulation, for reading. A caller that steps it, as `trace` does, must `close` this playback before the next seek. */
  get simulation(): RemoteSimulation {
    if (!this.#simulation)
      throw new TickreelError("internal", "a playback has no simulation before its first seek");
    return this.#simulation;
  }

  get fidelity(): Fidelity {
    const { gaps, complete } = this.coverage;
    return { gaps, complete, ...this.#cursor.drift, reanchors: byTick(this.#reanchors) };
  }

  /** Goes to a tick: onward from here, or from the nearest keyframe. It stops short where other code ends the game. */
  async seek(tick: number): Promise<void> {
    for (let before: Coverage | undefined; before !== this.coverage; ) {
      before = this.coverage;
      for await (const _step of this.#reach(stretchAt(before, tick, this.#stream.header.session), tick));
    }
  }

  /**
   * Replays every tick of a range that can be replayed. Batches hold exactly the range's rows.
   * Outcomes begin at the keyframe that play starts from, which may be before the range.
   */
  async *play(range: Partial<TickRange> = {}, collection?: Collection): AsyncGenerator<Step> {
    const { toTick = Number.POSITIVE_INFINITY } = range;
    for (let next = range.fromTick ?? 0; ; ) {
      const before = this.coverage;
      const stretch = before.stretches.find((candidate) => candidate.toTick >= next);
      if (!stretch || Math.max(next, stretch.fromTick) > toTick) return;
      const fromTick = Math.max(next, stretch.fromTick);
      yield* this.#reach(stretch, fromTick);
      if (before !== this.coverage) continue;

      this.#collection = collection;
      try {
        // Where other code has already ended the game, rows begin at the next re-anchor.
        if (collection && this.#cursor.tick === fromTick) await this.simulation.collect(collection);
        const reached = yield* this.#advance(stretch, Math.min(toTick, stretch.toTick));
        yield* this.#takeRows(true);
        next = reached + 1;
      } finally {
        // A simulation that collects would stop at its bounds in a later seek.
        if (collection) await this.close();
        this.#collection = undefined;
      }
    }
  }

  /** The recorded cues of one tick, to trace it with. */
  async cuesAt(tick: number): Promise<Cue[]> {
    const ref = this.#index.find(({ startTick, endTick }) => startTick < tick && tick <= endTick);
    const segment = ref && (await this.#read(ref));
    return segment?.cues.filter((cue) => cue.tick === tick) ?? [];
  }

  /** Frees the simulation. The playback can still seek. */
  async close(): Promise<void> {
    const simulation = this.#simulation;
    this.#simulation = undefined;
    await simulation?.close();
  }

  async *#reach(stretch: Stretch, tick: number): AsyncGenerator<Step> {
    const starts = stretch.segments.filter(({ keyframe, startTick }) => keyframe && startTick <= tick);
    // Of keyframes at one tick the first is taken, since it may know the seed.
    const start = this.#straight
      ? starts[0]
      : starts.find(({ startTick }) => startTick === starts.at(-1)?.startTick);
    if (!start) return;
    // A drifting replay that stands on a keyframe starts afresh from it.
    const earliest = start.startTick + (this.#cursor.drifting && !this.#straight ? 1 : 0);
    if (!this.#simulation || this.#cursor.tick < earliest || this.#cursor.tick > tick) {
      const segment = await this.#read(start);
      if (!segment?.keyframe) return;
      yield* this.#begin(segment.keyframe, segment.seed);
    }
    yield* this.#advance(stretch, tick);
  }

  /** `setup` is run again where it can be, so that even state which keyframes miss starts as it did live. */
  async *#begin(keyframe: Snapshot, seed: Seed | undefined): AsyncGenerator<Step> {
    if (this.#straight) this.#retryFaults = retryFaultsOn(this.#sandbox.info.hash, this.#stream, seed);
    if (seed === undefined) return await this.#restore(keyframe);
    await this.close();
    this.#simulation = await this.#sandbox.create(seed);
    this.#cursor.restart();
    const outcome = await this.simulation.run({ toTick: 0, cues: [] });
    this.#cursor.advance(outcome);
    this.#cursor.compare(0, keyframe.checksum, await this.simulation.checksum());
    yield { tick: 0, outcome };
    if (this.#cursor.drifting && !this.#straight) yield* this.#reanchor(keyframe);
  }

  async #restore(keyframe: Snapshot): Promise<void> {
    await this.close();
    this.#simulation = await this.#sandbox.restore(keyframe);
    this.#cursor.restart(keyframe);
  }

  async *#reanchor(keyframe: Snapshot): AsyncGenerator<Step> {
    // The keyframe's own tick is collected from the recorded state, not the drifted one.
    yield* this.#takeRows(this.#cursor.tick < keyframe.tick);
    await this.#restore(keyframe);
    if (this.#collection) await this.simulation.collect(this.#collection);
    this.#reanchors.set(keyframe.tick, { tick: keyframe.tick });
  }

  /** Gives the last tick that it dealt with, which is short of `toTick` only before a damaged segment. */
  async *#advance(stretch: Stretch, toTick: number): AsyncGenerator<Step, number> {
    const from = this.#cursor.tick;
    let playedSeq = -1;
    for (const [at, ref] of stretch.segments.entries()) {
      if (ref.seq <= playedSeq) continue;
      if (ref.endTick < from || (ref.endTick === from && ref.startTick < from)) continue;
      if (ref.startTick > toTick || (ref.startTick === toTick && !(ref.keyframe && this.#cursor.drifting)))
        break;
      const segment = await this.#read(ref);
      if (!segment) return ref.startTick;
      const { keyframe } = segment;
      if (keyframe && keyframe.tick > from) {
        // The segment before usually ends with this checksum, but not one that was recovered from a journal.
        if (!this.#cursor.drifting && !this.#cursor.confirmed) {
          this.#cursor.compare(keyframe.tick, keyframe.checksum, await this.simulation.checksum());
        }
        if (this.#cursor.drifting && !this.#straight) yield* this.#reanchor(keyframe);
      }
      const joined = await this.#join(segment, stretch.segments.slice(at + 1, at + MAX_JOINED), toTick);
      playedSeq = joined.header.seq;
      yield* this.#replay(joined, Math.min(toTick, joined.header.endTick));
    }
    return toTick;
  }

  /** A segment, with as many of the next as this game plays in a moment, under the header of the last. */
  async #join(first: Segment, next: SegmentRef[], toTick: number): Promise<ReplaySegment> {
    // Rows cost far more than a call, and one cue of an observed session may hold a whole world.
    if (this.#collection || first.header.build === OBSERVED_BUILD) return first;
    let { header, cues, checksums } = first;
    for (const ref of next) {
      const isQuick = (ref.endTick - this.#cursor.tick) * this.#msPerTick <= JOINED_MS;
      if (!isQuick || ref.keyframe || ref.startTick >= toTick || cues.length > MAX_JOINED_CUES) break;
      const segment = await this.#read(ref);
      if (!segment) break;
      header = segment.header;
      cues = cues.concat(segment.cues);
      checksums = checksums.concat(segment.checksums);
    }
    return { header, cues, checksums };
  }

  async *#replay(segment: ReplaySegment, toTick: number): AsyncGenerator<Step> {
    const next = (): Script | undefined => this.#cursor.nextScript(segment, toTick);
    for (let script = next(); script; script = next()) {
      const [fromTick, since] = [this.#cursor.tick, performance.now()];
      const outcome = await this.simulation.run({
        ...script,
        retryFaults: this.#retryFaults,
        watch: this.#watch,
      });
      this.#msPerTick = (performance.now() - since) / Math.max(1, outcome.tick - fromTick);
      this.#cursor.advance(outcome, segment);
      yield { tick: outcome.tick, outcome };
      if (outcome.full) yield* this.#takeRows(false);
    }
  }

  async *#takeRows(last: boolean): AsyncGenerator<Step> {
    const batch = this.#collection && (await this.simulation.columns(last));
    if (batch?.rows) yield { tick: this.#cursor.tick, batch };
  }

  /** A segment that turns out to be damaged is from then on treated as missing. */
  async #read(ref: SegmentRef): Promise<Segment | undefined> {
    if (this.#latest?.header.seq !== ref.seq) this.#latest = await this.#stream.segment(ref.seq);
    if (!this.#latest) {
      this.#index = this.#index.filter(({ seq }) => seq !== ref.seq);
      this.coverage = coverageOf({ header: this.#stream.header, index: this.#index });
    }
    return this.#latest;
  }
}
