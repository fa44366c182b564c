import { AsyncResource } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import { sleep } from "../../../worker/sleep.ts";

/**
 * Simulated time, in place of `Date.now` and `setTimeout`. Vitest's fake timers take a real millisecond
 * for each timer that they fire asynchronously, and a simulation fires thousands.
 */
export class Timeline {
  now = Date.UTC(2027, 0, 1);
  #timers = [];
  #real = { setTimeout, clearTimeout, now: Date.now };

  constructor() {
    Date.now = () => this.now;
    globalThis.setTimeout = (callback, ms = 0) => {
      const timer = {
        at: this.now + Math.max(0, Math.ceil(ms)),
        callback,
        scope: new AsyncResource("timer"),
      };
      this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
      return timer;
    };
    globalThis.clearTimeout = (timer) => {
      this.#timers = this.#timers.filter((each) => each !== timer);
    };
  }

  close() {
    const { now, ...timers } = this.#real;
    Date.now = now;
    Object.assign(globalThis, timers);
  }

  /** Fires timers in order until the promise settles. */
  async run<T>(promise: Promise<T>): Promise<T> {
    let settled = false;
    const settle = () => {
      settled = true;
    };
    promise.then(settle, settle);
    for (await setImmediate(); !settled; await setImmediate()) {
      const timer = this.#timers.shift();
      this.now = timer?.at ?? this.now;
      timer?.scope.runInAsyncScope(timer.callback);
    }
    return promise;
  }

  pass(ms: number) {
    return this.run(sleep(ms));
  }
}
