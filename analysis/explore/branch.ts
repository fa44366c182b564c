/* Plays on from a stored world for a few steps, and reports the cells that it passes. This is the work that cores share. */

import type { Cue, Input } from "../../room/abi/cue.ts";
import type { Description } from "../../room/abi/description.ts";
import type { LoadedGame } from "../../room/abi/simulation.ts";
import type { Snapshot } from "../../room/abi/snapshot.ts";
import { Chance } from "./chance.ts";
import { Driver, type Style } from "./driver.ts";
import { factsOf } from "./facts.ts";
import { type CellRef, cellFinder, type Layout } from "./grid.ts";
import { RandomInputs, type Vocabulary } from "./random-input.ts";

/** A brancher forgets the cells that it has reported once they are this many, and reports them again. */
const MAX_REPORTED = 1_000_000;

/** One branch to play. The same order always gives the same play. */
export interface Order {
  from: Snapshot;
  /** What each player pressed last on the way there, where that was lately. */
  held: Map<string, Input>;
  seed: number;
  style: Style;
  ticks: number;
  /** Asks for the world after every step. */
  sampled: boolean;
}

/** Orders, with what they have in common. */
export interface Task {
  /** Rises whenever the layout changes. */
  edition: number;
  layout: Layout;
  hints: Input[];
  orders: Order[];
}

/** Where a branch stood after one step. */
export interface Step {
  tick: number;
  /** Those that the branch had not yet passed. */
  cells: CellRef[];
  /** Left out where the search is sure to have as early a world for each of the cells. */
  snapshot?: Snapshot;
}

export interface Branch {
  toTick: number;
  cues: Cue[];
  steps: Step[];
  /** A fault, or a broken invariant, is what ended it. */
  failed: boolean;
}

function vocabularyOf(world: Snapshot): Vocabulary {
  const values = [...new Set(factsOf(world, 0).values())];
  return {
    words: [...values.filter((value) => typeof value === "string"), ...world.players.map(({ id }) => id)],
    numbers: [...values.filter((value) => typeof value === "number"), ...world.entities.map(({ id }) => id)],
  };
}

/** Gives the function that plays a task's orders. It must get them in the order in which the search takes in their results. */
export function brancher(
  game: LoadedGame,
  description: Description,
  code: Vocabulary,
): (task: Task, order: Order) => Branch {
  /** The earliest tick that was reported for each cell. */
  const reported = new Map<number, number>();
  let known: { edition: number; cellsOf: ReturnType<typeof cellFinder> } | undefined;

  return ({ edition, layout, hints }, order) => {
    const { from, seed, style, ticks, sampled } = order;
    if (known?.edition !== edition || reported.size > MAX_REPORTED) {
      known = { edition, cellsOf: cellFinder(layout) };
      reported.clear();
    }
    const { cellsOf } = known;
    const chance = new Chance(seed);
    const inputs = new RandomInputs(description, chance, code, vocabularyOf(from));
    const driver = new Driver(order, chance, inputs, hints);
    const bots = style.bot ? { players: driver.active, seed } : undefined;
    const simulation = game.restore(from);
    const branch: Branch = { toTick: from.tick, cues: [], steps: [], failed: false };
    const passed = new Set<number>();
    while (branch.toTick < from.tick + ticks) {
      const toTick = Math.min(from.tick + ticks, branch.toTick + style.stepTicks);
      const played = simulation.play({
        toTick,
        cues: driver.cues(branch.toTick, toTick),
        bots,
        tryVisible: true,
      });
      const { tick } = played;
      branch.toTick = tick;
      for (const cue of played.cues) branch.cues.push(cue);
      branch.failed = played.failures.length > 0;
      if (branch.failed || played.ended) break;
      const snapshot = simulation.snapshot();
      let wanted = sampled;
      const cells = cellsOf(factsOf(snapshot, layout.firstNewId)).filter(([grid, key]) => {
        const id = grid * 2 ** 30 + key;
        if (passed.has(id)) return false;
        passed.add(id);
        if (tick >= (reported.get(id) ?? Infinity)) return true;
        reported.set(id, tick);
        wanted = true;
        return true;
      });
      branch.steps.push({ tick, cells, snapshot: wanted ? snapshot : undefined });
    }
    return branch;
  };
}
