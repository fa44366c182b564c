import type { Description } from "../room/abi/description.ts";
import type { Entry } from "../room/abi/entry.ts";
import type { Frame } from "../room/abi/frame.ts";
import type { FromView, Timing } from "./mount/messages.ts";
import { SmoothedWorld } from "./smoothing.ts";
import type { Drawing, ViewEvent } from "./view/view.ts";

/** A hidden tab draws nothing. When it comes back, it should not play every sound that it missed. */
const EVENT_LIFE_MS = 2000;
const SET_UP_MS = 15_000;

function toViewEvent({ tick, kind, severity, entity, facts }: Entry): ViewEvent {
  return { tick, kind, severity, entity, facts: JSON.parse(facts) };
}

/** Draws a view once a frame, and reports each tick's slowest frame. */
export class Animation {
  readonly #world: SmoothedWorld;
  readonly #post: (message: FromView) => void;
  #waiting: { atMs: number; entries: Entry[] }[] = [];
  #hasWorld = false;
  #hasDrawn = false;
  #lastFrameMs: number | undefined;
  #timing: Timing | undefined;

  constructor(description: Description, post: (message: FromView) => void) {
    this.#world = new SmoothedWorld(description);
    this.#post = post;
  }

  receive(frame: Frame, glideMs: number): void {
    const atMs = performance.now();
    this.#world.apply(frame, atMs, glideMs);
    this.#hasWorld = true;
    // A view that is slow to set up should still hear how the game began.
    const lifeMs = this.#hasDrawn || document.hidden ? EVENT_LIFE_MS : SET_UP_MS;
    this.#waiting = frame.whole ? [] : this.#waiting.filter((batch) => atMs - batch.atMs < lifeMs);
    if (frame.events) this.#waiting.push({ atMs, entries: frame.events });
  }

  start(drawing: Drawing): void {
    document.addEventListener("visibilitychange", () => {
      this.#lastFrameMs = undefined;
    });
    const onFrame = (frameMs: number): void => {
      requestAnimationFrame(onFrame);
      if (this.#hasWorld) this.#draw(drawing, frameMs);
    };
    requestAnimationFrame(onFrame);
  }

  #draw(drawing: Drawing, frameAtMs: number): void {
    if (!this.#hasDrawn) this.#post({ type: "drawn" });
    this.#hasDrawn = true;
    const startMs = performance.now();
    const world = this.#world.at(startMs);
    const events = this.#waiting.splice(0).flatMap(({ entries }) => entries.map(toViewEvent));
    drawing.draw(world, { events });
    if (this.#lastFrameMs !== undefined) {
      const drawMs = performance.now() - startMs;
      this.#measure({ tick: world.tick, frameMs: frameAtMs - this.#lastFrameMs, drawMs });
    }
    this.#lastFrameMs = frameAtMs;
  }

  #measure(timing: Timing): void {
    const open = this.#timing;
    if (open?.tick === timing.tick) {
      open.frameMs = Math.max(open.frameMs, timing.frameMs);
      open.drawMs = Math.max(open.drawMs, timing.drawMs);
      return;
    }
    if (open) this.#post({ type: "timing", ...open });
    this.#timing = timing;
  }
}
