import { TickreelError } from "../../errors.ts";
import type { GameRuntime } from "../runtime.ts";

/** What the bundler has each turn count for. A step is roughly a nanosecond's work. */
export const STEPS = {
  turn: 1,
  /** A turn that calls a function or writes a property. */
  costlyTurn: 4,
  /** One call of a function that is written as a method's argument. */
  callback: 10,
  /** Added for a costly turn of a loop that has no counter, towards that loop's own limit only. */
  costlyOpenTurn: 60,
};

/** The steps of all loops in one tick. */
const MAX_TICK_STEPS = 1e10;
/** The steps of one run of a loop that has no counter, such as a `while`, those of the loops inside it included. */
const MAX_RUN_STEPS = 2e9;
/** Such a loop reports to the guard once in this many turns, so a short one is never judged by itself. */
export const LONG_RUN_TURNS = 65_536;

/** Steps between two calls of `refuel`. */
const FUEL = 100_000;

/** One run of a loop that has no counter, since its first report. */
interface Run {
  tickStepsAtStart: number;
  ownSteps: number;
}

/** What the loops of one copy of a game call. Both throw `game-stuck` past a limit. */
export interface LoopMeter {
  /** Takes the fuel that is left, which is below zero, and gives more. */
  refuel(left: number): number;
  /** Takes what it gave this run of the loop last time, and what each turn adds. */
  longRun(run: Run | undefined, stepsPerTurn: number): Run;
}

/**
 * Ends endless loops, and says where they are. It counts and reads no clock: on Cloudflare the clock stands still
 * while code runs, and anywhere else a busy machine would make a sound game look stuck.
 */
export class LoopGuard {
  readonly #locate: GameRuntime["locate"];
  #tick: number | undefined;
  #tickSteps = 0;
  #stuck: TickreelError | undefined;

  constructor(locate: GameRuntime["locate"]) {
    this.#locate = locate;
  }

  /** Throws `game-stuck` even if the game or the engine caught it: how far a loop got is nothing to record. */
  watch<T>(work: () => T): T {
    this.#tick = undefined;
    this.#stuck = undefined;
    try {
      const result = work();
      if (this.#stuck) throw this.#stuck;
      return result;
    } catch (thrown) {
      throw this.#stuck ?? thrown;
    }
  }

  /** `tickOf` gives any number that changes when the tick does. */
  meter(tickOf: () => number): LoopMeter {
    const count = (steps: number): number => {
      const tick = tickOf();
      this.#tickSteps = tick === this.#tick ? this.#tickSteps + steps : 0;
      this.#tick = tick;
      return this.#tickSteps;
    };
    return {
      refuel: (left) => {
        this.#stopIf(count(FUEL - left) > MAX_TICK_STEPS);
        return FUEL;
      },
      longRun: (run, stepsPerTurn) => {
        if (!run) return { tickStepsAtStart: count(0), ownSteps: 0 };
        run.ownSteps += stepsPerTurn * LONG_RUN_TURNS;
        this.#stopIf(run.ownSteps + count(0) - run.tickStepsAtStart > MAX_RUN_STEPS);
        return run;
      },
    };
  }

  #stopIf(isOver: boolean): void {
    if (isOver && !this.#stuck) {
      const place = this.#locate(new Error());
      const where = place ? ` near ${place.file}:${place.line}` : "";
      const message = `the game has looped for billions of steps without finishing a tick; look for an endless loop${where}`;
      this.#stuck = new TickreelError("game-stuck", message);
    }
    if (this.#stuck) throw this.#stuck;
  }
}
