import { FIRST_PREDICTED_ID, type Prediction } from "../../abi/predictor.ts";
import type { EntityData } from "../../abi/snapshot.ts";
import { JsonCell } from "../json/cell.ts";
import { diffJson, type JsonEdit } from "../json/patch.ts";
import type { Slot } from "../layout.ts";
import { Row } from "../row.ts";
import { GLOBALS_ID } from "../schema.ts";
import { runStage } from "../stage.ts";
import type { State } from "../state.ts";
import { clearanceOf, isShown } from "../visibility.ts";
import { withWriteGuard } from "../write-guard.ts";

/** An entity of the frame, its row, and what that row held at the reset. */
interface Base {
  entity: EntityData;
  row: Row;
  numbers: number[];
  others: unknown[];
}

/** A value that stays the same for as long as the field does. */
function versionOf(row: Row, at: number): unknown {
  const value = row.others[at];
  return typeof value === "object" ? value.version : value;
}

function hasChanged({ row, numbers, others }: Base, { numeric, at, axes }: Slot): boolean {
  if (!numeric) return versionOf(row, at) !== others[at];
  for (let index = at; index < at + (axes?.length ?? 1); index++) {
    if (!Object.is(row.numbers[index], numbers[index])) return true;
  }
  return false;
}

/** Makes an edit to a `json` field, as a game would. */
function applyEdit(cell: JsonCell, edit: JsonEdit): void {
  const partAt = (path: JsonEdit["path"]): ReturnType<ObjectConstructor> =>
    Object(path.reduce((part, key) => Object(part)[key], cell.read()));
  const key = edit.path.at(-1);
  if ("at" in edit) {
    const list = partAt(edit.path);
    const tail = list.splice(edit.at);
    for (const item of [...edit.insert, ...tail.slice(edit.remove)]) list.push(item);
  } else if (key === undefined) cell.assign("set" in edit ? edit.set : null);
  else if ("set" in edit) partAt(edit.path.slice(0, -1))[key] = edit.set;
  else delete partAt(edit.path.slice(0, -1))[key];
}

/** Sets a state's entities from a frame's, in place, and tells how they have changed since. */
export class FrameBase {
  written: Prediction["written"] = {};
  readonly #state: State;
  readonly #player: string;
  #bases = new Map<number, Base>();

  constructor(state: State, player: string) {
    this.#state = state;
    this.#player = player;
  }

  /** A field that an entity lacks takes its default, which for a hidden field is zero. */
  reset(entities: readonly EntityData[]): void {
    const state = this.#state;
    const before = this.#bases;
    this.#bases = new Map();
    for (const entity of entities) {
      const old = before.get(entity.id);
      const kept = old?.row.alive && old.entity.def === entity.def ? old : undefined;
      const row = kept?.row ?? this.#add(entity);
      if (!row) continue;
      row.owner = entity.owner;
      for (const slot of row.layout.slots) this.#set(row, slot, entity, kept);
      const others = row.others.map((_, at) => versionOf(row, at));
      this.#bases.set(entity.id, { entity, row, numbers: row.numbers.slice(), others });
    }
    for (const id of state.members.keys()) if (!this.#bases.has(id)) state.remove(id);
    state.nextId = FIRST_PREDICTED_ID;
  }

  /** The entity of this id as the frame gave it. */
  baseOf(id: number): EntityData | undefined {
    return this.#bases.get(id)?.entity;
  }

  /** How the entities now differ from the frame's. */
  changes(): Pick<Prediction, "entities" | "gone"> {
    const entities: EntityData[] = [];
    const gone: number[] = [];
    for (const base of this.#bases.values()) {
      const changed = base.row.alive && this.#changed(base);
      if (changed) entities.push(changed);
      else if (!base.row.alive) gone.push(base.row.id);
    }
    for (let id = FIRST_PREDICTED_ID; id < this.#state.nextId; id++) {
      const row = this.#state.members.get(id)?.row;
      if (!row) continue;
      const entity: EntityData = { id, def: row.layout.def, owner: row.owner };
      const clearance = clearanceOf(this.#player, row.owner);
      for (const slot of row.layout.slots)
        if (isShown(slot.field, clearance)) entity[slot.name] = row.read(slot);
      entities.push(entity);
    }
    return { entities, gone };
  }

  #set(row: Row, slot: Slot, entity: EntityData, kept: Base | undefined): void {
    const valueIn = (data: EntityData): unknown =>
      Object.hasOwn(data, slot.name) ? data[slot.name] : slot.field.default;
    const cell = slot.numeric ? undefined : row.others[slot.at];
    if (!kept || !(cell instanceof JsonCell)) {
      row.store(slot, valueIn(entity));
      return;
    }
    // A tile map may be a megabyte. Its versions share their unchanged parts, so each step costs only its change.
    const undo = diffJson(cell.version, kept.others[slot.at]);
    for (const edit of [...undo, ...diffJson(valueIn(kept.entity), valueIn(entity))]) {
      withWriteGuard(null, null, () => runStage(() => applyEdit(cell, edit)));
    }
  }

  #changed(base: Base): EntityData | undefined {
    const { row, entity } = base;
    let changed = row.owner === entity.owner ? undefined : { ...entity, owner: row.owner };
    for (const slot of row.layout.slots) {
      if (!Object.hasOwn(entity, slot.name) || !hasChanged(base, slot)) continue;
      changed ??= { ...entity };
      Reflect.set(changed, slot.name, slot.numeric ? row.read(slot) : versionOf(row, slot.at));
      const names = Object.hasOwn(this.written, entity.def) ? (this.written[entity.def] ?? []) : [];
      if (!names.includes(slot.name)) this.written = { ...this.written, [entity.def]: [...names, slot.name] };
    }
    return changed;
  }

  #add({ id, def }: EntityData): Row | undefined {
    const state = this.#state;
    if (id === GLOBALS_ID) return state.globals.row;
    const population = state.populations.get(def);
    state.remove(id);
    return population && state.add(population, new Row(population.kind.layout, id)).row;
  }
}
