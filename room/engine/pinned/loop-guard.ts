import { TickreelError } from "../../errors.ts";
import type { GameRuntime } from "../runtime.ts";

/** How long one tick may loop. */
export const STUCK_SECONDS = 5;

/** Turns of any loop between two looks at the clock. */
const FUEL = 2000;
/** A longer wait between two looks is a sleeping laptop or a breakpoint. */
const LONGEST_STEP_MS = 500;

/**
 * Ends endless loops where nothing else would: in Node, in a browser and on the local runtime. On Cloudflare
 * the clock stands still while code runs, and the CPU limit ends them instead.
 */
export class LoopGuard {
  readonly #locate: GameRuntime["locate"];
  #playedMs: number | undefined;
  #lookedAt = 0;
  #spentMs = 0;
  #stuck: TickreelError | undefined;

  constructor(locate: GameRuntime["locate"]) {
    this.#locate = locate;
  }

  /** Throws `game-stuck` even if the game or the engine caught it: how far a loop got is nothing to record. */
  watch<T>(work: () => T): T {
    this.#playedMs = undefined;
    this.#stuck = undefined;
    try {
      const result = work();
      if (this.#stuck) throw this.#stuck;
      return result;
    } catch (thrown) {
      throw this.#stuck ?? thrown;
    }
  }

  /** More fuel, unless the simulation's clock has shown `playedMs` for too long. */
  refuel(playedMs: number): number {
    const now = Date.now();
    const step = Math.min(now - this.#lookedAt, LONGEST_STEP_MS);
    this.#spentMs = playedMs === this.#playedMs ? this.#spentMs + step : 0;
    this.#playedMs = playedMs;
    this.#lookedAt = now;
    if (this.#spentMs > STUCK_SECONDS * 1000) {
      const place = this.#locate(new Error());
      const advice = `look for an endless loop${place ? ` near ${place.file}:${place.line}` : ""}`;
      this.#stuck ??= new TickreelError(
        "game-stuck",
        `the game has run for ${STUCK_SECONDS} s without finishing a tick; ${advice}`,
      );
    }
    if (this.#stuck) throw this.#stuck;
    return FUEL;
  }
}
