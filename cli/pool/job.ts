/**
 * A kind of work that a `Pool` spreads over the cores. Each file under `jobs/` exports one as `job`.
 * Settings, tasks and results are plain data, since they pass between processes.
 */
export interface Job<Settings, Task, Result> {
  /** The name of its file under `jobs/`. */
  name: string;
  /** Runs once in each process. Whatever is slow to start, such as a sandbox, belongs here. */
  start(settings: Settings): Promise<TaskRunner<Task, Result>>;
}

/** A job in one process. It is given one task at a time. */
export interface TaskRunner<Task, Result> {
  run(task: Task): Promise<Result>;
  /** Whether it can take no more tasks, as when its process has died. */
  stopped?(): boolean;
  close?(): Promise<void>;
}
