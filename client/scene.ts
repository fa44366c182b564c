import type { Entry } from "../room/abi/entry.ts";
import type { Frame } from "../room/abi/frame.ts";
import { Mirror } from "../room/picture/mirror.ts";

/** A glide outlasts the usual wait for the next frame, so that one that is a little late causes no stop. */
const GLIDE_SLACK = 1.3;
/** After a longer silence, things were standing still rather than moving slowly. */
const MAX_GLIDE_TICKS = 4;

/** How long smooth fields should take over a frame that is this many ticks after the last. */
export function glideMs(ticks: number, ticksPerSecond: number): number {
  return (GLIDE_SLACK * Math.min(Math.max(ticks, 1), MAX_GLIDE_TICKS) * 1000) / ticksPerSecond;
}

/** How many events are kept for a view that is still loading. */
const MAX_EARLY_EVENTS = 100;

type Watcher = (frame: Frame, glideMs: number) => void;

/** The world that a page shows. It outlives any one view, so that a new view can start from it. */
export class Scene {
  readonly mirror = new Mirror();
  readonly #watchers = new Set<Watcher>();
  #begun = false;
  /** Kept for the first view, which has them all from then on. */
  #earlyEvents: Entry[] | undefined = [];

  /** Whether there is a world to draw. */
  get hasBegun(): boolean {
    return this.#begun;
  }

  /** In a replay, smooth fields reach this frame's values in `glideMs`. */
  show(frame: Frame, glideMs: number): void {
    this.#begun = true;
    this.mirror.apply(frame);
    this.#earlyEvents &&= [...this.#earlyEvents, ...(frame.events ?? [])].slice(-MAX_EARLY_EVENTS);
    for (const watcher of this.#watchers) watcher(frame, glideMs);
  }

  /** Until the next frame, there is nothing for a new view to start from: the world at hand is another build's. */
  withdraw(): void {
    this.#begun = false;
  }

  /** Hands over the world as it is, then every frame, until the result is called. */
  watch(watcher: Watcher): () => void {
    if (this.#begun) watcher(this.mirror.toFrame(), 0);
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** As `watch`, for a view, which also gets the events that came before it could draw. */
  feed(view: Watcher): () => void {
    const events = this.#earlyEvents ?? [];
    this.#earlyEvents = undefined;
    if (this.#begun) view({ ...this.mirror.toFrame(), events }, 0);
    this.#watchers.add(view);
    return () => this.#watchers.delete(view);
  }
}
