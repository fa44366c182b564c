import type { Cue, EntityPatch } from "../room/abi/cue.ts";
import { JsonCell } from "../room/engine/json/cell.ts";
import type { Slot } from "../room/engine/layout.ts";
import { NumberPacker } from "../room/engine/packed-numbers.ts";
import { Row, readOwner } from "../room/engine/row.ts";
import { GLOBALS, GLOBALS_ID } from "../room/engine/schema.ts";
import type { State } from "../room/engine/state.ts";
import { copyAs, Misfit, sameValue, showValue } from "../room/engine/values.ts";
import { stringifyExact } from "../room/exact-json.ts";
import { MAX_ENTITIES } from "../room/limits.ts";

export type PatchCue = Extract<Cue, { type: "patch" }>;

/** An entity or the globals, as the game reported them. Nothing in it has been checked. */
export type Reported = Record<string, unknown>;

/** Frames are read one at a time, so every observer shares these. */
const packer = new NumberPacker();
const nextNumbers: number[] = [];

/** What was reported for a field. A class may supply it through a getter, but `Object.prototype` reports nothing. */
function reportedValue({ name }: Slot, reported: Reported): unknown {
  const given = reported[name];
  return typeof given === "function" && name in Object.prototype ? undefined : given;
}

/** Checks a numeric field's value, and puts it where its row would have it. */
function readNumbers({ field: { type }, at, axes, label }: Slot, value: unknown): void {
  if (!axes) {
    nextNumbers[at] =
      type === "number" && typeof value === "number" ? value : Number(copyAs(type, value, label));
    return;
  }
  const { x, y, z }: Reported = Object(value);
  const fits = typeof x === "number" && typeof y === "number" && (type === "vec2" || typeof z === "number");
  // This throws the error that names the component.
  if (!fits) copyAs(type, value, label);
  nextNumbers[at] = Number(x);
  nextNumbers[at + 1] = Number(y);
  if (type === "vec3") nextNumbers[at + 2] = Number(z);
}

/** A copy of the value, unless the row holds it already. */
function changeOf(row: Row, slot: Slot, value: unknown): unknown {
  const held = slot.numeric ? row.read(slot) : row.others[slot.at];
  if (Object.is(value, held)) return undefined;
  const copy = copyAs(slot.field.type, value, slot.label);
  const same = held instanceof JsonCell ? held.exactText === stringifyExact(copy) : sameValue(copy, held);
  return same ? undefined : copy;
}

/** Adds to `patch` the fields that differ from the row. With `packed`, numeric ones go to the packer instead. */
function addChanges(
  row: Row,
  reported: Reported,
  packed: boolean,
  patch?: EntityPatch,
): EntityPatch | undefined {
  while (nextNumbers.length < row.numbers.length) nextNumbers.push(0);
  let changes = patch;
  for (const slot of row.layout.slots) {
    const given = reportedValue(slot, reported);
    // A global that is left out keeps its value. An entity is reported whole, so its field takes the default.
    if (given === undefined && row.layout.def === GLOBALS) continue;
    const value = given === undefined ? slot.field.default : given;
    if (packed && slot.numeric) {
      readNumbers(slot, value);
      continue;
    }
    const change = changeOf(row, slot, value);
    if (change === undefined) continue;
    changes ??= { id: row.id };
    changes[slot.name] = change;
  }
  if (packed) packer.add(row, nextNumbers);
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
    return addChanges(row, reported, true, owner === row.owner ? undefined : { id, owner });
  }
  const layout = state.populations.get(String(reported.def))?.kind.layout;
  if (!layout) {
    const known = [...state.populations.keys()].join(", ") || "none";
    throw new Misfit(`entity ${id} has the def ${showValue(reported.def)}; the declared kinds are ${known}`);
  }
  return addChanges(new Row(layout, id), reported, false, {
    id,
    def: layout.def,
    ...(owner !== null && { owner }),
  });
}

/** The cue that turns the state into this frame. It throws a `Misfit` for a bad frame, and changes nothing. */
export function patchFor(state: State, entities: Iterable<Reported>, globals?: Reported): PatchCue {
  if (typeof entities?.[Symbol.iterator] !== "function") {
    throw new Misfit(`a frame is a list of entities, but got ${showValue(entities)}`);
  }
  if (globals !== undefined && (typeof globals !== "object" || Symbol.iterator in Object(globals))) {
    throw new Misfit(`the globals are an object of fields, but got ${showValue(globals)}`);
  }
  const set: EntityPatch[] = [];
  const living = new Set<number>();
  packer.begin();
  for (const reported of entities) {
    const id = idOf(state, Object(reported));
    if (living.has(id)) throw new Misfit(`two entities have the id ${id}; ids are shared by all kinds`);
    if (living.add(id).size > MAX_ENTITIES)
      throw new Misfit(`a world holds at most ${MAX_ENTITIES} entities`);
    const patch = patchEntity(state, id, reported);
    if (patch) set.push(patch);
  }
  const globalsPatch = globals && addChanges(state.globals.row, globals, false);
  if (globalsPatch) set.push(globalsPatch);
  const gone: number[] = [];
  for (const id of state.members.keys()) if (!living.has(id)) gone.push(id);
  const numbers = packer.take();
  return { tick: state.tick + 1, type: "patch", set, gone, ...(numbers && { numbers }) };
}
