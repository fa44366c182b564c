import type { Cue, EntityPatch } from "../abi/cue.ts";
import { JsonCell } from "../engine/json-cell.ts";
import type { Slot } from "../engine/layout.ts";
import { Row, readOwner } from "../engine/row.ts";
import { GLOBALS_ID } from "../engine/schema.ts";
import type { State } from "../engine/state.ts";
import { copyAs, Misfit, showValue } from "../engine/values.ts";
import { stringifyExact } from "../exact-json.ts";
import { MAX_ENTITIES } from "../limits.ts";

export type PatchCue = Extract<Cue, { type: "patch" }>;

/** An entity or the globals, as the game reported them. Nothing in it has been checked. */
export type Reported = Record<string, unknown>;

/** Whether the row holds this very value. Most fields of most frames end here, so it copies nothing. */
function holds({ numbers, others }: Row, { field, at, axes, numeric }: Slot, value: unknown): boolean {
  if (field.type === "boolean") return value === (numbers[at] === 1);
  if (!axes) return Object.is(value, numeric ? numbers[at] : others[at]);
  const vector: Reported = Object(value);
  return axes.every((axis, index) => Object.is(vector[axis], numbers[at + index]));
}

/** Adds to `patch` what differs from the row. A field that was left out has its default. */
function addChanges(row: Row, reported: Reported, patch?: EntityPatch): EntityPatch | undefined {
  let changes = patch;
  for (const slot of row.layout.slots) {
    const given = reported[slot.name];
    const value = given === undefined ? slot.field.default : given;
    if (holds(row, slot, value)) continue;
    const copy = copyAs(slot.field.type, value, slot.label);
    const held = slot.numeric ? undefined : row.others[slot.at];
    if (held instanceof JsonCell && held.exactText === stringifyExact(copy)) continue;
    changes ??= { id: row.id };
    changes[slot.name] = copy;
  }
  return changes;
}

function idOf(state: State, { id, def }: Reported): number {
  if (typeof id !== "number" || (id | 0) !== id) {
    throw new Misfit(`the id of a ${showValue(def)} must be a 32-bit integer, but got ${showValue(id)}`);
  }
  if (id === GLOBALS_ID && state.globals.row.layout.slots.length > 0) {
    throw new Misfit(`the id ${GLOBALS_ID} belongs to the globals; count entities from 1`);
  }
  return id | 0;
}

function patchEntity(state: State, id: number, reported: Reported): EntityPatch | undefined {
  const owner = readOwner(reported.owner ?? null);
  const row = state.members.get(id)?.row;
  if (row && row.layout.def === reported.def) {
    return addChanges(row, reported, owner === row.owner ? undefined : { id, owner });
  }
  const layout = state.populations.get(String(reported.def))?.kind.layout;
  if (!layout) {
    const known = [...state.populations.keys()].join(", ") || "none";
    throw new Misfit(`entity ${id} has the def ${showValue(reported.def)}; the declared kinds are ${known}`);
  }
  return addChanges(new Row(layout, id), reported, { id, def: layout.def, ...(owner !== null && { owner }) });
}

/** The cue that turns the state into this frame. It throws a `Misfit` for a bad frame, and changes nothing. */
export function patchFor(state: State, entities: Iterable<Reported>, globals?: Reported): PatchCue {
  if (typeof entities?.[Symbol.iterator] !== "function") {
    throw new Misfit(`a frame is a list of entities, but got ${showValue(entities)}`);
  }
  const set: EntityPatch[] = [];
  const living = new Set<number>();
  for (const reported of entities) {
    const id = idOf(state, Object(reported));
    if (living.has(id)) throw new Misfit(`two entities have the id ${id}; ids are shared by all kinds`);
    if (living.add(id).size > MAX_ENTITIES)
      throw new Misfit(`a world holds at most ${MAX_ENTITIES} entities`);
    const patch = patchEntity(state, id, reported);
    if (patch) set.push(patch);
  }
  const globalsPatch = globals && addChanges(state.globals.row, globals);
  if (globalsPatch) set.push(globalsPatch);
  const gone: number[] = [];
  for (const id of state.members.keys()) if (!living.has(id)) gone.push(id);
  return { tick: state.tick + 1, type: "patch", set, gone };
}
