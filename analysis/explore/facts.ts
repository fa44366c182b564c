/* A world as a flat list of named values, which is all that the search knows of it. */

import type { Snapshot } from "../../room/abi/snapshot.ts";
import { GLOBALS } from "../../room/engine/schema.ts";

/** A boolean is 0 or 1, and what is neither a string nor a finite number is spelled out. */
export type Fact = number | string;

/** By path, such as `globals.stage`, `coin#7.pos.x` or `runner@ann#0.bag.2`. */
export type Facts = Map<string, Fact>;

/** Of one field, of the entities of one kind that came later than the start, and of a whole world, only so many are read. */
const MAX_FIELD_FACTS = 1024;
const MAX_LATER_ENTITIES = 16;
const MAX_FACTS = 4096;

function addFacts(facts: Facts, path: string, value: unknown, limit: number): void {
  if (typeof value === "object" && value !== null) {
    const keys = Object.keys(value);
    facts.set(`${path}.length`, keys.length);
    for (const key of keys)
      if (facts.size < limit) addFacts(facts, `${path}.${key}`, Reflect.get(value, key), limit);
  } else if (typeof value === "boolean" || Number.isFinite(value)) facts.set(path, Number(value));
  else facts.set(path, String(value));
}

function addFields(facts: Facts, path: string, fields: object): void {
  for (const [name, value] of Object.entries(fields)) {
    if (name !== "id" && name !== "def")
      addFacts(facts, `${path}.${name}`, value, facts.size + MAX_FIELD_FACTS);
  }
}

/**
 * The facts of a world. An entity that was there when the search began, with an id below `firstNewId`, goes by
 * that id. A later one goes by its rank, or every respawn would look like a discovery.
 */
export function factsOf(
  { globals, entities, players, saved = [], phases }: Snapshot,
  firstNewId: number,
): Facts {
  const facts: Facts = new Map([["players.length", players.length]]);
  addFields(facts, GLOBALS, globals);
  for (const { player, values } of saved) addFields(facts, `saved@${player}`, values);
  for (const { type, open } of phases) facts.set(`phases.${type}`, Number(open));
  const ranks = new Map<string, number>();
  // Players' entities come first, so that the limit never leaves them out.
  for (const entity of entities.toSorted((a, b) => Number(a.owner === null) - Number(b.owner === null))) {
    const { id, def, owner } = entity;
    const kind = owner === null ? `${def}#new` : `${def}@${owner.replaceAll(".", "")}`;
    const count = `${def}.length`;
    facts.set(count, Number(facts.get(count) ?? 0) + 1);
    if (facts.size >= MAX_FACTS) continue;
    if (owner === null && id < firstNewId) {
      addFields(facts, `${def}#${id}`, entity);
      continue;
    }
    const rank = ranks.get(kind) ?? 0;
    ranks.set(kind, rank + 1);
    if (rank < MAX_LATER_ENTITIES) addFields(facts, `${kind}#${rank}`, entity);
  }
  return facts;
}

/** Whether a fact is of an entity that a player owns. */
export function isOwned(path: string): boolean {
  return /^[^.]*@/.test(path);
}

/** What like facts have in common: a path without its entity, and with `*` for an index or a key with digits. */
export function familyOf(path: string): string {
  const [kind = "", field, ...inside] = path.split(".");
  return [kind.replace(/[@#].*/, ""), field, ...inside.map((key) => (/\d/.test(key) ? "*" : key))].join(".");
}
