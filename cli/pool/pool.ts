import { once } from "node:events";
import { availableParallelism } from "node:os";
import { TickreelError } from "../../room/errors.ts";
import { fromReply, type Reply } from "../../room/reply.ts";
import { forkScript } from "../fork-script.ts";
import type { Job, TaskRunner } from "./job.ts";

/** A process takes about this long to start, so none is started until a task has waited as long. */
const FORK_AFTER_MS = 300;

/** A runner in a child process. It is ready for tasks once it has been run with the job's settings. */
interface ChildRunner {
  run<T>(message: unknown): Promise<T>;
  stopped(): boolean;
  close(): Promise<void>;
}

function forkRunner(name: string): ChildRunner {
  const child = forkScript("pool-worker.js", [name]);
  const exited = once(child, "exit");
  return {
    stopped: () => !child.connected,
    run: <T>(message: unknown) =>
      new Promise<Reply<T>>((resolve, reject) => {
        const fail = (): void => reject(new TickreelError("unavailable", `a process of ${name} has stopped`));
        child.once("exit", fail).once("message", (reply: Reply<T>) => {
          child.off("exit", fail);
          resolve(reply);
        });
        child.send(Object(message), (error) => error && fail());
      }).then(fromReply),
    async close() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}

/** Runs a job's tasks on every core: in this process and, once tasks have to wait, in a child for each other core. */
export class Pool<Settings, Task, Result> {
  /** How many tasks to keep submitted, so that no core waits for the caller. */
  readonly concurrency: number;
  readonly #job: Job<Settings, Task, Result>;
  readonly #settings: Settings;
  readonly #size: number;
  /** Every runner that was started, ready or not. */
  readonly #runners: Pick<TaskRunner<Task, Result>, "close">[] = [];
  readonly #idle: TaskRunner<Task, Result>[] = [];
  readonly #waiting: ((runner: TaskRunner<Task, Result>) => void)[] = [];
  #forkTimer: NodeJS.Timeout | undefined;
  #closed = false;

  /** Hands a pool to `work`, and then ends its processes and their sandboxes. */
  static async use<Settings, Task, Result, T>(
    job: Job<Settings, Task, Result>,
    settings: Settings,
    work: (pool: Pool<Settings, Task, Result>) => Promise<T>,
    size = availableParallelism(),
  ): Promise<T> {
    const pool = new Pool(job, settings, size, await job.start(settings));
    try {
      return await work(pool);
    } finally {
      await pool.#close();
    }
  }

  private constructor(
    job: Job<Settings, Task, Result>,
    settings: Settings,
    size: number,
    local: TaskRunner<Task, Result>,
  ) {
    this.concurrency = 2 * size;
    this.#job = job;
    this.#settings = settings;
    this.#size = size;
    this.#runners.push(local);
    this.#idle.push(local);
  }

  /** Runs a task on the first core that is free. */
  async run(task: Task): Promise<Result> {
    // After an error, the caller's other tasks may still arrive. They must not start a sandbox that nobody closes.
    if (this.#closed) throw new TickreelError("internal", "the pool is closed");
    const runner = this.#idle.pop() ?? (await this.#awaitRunner());
    try {
      return await runner.run(task);
    } finally {
      this.#release(runner);
    }
  }

  #awaitRunner(): Promise<TaskRunner<Task, Result>> {
    this.#forkTimer ??= setTimeout(() => this.#fork(), FORK_AFTER_MS);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #fork(): void {
    while (this.#runners.length < this.#size) {
      const child = forkRunner(this.#job.name);
      this.#runners.push(child);
      // If a child cannot start, as when memory is short, the others do its share.
      child.run(this.#settings).then(
        () => this.#release(child),
        () => {},
      );
    }
  }

  #release(runner: TaskRunner<Task, Result>): void {
    if (runner.stopped?.()) return;
    const next = this.#waiting.shift();
    if (next) next(runner);
    else this.#idle.push(runner);
  }

  async #close(): Promise<void> {
    this.#closed = true;
    this.#waiting.length = 0;
    clearTimeout(this.#forkTimer);
    await Promise.all(this.#runners.map((runner) => runner.close?.()));
  }
}
