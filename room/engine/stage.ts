/*
 * A stage is one run of a hook or a system. While it lasts, a value may be shared with the object that it was copied
 * from, or be in two places. Its end settles all that, so that between stages the world is what a keyframe holds.
 * Game code never yields, so one stage runs at a time, whichever simulation it belongs to.
 */

/** What happens at a stage's end, in this order. */
const STEPS = ["pull", "move", "split", "check", "report"] as const;

/** The tasks of each step. */
const queues = STEPS.map((): (() => void)[] => []);
let cleanUps: (() => void)[] = [];
let unsettled = false;

/** Runs `task` when the stage ends. What it throws is the stage's fault. */
export function atStageEnd(step: (typeof STEPS)[number], task: () => void): void {
  queues[STEPS.indexOf(step)]?.push(task);
  unsettled = true;
}

/** Runs `cleanUp` once the stage is settled. */
export function afterStage(cleanUp: () => void): void {
  cleanUps.push(cleanUp);
  unsettled = true;
}

/** A map that is emptied after each stage. */
export class StageMap<Key, Value> extends Map<Key, Value> {
  #used = false;

  override set(key: Key, value: Value): this {
    if (!this.#used) afterStage(this.#empty);
    this.#used = true;
    return super.set(key, value);
  }

  readonly #empty = (): void => {
    this.clear();
    this.#used = false;
  };
}

function forgetStage(): void {
  for (const queue of queues) if (queue.length > 0) queue.length = 0;
  for (const cleanUp of cleanUps) cleanUp();
  cleanUps = [];
  unsettled = false;
}

function hasTasks(queue: unknown[]): boolean {
  return queue.length > 0;
}

/** Runs every task, even after one has thrown, since a room plays on after a fault in `onInput`. */
function settle(): unknown[] {
  const errors: unknown[] = [];
  // A task may add more, also to an earlier step.
  for (let queue = queues.find(hasTasks); queue; queue = queues.find(hasTasks)) {
    for (const task of queue.splice(0)) {
      try {
        task();
      } catch (error) {
        errors.push(error);
      }
    }
  }
  forgetStage();
  return errors;
}

/** Runs a hook or a system, and settles what it leaves. The write guard must be open throughout. */
export function runStage<T>(work: () => T): T {
  // A host that cuts a call short leaves its stage behind.
  if (unsettled) forgetStage();
  let result: T;
  try {
    result = work();
  } catch (thrown) {
    if (unsettled) settle();
    throw thrown;
  }
  if (unsettled) for (const error of settle()) throw error;
  return result;
}
