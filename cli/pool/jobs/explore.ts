import { setImmediate } from "node:timers/promises";
import { type Branch, brancher, type Task } from "../../../analysis/explore/branch.ts";
import type { Vocabulary } from "../../../analysis/explore/random-input.ts";
import type { Build } from "../../../room/sandbox/build.ts";
import { caller, loadInNode } from "../../sandbox/node.ts";
import type { Job } from "../job.ts";

/** A deadline costs more than a branch of a small game, so those that begin within this time share one. */
const SHARED_DEADLINE_MS = 100;

/** Plays branches of a search, for `explore`. */
export const job: Job<{ build: Build; vocabulary: Vocabulary }, Task, Branch[]> = {
  name: "explore",
  async start({ build, vocabulary }) {
    const play = brancher(loadInNode(build, Infinity), build.info.description, vocabulary);
    const withinDeadline = caller();
    return {
      async run(task) {
        // In the command's own process, this lets the other cores be given their tasks first.
        await setImmediate();
        const branches: Branch[] = [];
        while (branches.length < task.orders.length) {
          const since = performance.now();
          withinDeadline(() => {
            for (const order of task.orders.slice(branches.length)) {
              branches.push(play(task, order));
              if (performance.now() - since > SHARED_DEADLINE_MS) break;
            }
          });
        }
        return branches;
      },
    };
  },
};
