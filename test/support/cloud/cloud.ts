import { AsyncLocalStorage } from "node:async_hooks";
import { createHash } from "node:crypto";
import { format } from "node:util";
import { gzipSync } from "node:zlib";
import { vi } from "vitest";
import { serveGame } from "../../../room/sandbox/serve-game.ts";
import worker from "../../../worker/index.ts";
import { runningHere } from "../../../worker/jobs/queue.ts";
import { sleep } from "../../../worker/sleep.ts";
import { loadPlain } from "../engine.ts";
import { StrictBucket } from "./bucket.ts";
import { StrictDatabase } from "./database.ts";
import { Timeline } from "./timeline.ts";

vi.mock("cloudflare:workers", () => ({ DurableObject: class {} }));

class FixedLengthStream extends TransformStream {
  constructor(length: number) {
    let left = length;
    super({
      transform(chunk, controller) {
        left -= chunk.length;
        controller.enqueue(chunk);
      },
      flush() {
        if (left !== 0) throw new Error(`the body is not the ${length} bytes that were stated`);
      },
    });
  }
}
vi.stubGlobal("FixedLengthStream", FixedLengthStream);

/** The real one finishes on another thread, at a moment that no seed decides. */
class CompressionStream extends TransformStream {
  constructor() {
    const chunks = [];
    super({
      transform: (chunk) => void chunks.push(chunk),
      flush: (controller) => controller.enqueue(gzipSync(Buffer.concat(chunks))),
    });
  }
}
vi.stubGlobal("CompressionStream", CompressionStream);

const TOKEN = "the-owners-token";
const BUDGET = { queries: 1000, subrequests: 10_000 };
const MAX_RETRIES = 5;
const forever = () => new Promise(() => {});

/**
 * The real Worker in this process, on simulated time and on stand-ins for Cloudflare's services. It is for what
 * the local runtime cannot show: production's limits, the passing of days, and faults at any step.
 */
export class Cloud {
  time = new Timeline();
  database: StrictDatabase;
  bucket = new StrictBucket(this);
  /** The limits that were passed. The Worker may swallow the error, so tests look here. */
  violations = [];
  /** The arguments of each call to the console. */
  #logged = [];
  /** By "<game>/<room>". */
  rooms = new Map();
  /** Stands around every call to a service. */
  interfere = async (_service, perform) => perform();
  /** For one message, how much later than asked each copy of it is delivered. */
  deliveries = () => [0];
  env;

  #game;
  #invocations = new AsyncLocalStorage();
  #killed;
  #undo = [];

  /** Every build runs as `game`, a `defineGame` value. `database` is that of an earlier cloud, to use again. */
  constructor(game, { access = "deployed", database = undefined } = {}) {
    this.#game = loadPlain(game);
    this.access = access;
    this.database = database?.reuse(this) ?? new StrictDatabase(this);
    for (const level of ["log", "warn", "error"]) {
      this.replace(console, level, (...parts) => this.#logged.push(parts));
    }
    // The real one finishes on another thread, at a moment that no seed decides.
    this.replace(crypto.subtle, "digest", async (_, bytes) => createHash("sha256").update(bytes).digest());
    this.restart();
  }

  /** The lines that the Worker has printed. */
  get printed() {
    return this.#logged.map((parts) => format(...parts));
  }

  /** Replaces a method until `close`. A spy would remember every call, for thousands of seeds. */
  replace(object, name: string, method) {
    const original = object[name];
    object[name] = method;
    this.#undo.unshift(() => Object.assign(object, { [name]: original }));
  }

  close({ keepDatabase = false } = {}) {
    this.#killed.resolve();
    this.env = undefined;
    this.#invocations.disable();
    this.time.close();
    if (!keepDatabase) this.database.sqlite.close();
    for (const undo of this.#undo) undo();
  }

  /** Everything that is running stops where it is, and the queue's messages are lost. */
  restart() {
    this.#killed?.resolve();
    runningHere.clear();
    const killed = {};
    killed.promise = new Promise((resolve) => Object.assign(killed, { resolve }));
    this.#killed = killed;
    const port = serveGame(() => this.#game);
    const line = {
      call: (request) => this.call("sandbox", () => structuredClone(port(request))),
      [Symbol.dispose]() {},
    };
    this.env = {
      DB: this.database,
      BUCKET: this.bucket,
      JOBS: { sendBatch: (messages) => this.#send(messages) },
      EXPORTS: { sendBatch: (messages) => this.#send(messages) },
      LOADER: { get: () => ({ getEntrypoint: () => ({ open: async () => line }) }) },
      ROOMS: {
        getByName: (name) => ({
          log: async (session) => this.rooms.get(name)?.log(session),
          flush: async (session) => this.rooms.get(name)?.flush?.(session),
        }),
      },
      LOBBIES: {
        getByName: (game) => ({
          list: async () =>
            [...this.rooms]
              .filter(([name]) => name.startsWith(`${game}/`))
              .map(([name, { build }]) => ({ room: name.slice(game.length + 1), build })),
        }),
      },
      RATE_LIMIT: { limit: async () => ({ success: true }) },
      ASSETS: { fetch: async () => Response.json([]) },
      TICKREEL_TOKEN: TOKEN,
      TICKREEL_ACCESS: this.access,
    };
  }

  require(holds: boolean, limit: string) {
    if (holds) return;
    this.violations.push(limit);
    throw new Error(limit);
  }

  spend(kind: keyof typeof BUDGET, count: number) {
    const left = this.#invocations.getStore()?.left;
    if (!left) return;
    left[kind] -= count;
    this.require(left[kind] >= 0, `an invocation has ${BUDGET[kind]} ${kind}`);
  }

  /** False inside work that a restart has killed. */
  get isAlive() {
    return (this.#invocations.getStore()?.env ?? this.env) === this.env;
  }

  /** A call that was already on its way at a restart still lands, but nothing hears of it. */
  async call(service: string, perform) {
    if (!this.isAlive) return forever();
    try {
      return await this.interfere(service, perform);
    } finally {
      if (!this.isAlive) await forever();
    }
  }

  /** Runs work as one invocation of the Worker, or with no budget, as an object's. A restart rejects it. */
  invoke(work, budget = BUDGET) {
    const { env } = this;
    const running = this.#invocations.run({ env, left: budget && { ...budget } }, async () => work(env));
    return Promise.race([running, this.#killed.promise.then(() => Promise.reject(new Error("restarted")))]);
  }

  /** As the owner, unless `init` says otherwise. Time must be running. */
  request(path: string, init = {}) {
    const headers = { Authorization: `Bearer ${TOKEN}`, ...init.headers };
    return this.invoke(async (env) => {
      const response = await worker.fetch(
        new Request(new URL(path, "http://localhost"), { ...init, headers }),
        env,
        { waitUntil() {} },
      );
      return new Response(response.body && (await response.arrayBuffer()), response);
    });
  }

  /** As `request`, letting time run until it is answered. */
  fetch(path: string, init = {}) {
    return this.time.run(this.request(path, init));
  }

  cron(cron = "*/5 * * * *") {
    return this.invoke((env) => worker.scheduled({ cron }, env));
  }

  /** Lets time pass, with the overdue scan at each of `steps` moments. */
  async passWithCron(ms: number, steps = 3) {
    for (let step = 0; step < steps; step++) {
      await this.time.pass(ms / steps);
      await this.time.run(this.cron());
    }
    await this.time.pass(1000);
  }

  #send(messages) {
    const { env } = this;
    this.spend("subrequests", 1);
    this.require(messages.length <= 100, "a queue takes 100 messages at a time");
    for (const { delaySeconds } of messages) {
      this.require(
        Number.isInteger(delaySeconds) && delaySeconds >= 0 && delaySeconds <= 43_200,
        "a delay is 0 to 12 h",
      );
    }
    return this.call("queue", () => {
      for (const { body, delaySeconds } of messages) {
        for (const lateMs of this.deliveries()) void this.#deliver(env, body, delaySeconds * 1000 + lateMs);
      }
    });
  }

  async #deliver(sender, body, delayMs, retries = 0) {
    await sleep(delayMs);
    if (sender !== this.env) return;
    const queue = retries > MAX_RETRIES ? "tickreel-jobs-dead" : "tickreel-jobs";
    try {
      await this.invoke((env) => worker.queue({ queue, messages: [{ body, ack() {} }] }, env));
    } catch {
      await this.#deliver(sender, body, 1000, retries + 1);
    }
  }
}
