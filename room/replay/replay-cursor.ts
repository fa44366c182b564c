/* Follows a replay through its segments and compares its checksums with the recorded ones. It does no I/O. */

import type { Outcome, Script } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import type { Segment } from "../recording/segment.ts";
import type { TickRange } from "../recording/stream.ts";

/** What a replay needs of a segment. */
export type ReplaySegment = Pick<Segment, "header" | "cues" | "checksums">;

/** How what has been replayed so far differs from what was played. */
export interface Drift {
  /** The first checksum that differed in each drift, and the last tick before it that is known to match. */
  divergences: { tick: number; lastGoodTick: number | null }[];
  /** Ticks that were not replayed, because this code ended the game before the recording did. */
  unreached: TickRange[];
  /** Cues that this code could not apply. */
  unsupported: number;
}

/** The values of a map, in the order of their ticks. */
export function byTick<T>(found: Map<number, T>): T[] {
  return [...found].sort(([a], [b]) => a - b).map(([, item]) => item);
}

/** Its owner runs each script from `nextScript` on a simulation, and passes the outcome to `advance`. */
export class ReplayCursor {
  readonly #canRejoin: boolean;
  /** By tick, since a seek may replay the same ticks again. */
  readonly #divergences = new Map<number, Drift["divergences"][number]>();
  readonly #unreached = new Map<number, TickRange>();
  #unsupported = 0;
  #tick = 0;
  #ended = false;
  #drifting = false;
  #lastGoodTick: number | null = null;

  /** A drift lasts until the next `restart`. With `canRejoin`, a checksum that matches ends it too. */
  constructor({ canRejoin = false } = {}) {
    this.#canRejoin = canRejoin;
  }

  get tick(): number {
    return this.#tick;
  }

  /** Whether the replay has left the recording. */
  get drifting(): boolean {
    return this.#drifting;
  }

  /** Whether the current tick is known to match the recording. */
  get confirmed(): boolean {
    return !this.#drifting && this.#lastGoodTick === this.#tick;
  }

  get drift(): Drift {
    const [divergences, unreached] = [byTick(this.#divergences), byTick(this.#unreached)];
    return { divergences, unreached, unsupported: this.#unsupported };
  }

  /** Moves to a new simulation, which was restored from this keyframe or, with none, is about to report `setup`. */
  restart(keyframe?: Snapshot): void {
    this.#tick = keyframe?.tick ?? 0;
    this.#lastGoodTick = keyframe?.tick ?? null;
    this.#ended = Boolean(keyframe?.ended);
    this.#drifting = false;
  }

  /** The script that plays on towards a tick of this segment, or nothing once it is reached or the game has ended. */
  nextScript({ cues, checksums }: ReplaySegment, toTick: number): Script | undefined {
    if (this.#tick >= toTick) return undefined;
    if (this.#ended) {
      this.#diverge(this.#tick);
      this.#unreached.set(this.#tick, { fromTick: this.#tick + 1, toTick });
      return undefined;
    }
    const due = cues.filter(({ tick }) => tick > this.#tick && tick <= toTick);
    return { toTick, cues: due, checksumTicks: checksums.map(({ tick }) => tick) };
  }

  /** Takes in what a script did, and compares its checksums with those that the segment recorded. */
  advance(outcome: Outcome, segment?: ReplaySegment): void {
    this.#tick = outcome.tick;
    this.#ended = outcome.ended !== null;
    this.#unsupported += outcome.unsupported.length;
    const recorded = new Map(segment?.checksums.map(({ tick, checksum }) => [tick, checksum]));
    for (const { tick, checksum } of outcome.checksums) this.compare(tick, recorded.get(tick), checksum);
  }

  /** Compares one checksum, such as a keyframe's. */
  compare(tick: number, recorded: string | undefined, replayed: string): void {
    if (recorded !== replayed) this.#diverge(tick);
    else if (this.#canRejoin || !this.#drifting) [this.#drifting, this.#lastGoodTick] = [false, tick];
  }

  #diverge(tick: number): void {
    if (!this.#drifting) this.#divergences.set(tick, { tick, lastGoodTick: this.#lastGoodTick });
    this.#drifting = true;
  }
}
