import { SEVERITIES } from "../abi/entry.ts";
import { MAX_ENTITIES } from "../limits.ts";
import type { Entity, LogOptions, Shape, World } from "./game.ts";
import type { Population } from "./kind.ts";
import { factsText, kindText } from "./log.ts";
import type { OutcomeBuffer } from "./outcome-buffer.ts";
import { Row, readOwner } from "./row.ts";
import type { State } from "./state.ts";
import { fit, showValue } from "./values.ts";
import { requireWritable, writeGuard } from "./write-guard.ts";

/** What the world's methods need from the simulation around them. */
export interface WorldHost {
  state: State;
  outcome: OutcomeBuffer;
  /** The running system or hook, or null where nothing may be logged. */
  source: string | null;
  random(): number;
}

function entityIdOf(entity: LogOptions["entity"]): number | null {
  const id = typeof entity === "object" ? entity?.id : entity;
  return typeof id === "number" && (id | 0) === id ? id | 0 : null;
}

function reportSpawn(row: Row): void {
  const { def } = row.layout;
  writeGuard.observer?.({ type: "spawn", def, id: row.id, field: null, before: null, after: null });
  for (const [field, after] of Object.entries({ owner: row.owner, ...row.fields() })) {
    writeGuard.observer?.({ type: "write", def, id: row.id, field, before: null, after });
  }
}

/**
 * The `world` that a game's code is handed. Its methods are bound, so that they may be destructured.
 * The casts say that an entity object has the fields which its kind declares.
 */
export class GameWorld implements World {
  readonly #host: WorldHost;
  readonly #state: State;
  readonly dt: number;

  constructor(host: WorldHost) {
    this.#host = host;
    this.#state = host.state;
    this.dt = 1 / host.state.description.tickRate;
    Object.freeze(this);
  }

  get tick(): number {
    return this.#state.tick;
  }

  get globals(): World["globals"] {
    return this.#state.globals.entity as object as World["globals"];
  }

  get tunables(): Shape["tunables"] {
    return this.#state.tunables;
  }

  get resources(): Shape["resources"] {
    return this.#state.resources;
  }

  get players(): string[] {
    return this.#state.players.map(({ id }) => id);
  }

  readonly spawn = <D extends string>(
    def: D,
    fields?: object,
    options?: { owner?: unknown },
  ): Entity<Shape, D> => {
    requireWritable("spawn", def);
    const state = this.#state;
    const population = this.#population(def);
    if (state.members.size >= MAX_ENTITIES) {
      throw new RangeError(`cannot spawn ${def}: a world holds at most ${MAX_ENTITIES} entities`);
    }
    const { layout } = population.kind;
    const row = new Row(layout, state.nextId);
    row.owner = readOwner(options?.owner ?? null);
    for (const [name, value] of Object.entries(fields ?? {})) {
      const slot = layout.slotsByName.get(name);
      if (!slot) {
        const known = layout.slots.map((declared) => declared.name).join(", ") || "none";
        throw new TypeError(`${def} has no field ${showValue(name)}; it has ${known}`);
      }
      if (value !== undefined) row.store(slot, fit(slot.field, value, slot.label));
    }
    state.nextId += 1;
    if (writeGuard.observer) reportSpawn(row);
    return state.add(population, row).entity as object as Entity<Shape, D>;
  };

  readonly despawn = (entity: { readonly id: number }): void => {
    requireWritable("despawn", "an entity");
    if (typeof entity?.id !== "number")
      throw new TypeError(`despawn takes an entity, but got ${showValue(entity)}`);
    const row = this.#state.remove(entity.id);
    if (row)
      writeGuard.observer?.({
        type: "despawn",
        def: row.layout.def,
        id: row.id,
        field: null,
        before: null,
        after: null,
      });
  };

  readonly all = <D extends string>(def: D): Entity<Shape, D>[] =>
    this.#population(def).entities.slice() as object[] as Entity<Shape, D>[];

  readonly get = (id: number): Entity | undefined =>
    this.#state.members.get(id)?.entity as object | undefined as Entity | undefined;

  readonly random = (): number => this.#host.random();

  readonly log = (kind: string, facts?: unknown, options?: LogOptions): void => {
    const { outcome, source } = this.#host;
    const { tick } = this.#state;
    if (source === null || !outcome.admits(tick, source)) return;
    outcome.add({
      tick,
      kind: kindText(kind),
      severity: SEVERITIES.find((severity) => severity === options?.severity) ?? "info",
      by: "game",
      source,
      entity: entityIdOf(options?.entity),
      facts: factsText(facts),
      ...(options?.broadcast && { broadcast: true }),
    });
  };

  readonly beginPhase = (type: string): void => {
    requireWritable("begin", "a phase");
    if (type !== kindText(type))
      throw new TypeError(`a phase's type is a short string, but got ${showValue(type)}`);
    const { phases, tick } = this.#state;
    const index = (phases.get(type)?.index ?? 0) + 1;
    phases.set(type, { type, index, fromTick: tick, open: true });
    this.#note("phase-begin", { type, index });
  };

  readonly endPhase = (type: string): void => {
    requireWritable("end", "a phase");
    const phase = this.#state.phases.get(type);
    if (!phase?.open) return;
    phase.open = false;
    this.#note("phase-end", { type, index: phase.index });
  };

  readonly lock = (): void => {
    requireWritable("lock");
    this.#state.locked = true;
  };

  readonly unlock = (): void => {
    requireWritable("unlock");
    this.#state.locked = false;
  };

  readonly end = (result?: unknown): void => {
    requireWritable("end");
    if (this.#state.ended) return;
    this.#state.ended = "end";
    this.#note("end", result);
  };

  #note(kind: string, facts: unknown): void {
    this.#host.outcome.note(this.#state.tick, this.#host.source ?? "", kind, facts);
  }

  #population(def: string): Population {
    const population = this.#state.populations.get(def);
    if (population) return population;
    const known = [...this.#state.populations.keys()].join(", ") || "none";
    throw new TypeError(`the game has no kind ${showValue(def)}; it has ${known}`);
  }
}
