import type { Entry } from "../room/abi/entry.ts";
import type { Frame } from "../room/abi/frame.ts";
import type { Timing } from "./perf-track.ts";
import type { ViewEvent, ViewWorld } from "./view/view.ts";

/** A hidden tab draws nothing. When it comes back, it should not play every sound that it missed. */
const EVENT_LIFE_MS = 2000;
/** A view that is slow to set up should still get the events of the game's start. */
const FIRST_EVENTS_LIFE_MS = 15_000;

export function toViewEvent({ tick, kind, severity, entity, facts }: Entry): ViewEvent {
  return { tick, kind, severity, entity, facts: JSON.parse(facts) };
}

interface AnimationOptions {
  /** The world to draw at an instant of `performance.now()`. */
  worldAt(nowMs: number): ViewWorld;
  onTiming(timing: Timing): void;
}

/** The draw loop: it calls `draw` once a frame with the events since the last, and times each tick's slowest frame. */
export class Animation {
  readonly #options: AnimationOptions;
  #waiting: { atMs: number; entries: Entry[] }[] = [];
  #hasWorld = false;
  #hasDrawn = false;
  #lastFrameMs: number | undefined;
  #timing: Timing | undefined;

  constructor(options: AnimationOptions) {
    this.#options = options;
  }

  /** Keeps a frame's events for the next `draw`. Nothing is drawn before the first frame. */
  receive(frame: Frame): void {
    const atMs = performance.now();
    this.#hasWorld = true;
    const lifeMs = this.#hasDrawn || document.hidden ? EVENT_LIFE_MS : FIRST_EVENTS_LIFE_MS;
    this.#waiting = frame.whole ? [] : this.#waiting.filter((batch) => atMs - batch.atMs < lifeMs);
    if (frame.events) this.#waiting.push({ atMs, entries: frame.events });
  }

  /** Draws every frame, also after `draw` throws, until the result is called. */
  start(draw: (world: ViewWorld, events: ViewEvent[]) => void): () => void {
    const forgetLastFrame = (): void => {
      this.#lastFrameMs = undefined;
    };
    const onFrame = (frameAtMs: number): void => {
      request = requestAnimationFrame(onFrame);
      if (!this.#hasWorld) return;
      this.#hasDrawn = true;
      const startMs = performance.now();
      const world = this.#options.worldAt(startMs);
      draw(
        world,
        this.#waiting.splice(0).flatMap(({ entries }) => entries.map(toViewEvent)),
      );
      if (this.#lastFrameMs !== undefined) {
        const drawMs = performance.now() - startMs;
        this.#measure({ tick: world.tick, frameMs: frameAtMs - this.#lastFrameMs, drawMs });
      }
      this.#lastFrameMs = frameAtMs;
    };
    let request = requestAnimationFrame(onFrame);
    document.addEventListener("visibilitychange", forgetLastFrame);
    return () => {
      cancelAnimationFrame(request);
      document.removeEventListener("visibilitychange", forgetLastFrame);
    };
  }

  #measure(timing: Timing): void {
    const open = this.#timing;
    if (open?.tick === timing.tick) {
      open.frameMs = Math.max(open.frameMs, timing.frameMs);
      open.drawMs = Math.max(open.drawMs, timing.drawMs);
      return;
    }
    if (open) this.#options.onTiming(open);
    this.#timing = timing;
  }
}
