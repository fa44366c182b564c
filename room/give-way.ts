/** Lets whatever shares this thread, such as a live room, have its turn. */
export function giveWay(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** How long background work holds the thread at a time. */
const TURN_MS = 15;

/**
 * Divides long work into turns. The local runtime runs jobs and live rooms on one thread. Deployed they are apart,
 * and there the clock stands still while code runs, so a turn rarely ends.
 */
export class Turns {
  #startedAt = Date.now();
  #pause: Promise<void> | undefined;

  get isOver(): boolean {
    return Date.now() - this.#startedAt >= TURN_MS;
  }

  /** Resolves at once while the turn lasts, and otherwise in the next one. All who wait here share that turn. */
  async wait(): Promise<void> {
    while (this.isOver) {
      this.#pause ??= giveWay().then(() => {
        this.#startedAt = Date.now();
        this.#pause = undefined;
      });
      await this.#pause;
    }
  }
}
