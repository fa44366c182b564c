import { afterStage, atStageEnd, StageMap } from "./stage.ts";
import { Misfit } from "./values.ts";
import { writeGuard } from "./write-guard.ts";

/** The latest copy of each object that this stage has stored. */
const latest = new StageMap<object, Follower>();
let followers: Follower[] = [];

/**
 * Keeps a stored copy in step with the game's own object, its source, until the stage ends. Nothing can watch a plain
 * object, so the copy pulls its edits when it is read, and at the end. Nothing is ever written to the source.
 */
export abstract class Follower {
  readonly source: object;
  /** Where the game stored the source. A trace names that line for the edits that are pulled. */
  protected readonly site = writeGuard.observer ? new Error() : undefined;
  /** The source's earlier copies that may still be in the world. */
  #earlier: Follower[] | undefined;
  #stopped = false;

  constructor(source: object) {
    this.source = source;
  }

  /** The follower of the copy that was last made of `source` in this stage. */
  static of(source: object): Follower | undefined {
    return latest.get(source);
  }

  /** Whether the copy is part of the world. */
  abstract get inWorld(): boolean;

  /** Gives the copy every edit that the source has had, if it still follows. */
  abstract pull(): void;

  /** Takes back what was pulled. */
  protected abstract revert(): void;

  /** Has the copy let go of this follower. */
  protected abstract close(): void;

  /** An object that is stored in two places is a template, and none of its copies follows it. */
  get active(): boolean {
    const earlier = this.#earlier;
    while (earlier?.at(-1)?.inWorld === false) earlier.pop();
    return !this.#stopped && !earlier?.length;
  }

  /** Begins to follow, once the copy is in its place. */
  start(): void {
    if (followers.length === 0) {
      atStageEnd("pull", Follower.#pullAll);
      afterStage(Follower.#closeAll);
    }
    followers.push(this);
    const previous = latest.get(this.source);
    latest.set(this.source, this);
    if (!previous) return;
    previous.#stopped = true;
    this.#earlier = previous.#earlier ?? [];
    previous.#earlier = undefined;
    this.#earlier.push(previous);
    // The edits since then were meant for this copy, and whether the last one was read meanwhile must not matter.
    if (previous.inWorld) previous.revert();
  }

  /** The fault for a part that was changed both in the world and in the source, which cannot see that change. */
  protected conflict(label: string, part: string): Misfit {
    return new Misfit(
      `${part} of ${label} was changed both through the field and through the object that was stored in it. ` +
        "A field keeps its own copy: read the value back from the field, and change only that",
    );
  }

  static #pullAll(): void {
    const waiting: Follower[] = [];
    // A pull may store more objects, which this loop then reaches too.
    for (const follower of followers) {
      if (follower.inWorld && follower.active) follower.pull();
      else waiting.push(follower);
    }
    // Those pulls may have put a copy into the world, or taken its rivals out.
    for (const follower of waiting) if (follower.inWorld) follower.pull();
  }

  static #closeAll(): void {
    for (const follower of followers) follower.close();
    followers = [];
  }
}
