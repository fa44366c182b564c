import { SEVERITIES } from "../abi/constants.ts";
import type { Entry } from "../abi/entry.ts";
import { SPECTATOR } from "../abi/frame.ts";
import type { FieldValues } from "../abi/seed.ts";
import { MAX_ENTITIES } from "../limits.ts";
import type { Entity, Game, LogOptions, SeenWorld, Shape, World } from "./game.ts";
import type { Population } from "./kind.ts";
import { factsText, kindText } from "./log.ts";
import type { OutcomeBuffer } from "./outcome-buffer.ts";
import { playerIds } from "./player-ids.ts";
import { Row, readOwner } from "./row.ts";
import type { State } from "./state.ts";
import { showValue } from "./values.ts";
import { refusePromise, requireWritable, writeGuard } from "./write-guard.ts";

/** What the world's methods need from the simulation around them. */
export interface WorldHost {
  state: State;
  outcome: OutcomeBuffer;
  /** The running system or hook, or null where nothing may be logged. */
  source: string | null;
  readonly game: Pick<Game, "onWake">;
  random(): number;
}

function entityIdOf(entity: LogOptions["entity"]): number | null {
  const id = typeof entity === "object" ? entity?.id : entity;
  return typeof id === "number" && (id | 0) === id ? id | 0 : null;
}

/** Who is sent an entry. A `to` that is no list of players sends it to nobody, and never to everybody. */
function audienceOf(options: LogOptions | undefined): Pick<Entry, "broadcast" | "to"> {
  if (options?.to === undefined) return options?.broadcast ? { broadcast: true } : {};
  const { to } = options;
  const named: unknown[] = Array.isArray(to) || to instanceof Set ? [...to] : [to];
  return { to: [...new Set(named.filter((player) => typeof player === "string"))] };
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

  get options(): Readonly<FieldValues> {
    return this.#state.options;
  }

  get resources(): Shape["resources"] {
    return this.#state.resources;
  }

  get players(): readonly string[] {
    return playerIds(this.#state.players);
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
    row.initialize(fields ?? {});
    state.nextId += 1;
    state.causes?.noteSpawn(row);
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

  readonly owned = <D extends string>(def: D, player: string | null): Entity<Shape, D>[] =>
    this.all(def).filter(({ owner }) => owner === player && player !== SPECTATOR);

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
      ...audienceOf(options),
    });
  };

  readonly saved = (player: string): Readonly<FieldValues> => this.#state.saved.valuesOf(player);

  readonly save = (player: string, changes: unknown): void => {
    requireWritable("change", "saved data");
    const { saved, tick } = this.#state;
    const toStore = saved.save(player, changes);
    if (toStore) this.#host.outcome.addSave({ tick, player, ...toStore });
  };

  readonly wakeIn = (seconds: number | null): void => {
    requireWritable("set", "the timer");
    if (!this.#host.game.onWake)
      throw new TypeError("wakeIn has nothing to call; add onWake(world) to the game");
    if (seconds !== null && !(typeof seconds === "number" && Number.isFinite(seconds * 1000))) {
      throw new TypeError(`wakeIn takes seconds, or null to cancel, but got ${showValue(seconds)}`);
    }
    this.#state.wakeAtMs = seconds === null ? undefined : this.#state.nowMs + Math.max(0, seconds) * 1000;
  };

  readonly seenBy = (player: string): SeenWorld => {
    const { history } = this.#state;
    if (!history)
      throw new TypeError('seenBy needs a past; declare one, such as rewind: { soldier: ["pos"] }');
    const all = <D extends string>(def: D): Readonly<Entity<Shape, D>>[] =>
      history.seenBy(player, def) as Readonly<Entity<Shape, D>>[];
    return { all, get: (id) => history.kinds.flatMap(all).find((entity) => entity.id === id) };
  };

  readonly onServer = (work: () => void): void => {
    const { causes } = this.#state;
    // A promise would get past the check that hooks and systems have.
    refusePromise(causes ? causes.without(work) : work());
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
