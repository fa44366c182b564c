import type { Clock } from "../host.ts";

/** A room's Durable Object alarm, of which it has only one. Setting it is a billed write, so only a room that falls asleep moves it later. */
export class Alarm {
  readonly #clock: Clock;
  #at = Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Makes sure that it rings by this time. */
  ringBy(time: number): Promise<void> {
    return this.ringAt(Math.min(time, this.#at));
  }

  /** Has it ring at this time, and no sooner. */
  async ringAt(time: number): Promise<void> {
    if (time === this.#at) return;
    this.#at = time;
    try {
      await this.#clock.setAlarm(time);
    } catch (error) {
      this.reset();
      throw error;
    }
  }

  /** Notes that it is not set, as after it has rung. */
  reset(): void {
    this.#at = Infinity;
  }
}
