import type { Entry } from "../room/abi/entry.ts";
import type { Picture } from "../room/picture/picture.ts";
import type { Timing } from "./perf-track.ts";
import type { ViewEvent } from "./view/view.ts";

export function toViewEvent({ tick, kind, severity, entity, facts }: Entry): ViewEvent {
  return { tick, kind, severity, entity, facts: JSON.parse(facts) };
}

interface AnimationOptions {
  /** The picture for an instant of `performance.now()`, once there is one. */
  pictureAt(nowMs: number): Picture | undefined;
  draw(picture: Picture): void;
  /** Gets each tick's slowest frame. */
  onTiming(timing: Timing): void;
}

/** The draw loop. It draws on every frame of a browser, also after `draw` throws, until the result is called. */
export function animate({ pictureAt, draw, onTiming }: AnimationOptions): () => void {
  let lastFrameMs: number | undefined;
  let open: Timing | undefined;
  const measure = (timing: Timing): void => {
    if (open?.tick === timing.tick) {
      open.frameMs = Math.max(open.frameMs, timing.frameMs);
      open.drawMs = Math.max(open.drawMs, timing.drawMs);
      return;
    }
    if (open) onTiming(open);
    open = timing;
  };
  const forgetLastFrame = (): void => {
    lastFrameMs = undefined;
  };
  const onFrame = (frameAtMs: number): void => {
    request = requestAnimationFrame(onFrame);
    const startMs = performance.now();
    // The frame's own time is even, however late this call is.
    const picture = pictureAt(frameAtMs);
    if (!picture) return;
    draw(picture);
    if (lastFrameMs !== undefined)
      measure({
        tick: picture.frameTick,
        frameMs: frameAtMs - lastFrameMs,
        drawMs: performance.now() - startMs,
      });
    lastFrameMs = frameAtMs;
  };
  let request = requestAnimationFrame(onFrame);
  document.addEventListener("visibilitychange", forgetLastFrame);
  return () => {
    cancelAnimationFrame(request);
    document.removeEventListener("visibilitychange", forgetLastFrame);
  };
}
