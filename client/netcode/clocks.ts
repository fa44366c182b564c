import { PARTS_PER_TICK, STEPS_PER_MS } from "../../room/picture/picture.ts";

/** A clock that is further off than this jumps. */
const JUMP_MS = 250;
/** A clock runs a percent faster or slower for each of these that it is off, up to `MAX_PERCENT`. */
const MS_PER_PERCENT = 3;
const MAX_PERCENT = 5;
/** Samples that are far off count once they have agreed this closely for this long. A stall's do not. */
const AGREE_MS = 100;
const PERSIST_MS = 400;

/** A clock that follows its target by running a little fast or slow, so that motion on it stays even. */
export class SteeredClock {
  #position = 0;
  #time = 0;
  /** Parts a step. It is 0 until the first reading. */
  #rate = 0;

  /** The position in parts at `time`, where the target is `targetMs` into the game. It changes nothing. */
  peek(time: number, targetMs: number, ticksPerSecond: number): number {
    const target = Math.max(1, Math.round((targetMs * ticksPerSecond * PARTS_PER_TICK) / 1000));
    const position = this.#position + this.#rate * (time - this.#time);
    const isNear = Math.abs(target - position) <= (JUMP_MS * ticksPerSecond * PARTS_PER_TICK) / 1000;
    return this.#rate > 0 && isNear && time - this.#time <= JUMP_MS * STEPS_PER_MS ? position : target;
  }

  /** Moves to the position that `peek` gives, and sets the rate that closes in on the target. */
  read(time: number, targetMs: number, ticksPerSecond: number): number {
    this.#position = this.peek(time, targetMs, ticksPerSecond);
    this.#time = time;
    const errorMs = targetMs - (1000 * this.#position) / PARTS_PER_TICK / ticksPerSecond;
    const percent = Math.max(-MAX_PERCENT, Math.min(MAX_PERCENT, Math.round(errorMs / MS_PER_PERCENT)));
    const fullRate = (ticksPerSecond * PARTS_PER_TICK) / 1000 / STEPS_PER_MS;
    this.#rate = Math.max(1, Math.round((fullRate * (100 + percent)) / 100));
    return this.#position;
  }

  /** Jumps to a target that is ahead, however near. */
  catchUp(time: number, targetMs: number, ticksPerSecond: number): void {
    const position = this.peek(time, targetMs, ticksPerSecond);
    if ((1000 * position) / PARTS_PER_TICK / ticksPerSecond < targetMs) this.#rate = 0;
  }
}

/** A percentile of the latest measurements of how far the room's clock is ahead of this one. */
export class OffsetEstimate {
  readonly #size: number;
  readonly #share: number;
  #samples: number[] = [];
  #outliers: { offsetMs: number; atMs: number }[] = [];
  #value: number | undefined;

  /** Of the last `size` samples, `share` lie below the estimate. */
  constructor(size: number, share: number) {
    this.#size = size;
    this.#share = share;
  }

  get value(): number | undefined {
    return this.#value;
  }

  get count(): number {
    return this.#samples.length;
  }

  add(offsetMs: number, atMs: number): void {
    if (Math.abs(offsetMs - (this.#value ?? offsetMs)) <= JUMP_MS) {
      this.#samples = [...this.#samples, offsetMs].slice(-this.#size);
      this.#outliers = [];
    } else {
      const agreeing = this.#outliers.filter((outlier) => Math.abs(outlier.offsetMs - offsetMs) <= AGREE_MS);
      this.#outliers = [...agreeing, { offsetMs, atMs }];
      if (atMs - (agreeing[0]?.atMs ?? atMs) < PERSIST_MS) return;
      this.#samples = this.#outliers.splice(0).map((outlier) => outlier.offsetMs);
    }
    const sorted = this.#samples.toSorted((a, b) => a - b);
    this.#value = sorted[Math.round(this.#share * (sorted.length - 1))];
  }
}
