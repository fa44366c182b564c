import { watchBugs } from "../platform/bugs.ts";
import type { Platform } from "../platform/client.ts";
import { describeBugChanges } from "../terminal/bug-lines.ts";
import { print } from "../terminal/output.ts";

interface Watch {
  awaitChanges: Awaited<ReturnType<typeof watchBugs>>;
  saves: number;
}

/** Prints what saves do to a game's bugs. Saves that come faster than the replays are told of together. */
export class BugFeed {
  readonly #platform: Platform;
  readonly #stop: AbortSignal;
  readonly #watches = new Map<string, Watch>();

  constructor(platform: Platform, stop: AbortSignal) {
    this.#platform = platform;
    this.#stop = stop;
  }

  /** Notes a game's bugs as they stand before a publish. */
  async expectPublish(game: string): Promise<void> {
    const watch = this.#watches.get(game) ?? {
      awaitChanges: await watchBugs(this.#platform, game, this.#stop),
      saves: 0,
    };
    watch.saves += 1;
    this.#watches.set(game, watch);
  }

  /** Prints what the publish changed, once the replays are done. It holds up no other save. */
  tellChanges(game: string): void {
    const watch = this.#watches.get(game);
    const saves = watch?.saves;
    void watch?.awaitChanges().then((changes) => {
      if (watch.saves !== saves) return;
      this.#watches.delete(game);
      if (changes?.changed.length) print(`Bugs of ${game}:`, ...describeBugChanges(changes));
    });
  }
}
