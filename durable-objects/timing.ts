import type { Clock } from "./host.ts";

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 10_000;

/** How long to wait before a retry, after this many failures in a row. */
export function backoffMs(failures: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1));
}

/** Waits for some work, but for no longer than `ms`. The work goes on either way. */
export function waitAtMost(clock: Clock, ms: number, work: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject).finally(clock.after(ms, resolve));
  });
}
