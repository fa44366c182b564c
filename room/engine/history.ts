import type { Description, FieldDescriptions } from "../abi/description.ts";
import type { HistoryData, PastTick, Seen, Teleport } from "../abi/history.ts";
import type { EntityData } from "../abi/snapshot.ts";
import { freezeDeep } from "../freeze.ts";
import { MAX_REWIND_SECONDS } from "../limits.ts";
import { blendEntity } from "./blend.ts";
import type { Population } from "./kind.ts";
import type { Slot } from "./layout.ts";
import type { Row } from "./row.ts";
import { distanceOf, TeleportDetector } from "./teleports.ts";
import { showValue } from "./values.ts";

type Claim = HistoryData["claims"][number];

/** A kind that `rewind` names. */
interface RewoundKind {
  population: Population;
  fields: FieldDescriptions;
  /** By name, so that reordering a declaration changes no checksum. */
  slots: Slot[];
}

/** A past tick, with its entities by id. */
interface Indexed {
  past: PastTick;
  byId: Map<number, EntityData>;
}

function indexed(past: PastTick): Indexed {
  return { past, byId: new Map(past.entities.map((entity) => [entity.id, entity])) };
}

/** A picture's place in time, in ticks. */
function positionOf({ from, to, blend }: Seen): number {
  return from + (to - from) * blend;
}

/** The entities of one kind that a player was sent at a tick. */
function sentTo(player: string, def: string, tick: Indexed | undefined): Map<number, EntityData> {
  const { entities = [], sights } = tick?.past ?? {};
  const sight = sights?.find((candidate) => candidate.player === player);
  if (sights && !sight) return new Map();
  const hidden = new Set(sight?.hidden);
  const sent = entities.filter((entity) => entity.def === def && !hidden.has(entity.id));
  return new Map(sent.map((entity) => [entity.id, entity]));
}

/** The last half second of the fields that `rewind` names, with who could see what. It is part of the world's state. */
export class History {
  readonly #kinds = new Map<string, RewoundKind>();
  readonly #length: number;
  readonly #dt: number;
  /** Consecutive ticks, oldest first. */
  #ticks: Indexed[] = [];
  /** The row of every entity in those ticks, living or not. */
  readonly #rows = new Map<number, Row>();
  readonly #claims = new Map<string, Claim>();
  #detector = new TeleportDetector();

  constructor({ rewind = {}, entities, tickRate }: Description, populations: Map<string, Population>) {
    this.#length = Math.max(1, Math.floor(MAX_REWIND_SECONDS * tickRate));
    this.#dt = 1 / tickRate;
    for (const def of Object.keys(rewind).sort()) {
      const population = populations.get(def);
      const slots = rewind[def]
        ?.toSorted()
        .flatMap((name) => population?.kind.layout.slotsByName.get(name) ?? []);
      if (population && slots) this.#kinds.set(def, { population, slots, fields: entities[def] ?? {} });
    }
  }

  get isEmpty(): boolean {
    return this.#ticks.length === 0;
  }

  /** Adds the tick that has just ended. `sightsOf` runs the game's `visible`, if it has one. */
  record(tick: number, sightsOf: (ids: number[]) => PastTick["sights"]): void {
    const entities: EntityData[] = [];
    const teleports: Teleport[] = [];
    this.#detector.fade(this.#dt);
    for (const [def, { population, slots }] of this.#kinds) {
      for (const row of population.rows) {
        const entity: EntityData = { id: row.id, def, owner: row.owner };
        for (const slot of slots) {
          entity[slot.name] = row.read(slot);
          if (slot.field.smooth && this.#hasTeleported(entity, slot))
            teleports.push({ id: row.id, field: slot.name });
        }
        entities.push(entity);
        this.#rows.set(row.id, row);
      }
    }
    const sights = sightsOf(entities.map(({ id }) => id));
    this.#ticks.push(indexed({ tick, entities, teleports, ...(sights && { sights }) }));
    while (this.#ticks.length > this.#length) {
      const dropped = this.#ticks.shift();
      for (const id of dropped?.byId.keys() ?? []) if (!this.#ticks[0]?.byId.has(id)) this.#rows.delete(id);
    }
  }

  /**
   * Takes a player's word for what they saw, within limits: not beyond the history, not ahead of it, and not
   * before their last claim. Gives the claim as it counts. An input with no claim counts as the newest tick.
   */
  claim(player: string, claimed: Seen | undefined): Seen {
    const newest = this.#newest;
    const oldest = this.#ticks[0]?.past.tick ?? newest;
    const last = this.#claims.get(player);
    const earliest = Math.max(oldest, last ? positionOf(last) : oldest);
    let { from, to, blend } = claimed ?? { from: newest, to: newest, blend: 0 };
    const position = positionOf({ from, to, blend });
    const isInHistory = [from, to].every(
      (tick) => Number.isInteger(tick) && tick >= oldest && tick <= newest,
    );
    if (!(isInHistory && from <= to && blend >= 0 && blend < 1 && position >= earliest)) {
      const clamped = position < newest ? Math.max(position, earliest) : newest;
      from = Math.floor(clamped);
      to = Math.ceil(clamped);
      blend = clamped - from;
    }
    this.#claims.set(player, { from, to, blend, player, newest });
    return { from, to, blend };
  }

  forget(player: string): void {
    this.#claims.delete(player);
  }

  /** The entities of one kind as a player sees them. After their last input, their picture moves on with the ticks. */
  seenBy(player: string, def: string): EntityData[] {
    const kind = this.#kinds.get(def);
    if (!kind) {
      throw new TypeError(`rewind does not name the kind ${showValue(def)}; it has ${this.kinds.join(", ")}`);
    }
    const newest = this.#newest;
    const claim = this.#claims.get(player) ?? { from: newest, to: newest, blend: 0, newest };
    const [from, to] = [claim.from + newest - claim.newest, claim.to + newest - claim.newest];
    const later = sentTo(player, def, this.#at(to));
    const teleports = this.teleportsBetween(from, to);
    return Array.from(sentTo(player, def, this.#at(from)).values(), (entity) => {
      const jumped = teleports.filter(({ id }) => id === entity.id).map(({ field }) => field);
      const rewound = blendEntity(kind.fields, entity, later.get(entity.id), claim.blend, jumped);
      return freezeDeep({ ...this.#rows.get(entity.id)?.data(), ...rewound });
    });
  }

  /** The kinds that are rewound. */
  get kinds(): string[] {
    return [...this.#kinds.keys()];
  }

  /** Those after one tick, up to and including another. */
  teleportsBetween(from: number, to: number): Teleport[] {
    return this.#ticks.flatMap(({ past }) => (past.tick > from && past.tick <= to ? past.teleports : []));
  }

  /** The history as a keyframe stores it. It shares the past ticks, which never change. */
  data(): HistoryData {
    const despawned = [...this.#rows.values()].filter((row) => !row.alive).sort((a, b) => a.id - b.id);
    return {
      ticks: this.#ticks.map(({ past }) => past),
      despawned: despawned.map((row) => row.data()),
      claims: [...this.#claims.values()],
      topSpeeds: [...this.#detector.topSpeeds],
    };
  }

  /** `rowOf` gives a living entity's row, or makes a despawned one's from its data. */
  restore({ ticks, claims, topSpeeds }: HistoryData, rowOf: (id: number) => Row | undefined): void {
    // The keyframe may be of other code, which rewound other fields.
    const known = (entity: EntityData): EntityData[] => {
      const { id, def, owner } = entity;
      const slots = this.#kinds.get(def)?.slots.filter(({ name }) => Object.hasOwn(entity, name));
      const row = slots && (this.#rows.get(id) ?? rowOf(id));
      if (!row) return [];
      this.#rows.set(id, row);
      return [{ id, def, owner, ...Object.fromEntries(slots.map(({ name }) => [name, entity[name]])) }];
    };
    this.#ticks = ticks
      .slice(-this.#length)
      .map((past) => indexed({ ...past, entities: past.entities.flatMap(known) }));
    for (const claim of claims) this.#claims.set(claim.player, claim);
    this.#detector = new TeleportDetector(topSpeeds);
  }

  get #newest(): number {
    return this.#ticks.at(-1)?.past.tick ?? 0;
  }

  #at(tick: number): Indexed | undefined {
    return this.#ticks[Math.max(0, this.#ticks.length - 1 - (this.#newest - tick))];
  }

  #hasTeleported(entity: EntityData, { name, label, field }: Slot): boolean {
    const [last, beforeLast] = [1, 2].map((age) => this.#ticks.at(-age)?.byId.get(entity.id)?.[name]);
    const speed = distanceOf(field, last, entity[name]);
    return this.#detector.isTeleport(label, speed, distanceOf(field, beforeLast, last));
  }
}
