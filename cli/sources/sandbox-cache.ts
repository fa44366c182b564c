import { TickreelError } from "../../room/errors.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import type { WorkerdSandbox } from "../sandbox/workerd.ts";

/** Each is a workerd process. Sessions of one build tend to come together, so a few are enough. */
const MAX_RUNTIMES = 3;

/** Gives the sandbox of a recorded build. */
export interface Sandboxes {
  sandboxOf(build: Build): Sandbox;
}

/** Runs recorded builds in workerd, and keeps the latest running, since starting one costs more than a short replay. */
export class SandboxCache implements Sandboxes {
  /** By build hash, the most recently used last. */
  readonly #runtimes = new Map<string, Promise<WorkerdSandbox>>();
  #closed = false;

  /** A build's sandbox. Its runtime starts at the first call, which some commands never make. */
  sandboxOf(build: Build): Sandbox {
    return {
      info: build.info,
      create: async (...args) => (await this.#start(build)).create(...args),
      restore: async (...args) => (await this.#start(build)).restore(...args),
      traceSetup: async (...args) => (await this.#start(build)).traceSetup(...args),
    };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#stopAllBut(0);
  }

  async #start(build: Build): Promise<WorkerdSandbox> {
    if (this.#closed) throw new TickreelError("unavailable", "the sandbox has been closed");
    const { hash } = build.info;
    const starting =
      this.#runtimes.get(hash) ??
      import("../sandbox/workerd.ts").then(({ workerdSandbox }) => workerdSandbox(build));
    this.#runtimes.delete(hash);
    this.#runtimes.set(hash, starting);
    const [sandbox] = await Promise.all([starting, this.#stopAllBut(MAX_RUNTIMES)]);
    if (!sandbox.stopped()) return sandbox;
    // One session's endless loop must not fail the next.
    if (this.#runtimes.get(hash) === starting) this.#runtimes.delete(hash);
    return this.#start(build);
  }

  async #stopAllBut(count: number): Promise<void> {
    const stale = [...this.#runtimes].slice(0, Math.max(0, this.#runtimes.size - count));
    for (const [hash] of stale) this.#runtimes.delete(hash);
    // One that failed to start has told its caller so.
    await Promise.all(stale.map(async ([, starting]) => (await starting.catch(() => undefined))?.close()));
  }
}
