import { sleep } from "../../../worker/sleep.ts";

/** The seeds of a range such as "1-24". `TICKREEL_SEEDS=1-1000` runs more instead, and `TICKREEL_SEEDS=17` repeats one. */
export function seedsOr(range: string): number[] {
  const [first, last = first] = (process.env.TICKREEL_SEEDS ?? range).split("-").map(Number);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** Seeded choices (mulberry32). */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  next() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance = (share: number) => this.next() < share;
  below = (limit: number) => Math.floor(this.next() * limit);
  pick = (items) => items[this.below(items.length)];
}

/** Makes every service slow, out of order and unreliable, until the function that it gives is called. */
export function injectFaults(cloud, dice: Dice, counts) {
  const usual = { interfere: cloud.interfere, deliveries: cloud.deliveries };
  const failureShare = dice.pick([0.01, 0.04, 0.1]);
  // Now and then longer than a lease.
  const latency = () =>
    dice.chance(0.004) ? dice.below(45_000) : dice.chance(0.1) ? dice.below(1500) : dice.below(20);
  const fail = (service, when) => {
    counts.faults += 1;
    throw new Error(`${service} failed ${when}`);
  };

  // In half of the runs one service is down for up to a minute, whatever the room does meanwhile.
  const outage = {
    service: dice.pick(["D1", "D1", "R2", "storage", "", "", "", ""]),
    from: Date.now() + dice.below(25_000),
  };
  const outageMs = dice.below(60_000);

  cloud.interfere = async (service, perform) => {
    // Calls to one sandbox keep their order, and a room makes several a tick.
    if (service === "sandbox") return dice.chance(failureShare / 10) ? fail(service, "at once") : perform();
    await sleep(latency());
    const isDown =
      service === outage.service && outage.from <= Date.now() && Date.now() < outage.from + outageMs;
    if (isDown || dice.chance(failureShare)) fail(service, "before it committed");
    const result = perform();
    if (dice.chance(0.3)) await sleep(latency());
    return dice.chance(failureShare) ? fail(service, "after it committed") : result;
  };
  cloud.deliveries = () => Array.from({ length: dice.pick([0, 1, 1, 1, 1, 2, 3]) }, latency);
  cloud.bucket.pageSize = dice.pick([2, 1000]);
  return () => Object.assign(cloud, usual);
}
