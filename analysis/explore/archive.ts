/* Keeps one world for each cell, and chooses which to play on from. */

import type { Cue } from "../../room/abi/cue.ts";
import type { Snapshot } from "../../room/abi/snapshot.ts";
import { weightOf } from "../../room/weight.ts";
import type { Chance } from "./chance.ts";
import { factsOf } from "./facts.ts";
import { type CellRef, cellFinder, type Grid, type Layout } from "./grid.ts";
import { Returns, sharesOf } from "./returns.ts";

/** The worlds that are kept may weigh about this much as JSON. Past twice that, the most visited go. */
const MAX_WEIGHT = 24_000_000;
const MIN_WORLDS = 64;
const SPARE_SHARE = 0.5;
/** Passing a cell counts as this much of a visit. Were it a whole one, a junction would look worn out with a way still untried. */
const PASSING = 0.08;
/** A grid's first cells come too easily to be worth much, so it counts as having had this many more. */
const EARLY_CELLS = 10;

/** How a world was reached: these cues, up to its tick, after those of the world that they branched off. */
export interface Trail {
  toTick: number;
  cues: Cue[];
  before?: Trail;
}

export interface Stored {
  snapshot: Snapshot;
  trail: Trail;
  /** The snapshot's, once it has been weighed. */
  weight?: number;
}

interface Cell {
  /** The one that got there soonest. */
  world: Stored;
  /** One that came by lately. The soonest may be doomed, as in a jump that began too early. */
  spare?: Stored;
  /** How many branches have begun at it, and a little for each that has passed it. */
  visits: number;
}

function rungOf({ visits }: Cell): number {
  return Math.floor(2 * Math.log2(visits));
}

/** The cells of one grid. */
export class GridCells {
  readonly grid: Grid;
  readonly cells = new Map<number, Cell>();
  /** What playing on from here has lately brought, for each branch. */
  returns = new Returns();
  /** Cells by their visits, newest last. A cell moves up only when it is met on too low a rung. */
  readonly #rungs: Cell[][] = [];

  constructor(grid: Grid) {
    this.grid = grid;
  }

  add(key: number, cell: Cell): void {
    this.cells.set(key, cell);
    this.#place(cell);
  }

  /** The newest of the least visited cells. */
  get frontier(): Cell | undefined {
    for (const [rung, cells = []] of this.#rungs.entries()) {
      for (let cell = cells.at(-1); cell; cell = cells.at(-1)) {
        if (rungOf(cell) === rung) return cell;
        cells.pop();
        this.#place(cell);
      }
    }
    return undefined;
  }

  #place(cell: Cell): void {
    const rung = rungOf(cell);
    this.#rungs[rung] ??= [];
    this.#rungs[rung].push(cell);
  }
}

export class CellArchive {
  #byGrid: GridCells[] = [];
  #weight = 0;
  #worlds = 0;

  /** How many cells have been reached, in all grids. */
  get size(): number {
    return this.#byGrid.reduce((sum, { cells }) => sum + cells.size, 0);
  }

  /** Whether it is time to `arrange` it, to let some worlds go. */
  get overfull(): boolean {
    return this.#weight > 2 * MAX_WEIGHT && this.#worlds > 2 * MIN_WORLDS;
  }

  /**
   * Counts a visit to each cell, and keeps the world for those that are new or were reached later before.
   * A `sampled` world becomes the spare of the others. Gives what the new cells are worth. One among few is worth more, so a grid full of noise soon counts for nothing.
   */
  visit(cells: CellRef[], world: Stored | undefined, sampled: boolean): number {
    let worth = 0;
    let kept = false;
    for (const [index, key] of cells) {
      const gridCells = this.#byGrid[index];
      const cell = gridCells?.cells.get(key);
      if (cell) cell.visits += PASSING;
      if (!gridCells || !world) continue;
      const isLater = cell && cell.world.snapshot.tick <= world.snapshot.tick;
      if (isLater && !sampled) continue;
      kept = true;
      if (cell) cell[isLater ? "spare" : "world"] = world;
      else {
        gridCells.add(key, { world, visits: 1 });
        worth += gridCells.grid.trust / (gridCells.cells.size + EARLY_CELLS);
      }
    }
    if (kept && world) this.#count(world);
    return worth;
  }

  /** A rarely visited world, from a grid that has been leading to new cells. */
  choose(chance: Chance): { world: Stored; gridCells: GridCells } | undefined {
    const byGrid = this.#byGrid.filter(({ cells }) => cells.size > 0);
    const shares = sharesOf(byGrid.map(({ returns }) => returns));
    const gridCells = chance.weighted(
      byGrid,
      ({ grid, frontier }, index) => (grid.trust * (shares[index] ?? 0)) / Math.sqrt(frontier?.visits ?? 1),
    );
    const cell = gridCells?.frontier;
    if (!cell) return undefined;
    cell.visits += 1;
    return { world: cell.spare && chance.flip(SPARE_SHARE) ? cell.spare : cell.world, gridCells };
  }

  /** Notes what a branch from one of this grid's worlds brought. */
  credit(gridCells: GridCells, worth: number): void {
    for (const { returns } of this.#byGrid) returns.age();
    gridCells.returns.add(1, worth);
  }

  /** Sorts the worlds, and these as well, into the cells of a layout. A grid that stays keeps its visits. */
  arrange(layout: Layout, added: Stored[]): void {
    const before = new Map(this.#byGrid.map((gridCells) => [gridCells.grid.name, gridCells]));
    const visitsOf = this.#survivors();
    for (const world of added) visitsOf.set(world, 1);
    const cellsOf = cellFinder(layout);
    this.#byGrid = layout.grids.map((grid) => new GridCells(grid));
    for (const gridCells of this.#byGrid)
      gridCells.returns = before.get(gridCells.grid.name)?.returns ?? gridCells.returns;
    for (const [world, visits] of [...visitsOf].sort(([a], [b]) => a.snapshot.tick - b.snapshot.tick)) {
      for (const [index, key] of cellsOf(factsOf(world.snapshot, layout.firstNewId))) {
        const gridCells = this.#byGrid[index];
        const old = gridCells && before.get(gridCells.grid.name)?.cells.get(key);
        const cell = gridCells?.cells.get(key);
        if (!cell) gridCells?.add(key, { world, visits: old?.visits ?? visits });
        else if (!old) cell.visits += PASSING;
      }
    }
  }

  /** The worlds to keep, each with the fewest visits of its cells. Grids take turns to name their least visited. */
  #survivors(): Map<Stored, number> {
    const ranked = this.#byGrid.flatMap(({ cells }) =>
      [...cells.values()]
        .reverse()
        .sort((a, b) => a.visits - b.visits)
        .map((cell, rank) => ({ cell, rank })),
    );
    const kept = new Map<Stored, number>();
    [this.#weight, this.#worlds] = [0, 0];
    for (const { cell } of ranked.sort((a, b) => a.rank - b.rank)) {
      const { world, visits } = cell;
      if (!kept.has(world)) {
        if (this.#weight > MAX_WEIGHT && this.#worlds >= MIN_WORLDS) continue;
        this.#count(world);
      }
      kept.set(world, Math.min(visits, kept.get(world) ?? visits));
    }
    return kept;
  }

  #count(world: Stored): void {
    world.weight ??= weightOf(world.snapshot);
    this.#weight += world.weight;
    this.#worlds += 1;
  }
}
