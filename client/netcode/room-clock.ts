import { PARTS_PER_TICK, STEPS_PER_MS } from "../../room/picture/picture.ts";
import type { News } from "./news.ts";
import { Pacing } from "./pacing.ts";

/** Follows a room's clock through pauses, changes of speed and new sessions. Times are the caller's, in milliseconds. */
export class RoomClock {
  #pacing: Pacing | undefined;
  #rttMs = 0;

  receive(news: News, nowMs: number): void {
    if ("rttMs" in news) this.#rttMs = news.rttMs;
    if (news.type === "frame") this.#pacing?.onFrame(news.frame.tick, nowMs, this.#rttMs);
    else if (news.type === "pong") this.#pacing?.onPong(news.tick, nowMs, news.rttMs);
    else if (news.type === "pace")
      this.#pacing = news.ticksPerSecond > 0 ? new Pacing(news.ticksPerSecond, nowMs) : undefined;
  }

  /** The interpolated past at a picture's `time`, or 0 while the room stands still. */
  past(time: number): number {
    return this.#pacing?.past(time) ?? 0;
  }

  /** The predicted present at a picture's `time`, or 0 while the room stands still. */
  present(time: number): number {
    return this.#pacing?.present(time) ?? 0;
  }

  /** The first tick that an input sent now can reach. */
  nextTick(nowMs: number): number | undefined {
    return this.#pacing?.nextTick(Math.round(nowMs * STEPS_PER_MS));
  }

  /** The tick, with a fraction, that a picture drawn now would show others at. */
  pastTick(nowMs: number): number {
    return this.past(Math.round(nowMs * STEPS_PER_MS)) / PARTS_PER_TICK;
  }
}
