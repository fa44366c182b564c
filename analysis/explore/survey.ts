/* Watches how each fact changes in play, to tell positions and keys from clocks, counters and noise. */

import type { Fact, Facts } from "./facts.ts";

/** A fact with more values than this is not counted further. */
export const FEW_VALUES = 16;
const MAX_WATCHED = 4096;
const MAX_SAMPLES = 256;

/** How one fact behaves. */
export interface Habit {
  path: string;
  /** The share of steps in which it changes. */
  rate: number;
  changes: number;
  /** How many values it has had, up to one more than `FEW_VALUES`. */
  values: number;
  /** It follows the tick, whatever the players do. */
  clock: boolean;
  /** It goes both ways, as a position does, and a counter or a timer does not. */
  wanders: boolean;
  whole: boolean;
  /** How far a number usually moves in a tick, as a power of two; 0 for text. */
  stride: number;
}

class Watch {
  readonly values = new Set<Fact | undefined>();
  readonly speeds: number[] = [];
  /** The first value that was seen at each tick. */
  readonly byTick = new Map<number, Fact | undefined>();
  whole = true;
  changes = 0;
  rises = 0;
  falls = 0;
  /** Changes that another branch also made at that tick, and values that differed from another branch's. */
  echoes = 0;
  contradictions = 0;
  stride = 0;

  see(before: Fact | undefined, after: Fact | undefined, tick: number, ticks: number): void {
    if (!this.byTick.has(tick)) {
      if (this.byTick.size < MAX_SAMPLES) this.byTick.set(tick, after);
    } else if (this.byTick.get(tick) !== after) this.contradictions += 1;
    else if (before !== after) this.echoes += 1;
    if (before === after) return;
    if (this.values.size <= FEW_VALUES) this.values.add(before).add(after);
    if (typeof before === "number" && typeof after === "number") {
      this.whole &&= Number.isInteger(after);
      this.speeds[this.changes % MAX_SAMPLES] = Math.abs(after - before) / ticks;
      if (after > before) this.rises += 1;
      else this.falls += 1;
    }
    this.changes += 1;
  }
}

/** A fact's usual move in a tick. The last answer stays unless it is far off, since a new stride makes new grids, which have learnt nothing. */
function strideOf({ speeds, whole, stride }: Watch): number {
  const sorted = speeds.flat().sort((a, b) => a - b);
  // A tile's index moves by 1 or by a row, so for whole numbers it is the small moves that count.
  const usual = sorted[Math.floor(sorted.length * (whole ? 0.2 : 0.7))];
  if (usual === undefined || (!whole && usual > 0.7 * stride && usual < 3 * stride)) return stride;
  return Math.max(whole ? 1 : 0, 2 ** Math.floor(Math.log2(usual)));
}

/** Learns the habits of every fact that it has seen change. */
export class FactSurvey {
  readonly #watches = new Map<string, Watch>();
  #steps = 0;

  /** Takes in one step of play, `ticks` long, that ended at `tick`. */
  see(before: Facts, after: Facts, tick: number, ticks: number): void {
    this.#steps += 1;
    for (const [path, value] of after) {
      if (before.get(path) !== value && !this.#watches.has(path) && this.#watches.size < MAX_WATCHED)
        this.#watches.set(path, new Watch());
    }
    for (const [path, watch] of this.#watches) watch.see(before.get(path), after.get(path), tick, ticks);
  }

  habits(): Habit[] {
    return Array.from(this.#watches, ([path, watch]) => {
      const { changes, rises, falls, whole } = watch;
      watch.stride = strideOf(watch);
      return {
        path,
        rate: changes / this.#steps,
        changes,
        values: watch.values.size,
        clock: watch.echoes >= 3 && watch.contradictions === 0 && watch.values.size > 2,
        wanders: Math.min(rises, falls) >= 0.15 * (rises + falls),
        whole,
        stride: watch.stride,
      };
    });
  }
}
