import { PARTS_PER_TICK, STEPS_PER_MS } from "../../room/picture/picture.ts";
import { OffsetEstimate, SteeredClock } from "./clocks.ts";

/** The past waits for 95% of the last three seconds' frames, and for at least this many. */
const FRAME_SECONDS = 3;
const MIN_FRAMES = 20;
/** Most of the other 5% are only just later, and each would still make the picture stutter. */
const SLACK_MS = 9;
/** The present is ahead of all but one of the last twenty pings, by this much more. */
const PINGS = 20;
const MARGIN_MS = 6;
/** Few pings say little, and too early costs less than too late. This much more is shared among them. */
const DOUBT_MS = 45;
/** Frames this close together arrived at once. If they cover more than `STALL_MS`, that was a stall and not jitter. */
const BURST_MS = 3;
const STALL_MS = 150;
/** How long the present runs on with no frame. */
const HOLD_AFTER_MS = 500;

/** A picture's two clocks, for a room that keeps one pace. Times are the caller's, in milliseconds. */
export class Pacing {
  readonly #ticksPerSecond: number;
  readonly #tickMs: number;
  readonly #sinceMs: number;
  readonly #frames: OffsetEstimate;
  readonly #pings = new OffsetEstimate(PINGS, 0.95);
  readonly #past = new SteeredClock();
  readonly #present = new SteeredClock();
  /** The offsets of the frames that have just arrived at once. */
  #burst: number[] = [];
  #lastFrame: { tick: number; atMs: number } | undefined;
  /** Stands in for the pings until one has come back. */
  #guessMs: number | undefined;
  #held: number | undefined;

  constructor(ticksPerSecond: number, nowMs: number) {
    this.#ticksPerSecond = ticksPerSecond;
    this.#tickMs = 1000 / ticksPerSecond;
    this.#sinceMs = nowMs;
    this.#frames = new OffsetEstimate(Math.max(MIN_FRAMES, Math.ceil(FRAME_SECONDS * ticksPerSecond)), 0.05);
  }

  /** A frame has arrived. `rttMs` is the latest round trip. */
  onFrame(tick: number, nowMs: number, rttMs: number): void {
    const last = this.#lastFrame;
    if (tick === last?.tick) return;
    this.#countBurst(nowMs);
    this.#lastFrame = { tick, atMs: nowMs };
    this.#held = undefined;
    this.#guessMs = tick * this.#tickMs - nowMs + rttMs;
    // The past needs this frame from the moment that it passes the one before.
    if (last) this.#burst.push(last.tick * this.#tickMs - nowMs);
  }

  /** A ping has come back, which reached the room when its clock read `tick`. */
  onPong(tick: number, nowMs: number, rttMs: number): void {
    if (nowMs - rttMs < this.#sinceMs) return;
    this.#pings.add(tick * this.#tickMs - (nowMs - rttMs), nowMs);
    const time = Math.round(nowMs * STEPS_PER_MS);
    // The guess may have been far off, and steering away from it would take seconds.
    if (this.#pings.count === 1)
      this.#present.catchUp(time, (this.#presentMs(time) ?? 0) - DOUBT_MS / 2, this.#ticksPerSecond);
  }

  /** The past, in parts: a frame's interval and the 95th percentile of lateness behind the frames. */
  past(time: number): number {
    const nowMs = time / STEPS_PER_MS;
    this.#countBurst(nowMs);
    const offsetMs = this.#frames.value ?? this.#burst.at(-1);
    return offsetMs === undefined
      ? 0
      : this.#past.read(time, nowMs + offsetMs - SLACK_MS, this.#ticksPerSecond);
  }

  /** The present, in parts: just past where the room's clock will be when an input that is sent now arrives. */
  present(time: number): number {
    const targetMs = this.#presentMs(time);
    if (targetMs === undefined || !this.#lastFrame) return 0;
    const position = this.#present.read(time, targetMs, this.#ticksPerSecond);
    const overdueMs = time / STEPS_PER_MS - this.#lastFrame.atMs - Math.max(HOLD_AFTER_MS, 2 * this.#tickMs);
    if (overdueMs > 0)
      this.#held ??= Math.max(1, position - Math.round((overdueMs / this.#tickMs) * PARTS_PER_TICK));
    return this.#held ?? position;
  }

  /** The first tick that an input sent at `time` can reach. */
  nextTick(time: number): number | undefined {
    const targetMs = this.#presentMs(time);
    if (targetMs === undefined) return undefined;
    return Math.floor(this.#present.peek(time, targetMs, this.#ticksPerSecond) / PARTS_PER_TICK) + 1;
  }

  #presentMs(time: number): number | undefined {
    const offsetMs = this.#pings.value ?? this.#guessMs;
    const marginMs = MARGIN_MS + DOUBT_MS / Math.max(1, this.#pings.count);
    return offsetMs === undefined ? undefined : time / STEPS_PER_MS + offsetMs + marginMs;
  }

  /** Once a burst is over, its frames count. Of a stall's, or of those that waited for a view to load, only the last. */
  #countBurst(nowMs: number): void {
    const atMs = this.#lastFrame?.atMs ?? nowMs;
    if (nowMs - atMs <= BURST_MS) return;
    const burst = this.#burst.splice(0);
    const isBacklog = this.#frames.value === undefined || (burst.at(-1) ?? 0) - (burst[0] ?? 0) > STALL_MS;
    for (const offsetMs of isBacklog ? burst.slice(-1) : burst) this.#frames.add(offsetMs, atMs);
  }
}
