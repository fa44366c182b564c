import type { Clock } from "../host.ts";

/** A room that falls further behind than this lets the time go, so that it never races to catch up. */
const MAX_CATCH_UP_MS = 250;

/** A fixed-step game loop. Each deadline follows from the last one, not from when its timer fired, so it never drifts. */
export class TickLoop {
  readonly #clock: Clock;
  readonly #play: (ticks: number) => Promise<void>;
  readonly #lastTick: () => number;
  #stepMs: number | null = null;
  #dueAt = 0;
  /** What each tick of the last turn took. */
  #tickMs = 0;
  #cancel = (): void => {};
  /** The tick that `play` is on its way to, while it runs. */
  #playingTo: number | undefined;

  /** `play` must not reject, and is not called again before it resolves. */
  constructor(clock: Clock, play: (ticks: number) => Promise<void>, lastTick: () => number) {
    this.#clock = clock;
    this.#play = play;
    this.#lastTick = lastTick;
  }

  /** How many ticks a reading is ahead of this loop's clock, which reads N when tick N is due. A stopped loop has none. */
  earliness(reading: number): number | undefined {
    if (this.#stepMs === null) return undefined;
    const nextTick = (this.#playingTo ?? this.#lastTick()) + 1;
    return Number((reading - nextTick + (this.#dueAt - this.#clock.now()) / this.#stepMs).toFixed(3));
  }

  /** Zero stops the loop. */
  setRate(ticksPerSecond: number): void {
    const stepMs = ticksPerSecond > 0 ? 1000 / ticksPerSecond : null;
    if (stepMs === this.#stepMs) return;
    this.#stepMs = stepMs;
    // Rooms of one rate tick at the same moments, so that a process which holds many wakes once for them all.
    if (stepMs !== null) this.#dueAt = (Math.round(this.#clock.now() / stepMs) + 1) * stepMs;
    this.#schedule();
  }

  #schedule(): void {
    this.#cancel();
    const stepMs = this.#stepMs;
    if (stepMs === null || this.#playingTo !== undefined) return;
    const wait = Math.max(0, Math.ceil(this.#dueAt - this.#clock.now()));
    this.#cancel = this.#clock.after(wait, () => this.#fire(stepMs));
  }

  async #fire(stepMs: number): Promise<void> {
    const startedAt = this.#clock.now();
    const missed = Math.max(0, Math.floor((startedAt - this.#dueAt) / stepMs));
    const owed = 1 + Math.min(missed, Math.floor(MAX_CATCH_UP_MS / stepMs));
    // Many slow ticks in one turn would look like a hang, so the rest stay owed.
    const ticks = Math.min(owed, 1 + Math.floor(MAX_CATCH_UP_MS / this.#tickMs));
    this.#dueAt += (1 + missed - (owed - ticks)) * stepMs;
    this.#playingTo = this.#lastTick() + ticks;
    await this.#play(ticks);
    this.#tickMs = Math.max(0, this.#clock.now() - startedAt) / ticks;
    this.#playingTo = undefined;
    this.#schedule();
  }
}
