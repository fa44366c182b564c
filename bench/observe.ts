import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import { field, httpSink, observe } from "../recorder/index.ts";
import { median, type Row } from "./measure.ts";

const TICK_RATE = 60;
const TICKS = 20 * TICK_RATE;
const ENTITIES = 200;
const ROUNDS = 5;

const entities = {
  vehicle: {
    pos: field.vec2(),
    speed: field.number(),
    heading: field.number(),
    lap: field.int(),
    boosting: field.boolean(),
    driver: field.string(),
  },
};

interface Cost {
  /** Milliseconds a tick. */
  thread: number;
  cpu: number;
  /** The longest that one tick waited for the next, in milliseconds. */
  pause: number;
}

/** Every vehicle changes four full-precision numbers on every tick. With no `url`, nothing is recorded. */
async function race(url?: string): Promise<Cost> {
  const recorder =
    url && observe({ name: "rally", tickRate: TICK_RATE, entities, sink: httpSink({ url, token: "any" }) });
  const vehicles = Array.from({ length: ENTITIES }, (_, index) => ({
    ...{ def: "vehicle" as const, id: index + 1, driver: `driver ${index}` },
    ...{ pos: { x: index, y: 0 }, speed: 1, heading: index, lap: 0, boosting: false },
  }));
  const [loopBefore, cpuBefore] = [performance.eventLoopUtilization(), process.cpuUsage()];
  let pause = 0;
  for (let tick = 1; tick <= TICKS; tick++) {
    const start = performance.now();
    for (const vehicle of vehicles) {
      vehicle.heading += Math.sin(tick + vehicle.id) / 50;
      vehicle.speed += Math.cos(vehicle.heading) / 100;
      vehicle.pos.x += (Math.cos(vehicle.heading) * vehicle.speed) / TICK_RATE;
      vehicle.pos.y += (Math.sin(vehicle.heading) * vehicle.speed) / TICK_RATE;
      vehicle.lap = Math.floor(tick / 300);
    }
    if (recorder) recorder.frame(vehicles);
    await setImmediate();
    pause = Math.max(pause, performance.now() - start);
  }
  const receipt = recorder ? await recorder.close() : undefined;
  if (receipt?.lost[0]) throw new Error(`the recorder dropped ticks: ${receipt.lost[0].reason}`);
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    thread: performance.eventLoopUtilization(loopBefore).active / TICKS,
    cpu: (user + system) / 1000 / TICKS,
    pause,
  };
}

/** What `observe` adds to a tick, sending included, against the time that a tick may take. */
export async function* measure(): AsyncGenerator<Row> {
  const server = createServer((request, response) => request.resume().on("end", () => response.end()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  // It listens on a port, not a pipe.
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const added: Cost[] = [];
  try {
    for (let round = 0; round <= ROUNDS; round++) {
      const [without, observed] = [await race(), await race(url)];
      if (round > 0)
        added.push({
          thread: observed.thread - without.thread,
          cpu: observed.cpu - without.cpu,
          pause: observed.pause,
        });
    }
  } finally {
    server.close();
    server.closeAllConnections();
  }
  const budget = { against: "a tick at 60 Hz", baseline: 1000 / TICK_RATE, unit: "ms" } as const;
  const what = `Observing ${ENTITIES} moving entities`;
  const ours = (part: keyof Cost): number => median(added.map((cost) => cost[part]));
  yield { what: `${what}: the game's thread`, ours: ours("thread"), ...budget, target: { atMost: 0.02 } };
  yield { what: `${what}: CPU on all threads, gzip included`, ours: ours("cpu"), ...budget };
  yield { what: `${what}: the longest tick`, ours: ours("pause"), ...budget, target: { atMost: 1 } };
}
