import type { Entry, Failure } from "../room/abi/entry.ts";
import type { Outcome, Simulation } from "../room/abi/simulation.ts";
import type { AnyGame, ShapeOf, World } from "../room/engine/game.ts";

/** The most failures, log entries and refusals that are kept, so that a long run stays in constant memory. */
const MAX_KEPT = 1000;

function append<T>(list: T[], items: T[]): void {
  for (const item of items) list.push(item);
  if (list.length > MAX_KEPT) list.splice(0, list.length - MAX_KEPT);
}

/** The base of a simulator and a replay: a simulation in this process, and what it has reported so far. */
export abstract class LocalSimulation<G extends AnyGame> {
  tick = 0;
  ended = false;
  failures: Failure[] = [];
  log: Entry[] = [];
  refusals: Outcome["refusals"] = [];
  protected simulation: Simulation;

  constructor(simulation: Simulation) {
    this.simulation = simulation;
  }

  get world(): World<ShapeOf<G>> {
    // The caller says that `G` is the type of the game in the folder, which cannot be checked.
    return this.simulation.world as object as World<ShapeOf<G>>;
  }

  get checksum(): string {
    return this.simulation.checksum();
  }

  protected take(outcome: Outcome): void {
    this.tick = outcome.tick;
    this.ended = outcome.ended !== null;
    append(this.failures, outcome.failures);
    append(this.log, outcome.log);
    append(this.refusals, outcome.refusals);
  }
}
