/* Looks for a failure: restores a rarely visited world, plays on from it, and keeps whatever is new. */

import type { Cue, Input } from "../../room/abi/cue.ts";
import { CellArchive, type GridCells, type Stored, type Trail } from "./archive.ts";
import type { Branch, Order, Task } from "./branch.ts";
import { Chance } from "./chance.ts";
import { deriveLayout } from "./derive-layout.ts";
import { type Style, stylesFor } from "./driver.ts";
import { factsOf } from "./facts.ts";
import type { Layout } from "./grid.ts";
import type { Opening } from "./openings.ts";
import { Returns, sharesOf } from "./returns.ts";
import { FactSurvey } from "./survey.ts";

/** Until this many ticks are spent, branches all begin at the start, where a clock shows by being the same in each. */
const FIRST_LOOK_TICKS = 150;
/** Every branch is surveyed up to this many ticks, and an ever smaller share after that. */
const FULL_SURVEY_TICKS = 5000;
/** This share of the others give cells their spare worlds. */
const SAMPLED_SHARE = 0.4;
/** A round's branches know nothing of each other, so rounds are small until the search has grown large. */
const TICKS_PER_EXTRA_BRANCH = 3000;
const MAX_BRANCHES = 128;
/** The next opening is taken when the later half of the search, and at least this many ticks, found nothing. */
const STALE_TICKS = 4000;
const STALE_WORTH = 0.002;
/** The second opening is taken anyway after this many ticks, and each later one after three times as many. */
const OPENING_TICKS = 60_000;
const MAX_HINTS = 48;
const MAX_HELD_CUES = 1000;

export interface SearchOptions {
  /** The worlds to begin at. The first is tried first, and each other one when those before it lead no further. */
  openings: [Opening, ...Opening[]];
  hasBot: boolean;
  /** Inputs that are known to make sense. */
  hints: Input[];
  seed: number;
  /** How many ticks may be played in all. */
  ticks: number;
  /** In place of `deriveLayout`. */
  layOut?: typeof deriveLayout;
  /** Plays a round's branches, and gives them in order. */
  play(task: Task): Promise<Branch[]>;
  onProgress?(progress: Pick<Searched, "ticks" | "cells">): void;
}

export interface Searched {
  /** To the failure or, without one, to the last world that was a great step forward. */
  trail: Trail;
  failed: boolean;
  ticks: number;
  cells: number;
}

/** A style, and what it has lately brought, for each tick. */
interface Tally {
  style: Style;
  returns: Returns;
}

interface Plan {
  order: Order;
  world: Stored;
  gridCells?: GridCells;
  tally: Tally;
  isSurveyed: boolean;
}

/** The cues of a whole trail, in order. */
export function cuesOf(trail: Trail): Cue[] {
  const parts: Cue[][] = [];
  for (let part: Trail | undefined = trail; part; part = part.before) {
    const { cues, toTick } = part;
    parts.push(cues.filter(({ tick }) => tick <= toTick));
  }
  return parts.reverse().flat();
}

/** The latest input of each player who pressed something in a trail's last part. */
function heldAt({ cues, toTick }: Trail): Map<string, Input> {
  const held = new Map<string, Input>();
  for (const cue of cues.slice(-MAX_HELD_CUES))
    if (cue.type === "input" && cue.tick <= toTick) held.set(cue.player, cue.input);
  return held;
}

class Search {
  readonly #options: SearchOptions;
  readonly #chance: Chance;
  readonly #archive = new CellArchive();
  readonly #survey = new FactSurvey();
  readonly #tallies: Tally[];
  readonly #first: Stored;
  #hints: Input[];
  #layout: Layout;
  #edition = 0;
  #laidOutAt = 0;
  #opened = 1;
  #openedAt = 0;
  #stale = 0;
  #spent = 0;
  #furthest: Trail;

  constructor(options: SearchOptions) {
    const [first] = options.openings;
    const { nextId } = first.snapshot;
    this.#options = options;
    this.#chance = new Chance(options.seed);
    this.#tallies = stylesFor(options.hasBot).map((style) => ({ style, returns: new Returns() }));
    this.#first = first;
    this.#furthest = first.trail;
    this.#hints = options.hints.slice(-MAX_HINTS);
    this.#layout = { ...deriveLayout([]), start: factsOf(first.snapshot, nextId), firstNewId: nextId };
    this.#layOut([first]);
  }

  async run(): Promise<Searched> {
    let failure: Trail | undefined;
    while (!failure && this.#spent < this.#options.ticks) {
      const plans = this.#planRound();
      const orders = plans.map(({ order }) => order);
      const task = { edition: this.#edition, layout: this.#layout, hints: this.#hints, orders };
      const branches = await this.#options.play(task);
      const surveyed: Stored[] = [];
      for (const [index, plan] of plans.entries()) {
        // There is a branch for each order.
        const branch = branches[index] as Branch;
        this.#takeIn(plan, branch, surveyed);
        if (branch.failed) failure ??= { toTick: branch.toTick, cues: branch.cues, before: plan.world.trail };
      }
      if (!failure) this.#adapt(surveyed);
      this.#options.onProgress?.({ ticks: this.#spent, cells: this.#archive.size });
    }
    return {
      trail: failure ?? this.#furthest,
      failed: !!failure,
      ticks: this.#spent,
      cells: this.#archive.size,
    };
  }

  #planRound(): Plan[] {
    const chance = this.#chance;
    const firstLook = this.#spent < FIRST_LOOK_TICKS;
    // Restoring a world costs as much as many ticks, so a long search plays longer branches.
    const stretch = Math.min(4, 1 + this.#spent / 160_000);
    const count = Math.min(MAX_BRANCHES, 1 + Math.floor(this.#spent / TICKS_PER_EXTRA_BRANCH));
    const tallies = firstLook ? this.#tallies.filter(({ style }) => style.stepTicks <= 3) : this.#tallies;
    const shares = sharesOf(tallies.map(({ returns }) => returns));
    const plans: Plan[] = [];
    for (let left = this.#options.ticks - this.#spent; left > 0 && plans.length < count; ) {
      const { world = this.#first, gridCells } = (firstLook ? undefined : this.#archive.choose(chance)) ?? {};
      // Each style gets ticks, not branches, in step with what it brings.
      const tally = chance.weighted(
        tallies,
        ({ style }, index) => (shares[index] ?? 0) / style.ticks,
      ) as Tally;
      const ticks = Math.min(left, Math.round(stretch * tally.style.ticks));
      const surveyed = chance.flip(FULL_SURVEY_TICKS / (1 + this.#spent));
      const order = {
        from: world.snapshot,
        held: heldAt(world.trail),
        seed: chance.below(2 ** 32),
        style: tally.style,
        ticks,
        sampled: surveyed || chance.flip(SAMPLED_SHARE),
      };
      plans.push({ order, world, gridCells, tally, isSurveyed: surveyed });
      left -= ticks;
    }
    return plans;
  }

  #takeIn(
    { order, world, gridCells, tally, isSurveyed }: Plan,
    { toTick, cues, steps }: Branch,
    surveyed: Stored[],
  ): void {
    const { firstNewId } = this.#layout;
    let before = isSurveyed ? factsOf(order.from, firstNewId) : undefined;
    let [worth, lastTick] = [0, order.from.tick];
    for (const { tick, cells, snapshot } of steps) {
      const stored = snapshot && { snapshot, trail: { toTick: tick, cues, before: world.trail } };
      const gain = this.#archive.visit(cells, stored, order.sampled);
      worth += gain;
      if (stored && gain > 0 && tick > this.#furthest.toTick) this.#furthest = stored.trail;
      const cause = cues.findLast((cue) => cue.tick <= tick && cue.tick > lastTick);
      if (
        cause?.type === "input" &&
        gain > 0 &&
        this.#chance.flip(gain / (4 * order.style.stepTicks * tally.returns.rate))
      )
        this.#hints = [...this.#hints.slice(1 - MAX_HINTS), cause.input];
      if (before && stored) {
        const after = factsOf(stored.snapshot, firstNewId);
        this.#survey.see(before, after, tick, tick - lastTick);
        before = after;
        surveyed.push(stored);
      }
      lastTick = tick;
    }
    const ticks = toTick - order.from.tick;
    this.#spent += ticks;
    this.#stale = worth > STALE_WORTH ? 0 : this.#stale + ticks;
    for (const { returns } of this.#tallies) returns.age();
    tally.returns.add(ticks, worth);
    if (gridCells) this.#archive.credit(gridCells, worth);
  }

  /** Takes the next opening if it is due, and derives the grids anew whenever the search has grown by half. */
  #adapt(surveyed: Stored[]): void {
    const next = this.#options.openings[this.#opened];
    const opens =
      next &&
      (this.#stale > Math.max(STALE_TICKS, (this.#spent - this.#openedAt) / 2) ||
        this.#spent > OPENING_TICKS * 3 ** (this.#opened - 1));
    if (opens) {
      this.#opened += 1;
      this.#openedAt = this.#spent;
      this.#stale = 0;
      this.#layOut([next]);
    } else if (this.#spent > 1.5 * this.#laidOutAt || this.#archive.overfull) this.#layOut(surveyed);
  }

  #layOut(added: Stored[]): void {
    const { layOut = deriveLayout } = this.#options;
    this.#layout = { ...this.#layout, ...layOut(this.#survey.habits()) };
    this.#edition += 1;
    this.#laidOutAt = this.#spent;
    this.#archive.arrange(this.#layout, added);
  }
}

/** Searches until something fails, or the ticks are spent. The result depends on the options alone, never on the cores. */
export async function search(options: SearchOptions): Promise<Searched> {
  const { openings } = options;
  const [first, ...others] = openings.filter(({ snapshot }) => !snapshot.ended);
  const failed = openings.find((opening) => opening.failed);
  if (first && !failed) return new Search({ ...options, openings: [first, ...others] }).run();
  return { trail: (failed ?? openings[0]).trail, failed: !!failed, ticks: 0, cells: 0 };
}
