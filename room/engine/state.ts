import type { Description, TunableValue } from "../abi/description.ts";
import type { FieldValues, Seed } from "../abi/seed.ts";
import type { PhaseState, Player, Snapshot } from "../abi/snapshot.ts";
import { History } from "./history.ts";
import { defineKind, type Kind, type Member, Population } from "./kind.ts";
import { SpawnCauses } from "./predict/causes.ts";
import { type Random, restoreRandom, seededRandom } from "./random.ts";
import { Row } from "./row.ts";
import { SavedTable } from "./saved-data.ts";
import { GLOBALS, GLOBALS_ID } from "./schema.ts";

/** What every simulation of a build has in common. */
export interface Blueprint {
  description: Description;
  globals: Kind;
  kinds: Kind[];
}

export function blueprintOf(description: Description): Blueprint {
  const kinds = Object.entries(description.entities).map(([def, fields]) => defineKind(def, fields));
  return { description, globals: defineKind(GLOBALS, description.globals), kinds };
}

/** The parts of a world that must be known before its game's modules load. */
export type Genesis = Pick<Snapshot, "random" | "loadSeed" | "startTime" | "options">;

export function genesisOf(seed: Seed): Genesis {
  return { ...(typeof seed === "object" && seed), random: seededRandom(seed).state };
}

/** All that a snapshot holds, in the form that a tick works on. */
export class State {
  readonly description: Description;
  readonly globals: Member;
  /** By `def`, in declared order. */
  readonly populations: Map<string, Population>;
  /** The same in the order of their names, which is that of a checksum. */
  readonly populationsByName: Population[];
  /** The living entities by id. */
  readonly members = new Map<number, Member>();
  readonly random: Random;
  readonly loadSeed: string | undefined;
  readonly startTime: number | undefined;
  readonly saved: SavedTable;
  /** For a game that declares `rewind`. */
  history: History | undefined;
  /** For a game that declares `predict`. Only frames show them, so no snapshot has them. */
  readonly causes: SpawnCauses | undefined;
  readonly tuned = new Map<string, TunableValue>();
  readonly phases = new Map<string, PhaseState>();
  readonly broken = new Set<string>();
  /** Replaced, never changed, so that a reader can tell a change by identity. */
  players: readonly Player[] = [];
  tunables: Readonly<Record<string, TunableValue>>;
  resources: Readonly<Record<string, unknown>> = {};
  options: Readonly<FieldValues> = {};
  tick = 0;
  sleptMs = 0;
  wakeAtMs: number | undefined;
  nextId = 1;
  locked = false;
  ended: Snapshot["ended"] = null;

  constructor({ description, globals, kinds }: Blueprint, genesis: Genesis) {
    const row = new Row(globals.layout, GLOBALS_ID);
    this.description = description;
    this.globals = { row, entity: globals.makeEntity(row) };
    this.populations = new Map(kinds.map((kind) => [kind.layout.def, new Population(kind)]));
    this.populationsByName = [...this.populations]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, population]) => population);
    this.tunables = Object.freeze({ ...description.tunables });
    this.random = restoreRandom(genesis.random);
    this.loadSeed = genesis.loadSeed;
    this.startTime = genesis.startTime;
    this.saved = new SavedTable(description.saved);
    this.history = description.rewind && new History(description, this.populations);
    this.causes = description.predict && new SpawnCauses(description);
  }

  /** The game's clock: milliseconds since tick 0, in ticks and asleep. */
  get nowMs(): number {
    return (this.tick * 1000) / this.description.tickRate + this.sleptMs;
  }

  /** The seconds until `onWake` is due, to the microsecond, so that rounding never costs a tick. */
  get wakeIn(): number | null {
    return this.wakeAtMs === undefined
      ? null
      : Math.max(0, Math.round((this.wakeAtMs - this.nowMs) * 1000) / 1e6);
  }

  add(population: Population, row: Row): Member {
    const member = population.add(row);
    this.members.set(row.id, member);
    return member;
  }

  /** Gives the row, if it was living. */
  remove(id: number): Row | undefined {
    const row = this.members.get(id)?.row;
    if (!row) return undefined;
    this.members.delete(id);
    this.populations.get(row.layout.def)?.remove(row);
    return row;
  }

  /** Drops the entities, the resources and the history, and gives the globals their defaults. */
  empty(): void {
    const { row } = this.globals;
    const defaults = new Row(row.layout, GLOBALS_ID);
    for (const slot of row.layout.slots) row.store(slot, defaults.read(slot));
    for (const id of [...this.members.keys()]) this.remove(id);
    this.resources = {};
    this.history &&= new History(this.description, this.populations);
  }

  hasPlayer(id: string): boolean {
    return this.players.some((player) => player.id === id);
  }

  /** Whether the game has a tunable of this name and type. */
  canTune(name: string, value: TunableValue): boolean {
    return Object.hasOwn(this.tunables, name) && typeof this.tunables[name] === typeof value;
  }

  tune(name: string, value: TunableValue): void {
    this.tuned.set(name, value);
    this.tunables = Object.freeze({ ...this.tunables, [name]: value });
  }
}
