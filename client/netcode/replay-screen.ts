import type { Description } from "../../room/abi/description.ts";
import type { Frame } from "../../room/abi/frame.ts";
import { Compositor } from "../../room/picture/compositor.ts";
import { isInterpolated, PARTS_PER_TICK, type Picture } from "../../room/picture/picture.ts";

/**
 * Pictures of a replay, whose player says how long each frame should take. The picture sets off from where it was,
 * so a frame that comes early or late changes its pace and never makes it jump.
 */
export class ReplayScreen {
  readonly #compositor: Compositor;
  readonly #isInterpolated: boolean;
  #glide: { from: number; to: number; startMs: number; endMs: number } | undefined;

  constructor(description: Description) {
    this.#compositor = new Compositor({ description, player: "" });
    this.#isInterpolated = isInterpolated(description);
  }

  /** The picture reaches this frame in `glideMs`. With 0, it is there at once. */
  show(frame: Frame, nowMs: number, glideMs: number): void {
    const from = frame.whole || !this.#isInterpolated ? frame.tick : this.#tickAt(nowMs);
    this.#glide = { from, to: frame.tick, startMs: nowMs, endMs: nowMs + glideMs };
    this.#compositor.receive(frame);
  }

  /** The picture for an instant, once there has been a frame. */
  draw(nowMs: number): Picture | undefined {
    const past = Math.max(1, this.#tickAt(nowMs) * PARTS_PER_TICK);
    return this.#glide && this.#compositor.compose({ time: 0, past, present: 0 }).picture;
  }

  #tickAt(nowMs: number): number {
    const { from = 0, to = 0, startMs = 0, endMs = 0 } = this.#glide ?? {};
    if (nowMs >= endMs || startMs === endMs) return to;
    return from + (to - from) * Math.max(0, (nowMs - startMs) / (endMs - startMs));
  }
}
