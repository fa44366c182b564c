import {
  EDITS,
  FLAGS,
  MOVED,
  RATE_REACH,
  RECORDS,
  type Shape,
  TYPE_COUNT,
} from "../room/abi/binary-frame.ts";
import type { EntityPatch } from "../room/abi/cue.ts";
import type { FieldType } from "../room/abi/description.ts";
import type { Entry } from "../room/abi/entry.ts";
import type { Frame } from "../room/abi/frame.ts";
import { applyJsonPatch, type JsonEdit } from "../room/engine/json/patch.ts";
import { axesOf } from "../room/engine/schema.ts";
import { TickreelError } from "../room/errors.ts";
import { unzigzag } from "../room/zigzag.ts";
import { ByteReader } from "./byte-reader.ts";

/** A shape, laid out in columns. The owner is column 0. */
interface Columns {
  def: string;
  fields: { name: string; type: FieldType; column: number; axes: readonly string[] | undefined }[];
  count: number;
}

/** What the next frame's changes to an entity are relative to. */
interface Held {
  columns: Columns;
  numbers: Float64Array;
  /** By column, the `json` values. */
  values: unknown[];
}

function columnsOf([def, fields]: Shape): Columns {
  const columns: Columns = { def, fields: [], count: 1 };
  for (const [name, type] of fields) {
    const axes = axesOf(type);
    columns.fields.push({ name, type, column: columns.count, axes });
    columns.count += axes?.length ?? 1;
  }
  return columns;
}

function readEdit(reader: ByteReader): JsonEdit {
  const head = reader.integer();
  const path = Array.from({ length: Math.floor(head / TYPE_COUNT) }, () => {
    const key = reader.integer();
    return key === 1 ? String(reader.value()) : key / 2;
  });
  if (head % TYPE_COUNT === EDITS.set) return { path, set: reader.value() };
  if (head % TYPE_COUNT === EDITS.delete) return { path, delete: true };
  // A splice's text is the array of what it inserts.
  return { path, at: reader.integer(), remove: reader.integer(), insert: reader.value() as unknown[] };
}

function numbersAt(numbers: Float64Array, { type, column, axes }: Columns["fields"][number]): unknown {
  if (axes) return Object.fromEntries(axes.map((axis, index) => [axis, numbers[column + index]]));
  return type === "boolean" ? numbers[column] === 1 : numbers[column];
}

/** Reads one entity's columns into `patch`. A new entity's patch gets its zeros too. */
function readColumns(
  reader: ByteReader,
  { columns, numbers, values }: Held,
  dt: number,
  patch: EntityPatch,
): void {
  const mask = reader.bytes((columns.count + 7) >> 3);
  const has = (column: number): boolean => ((mask[column >> 3] ?? 0) & (1 << (column & 7))) !== 0;
  const moves: { field: Columns["fields"][number]; at: number; rateAt: number }[] = [];
  // An owner is a player's id or null.
  if (has(0)) patch.owner = reader.value() as string | null;
  for (const field of columns.fields) {
    const { name, type, column, axes } = field;
    if (type === "json") {
      if (!has(column)) continue;
      const edits = Array.from({ length: reader.integer() }, () => readEdit(reader));
      values[column] = applyJsonPatch(values[column], edits);
      patch[name] = values[column];
    } else if (type === "string" || type === "bigint") {
      if (has(column)) patch[name] = reader.value();
    } else {
      let isSent = patch.def !== undefined;
      for (let at = column; at < column + (axes?.length ?? 1); at++) {
        if (!has(at)) continue;
        const head = reader.byte();
        if ((head & MOVED) === MOVED) moves.push({ field, at, rateAt: at + (head >> 4) - RATE_REACH });
        else numbers[at] = reader.number(head, numbers[at] ?? 0);
        isSent = true;
      }
      if (isSent) patch[name] = numbersAt(numbers, field);
    }
  }
  // A rate may come after what it moves.
  for (const { field, at, rateAt } of moves) {
    numbers[at] = (numbers[at] ?? 0) + (numbers[rateAt] ?? 0) * dt;
    patch[field.name] = numbersAt(numbers, field);
  }
}

/**
 * Turns one socket's binary frames, in order, into the frames that JSON would have brought. A `json` value comes
 * whole, and shares with the one before it every part that did not change, so nobody may change it.
 */
export class FrameDecoder {
  readonly #entities = new Map<number, Held>();
  #shapes: Columns[] = [];
  readonly #labels: unknown[] = [];
  #dt = 0;
  #tick = -1;
  #ack: number | undefined;

  decode(bytes: Uint8Array): Frame {
    const reader = new ByteReader(bytes);
    const flags = reader.byte();
    if (flags & FLAGS.whole) {
      this.#entities.clear();
      this.#shapes = [];
      this.#tick = -1;
      this.#ack = undefined;
    }
    this.#tick = flags & FLAGS.tick ? reader.integer() : this.#tick + 1;
    if (flags & FLAGS.ack) {
      const next = reader.integer();
      this.#ack = next === 0 ? undefined : next - 1;
    }
    const frame: Frame = { type: "state", tick: this.#tick };
    if (this.#ack !== undefined) frame.ack = this.#ack;
    if (flags & FLAGS.whole) frame.whole = true;
    if (flags & FLAGS.dt) this.#dt = Number(reader.value());
    if (flags & FLAGS.rest) Object.assign(frame, reader.value());
    if (flags & FLAGS.events)
      frame.events = Array.from({ length: reader.integer() }, () => this.#event(reader));
    for (let id = 0; !reader.isAtEnd; ) {
      const head = reader.integer();
      id += unzigzag(Math.floor(head / TYPE_COUNT));
      if (head % TYPE_COUNT === RECORDS.remove) {
        this.#entities.delete(id);
        frame.gone ??= [];
        frame.gone.push(id);
      } else {
        frame.set ??= [];
        frame.set.push(
          head % TYPE_COUNT === RECORDS.update ? this.#update(reader, id) : this.#add(reader, id),
        );
      }
    }
    return frame;
  }

  #event(reader: ByteReader): Entry {
    const head = reader.integer();
    if (head & 1) this.#labels[head >> 1] = reader.value();
    const label = Object(this.#labels[head >> 1]);
    return { tick: reader.integer(), ...label, entity: reader.value(), facts: reader.text() };
  }

  #add(reader: ByteReader, id: number): EntityPatch {
    const index = reader.integer();
    // A new index is followed by its shape.
    const columns = this.#shapes[index] ?? columnsOf(reader.value() as Shape);
    this.#shapes[index] = columns;
    this.#entities.set(id, { columns, numbers: new Float64Array(columns.count), values: [] });
    return this.#update(reader, id, { id, def: columns.def, owner: null });
  }

  #update(reader: ByteReader, id: number, patch: EntityPatch = { id }): EntityPatch {
    const held = this.#entities.get(id);
    if (!held)
      throw new TickreelError("internal", `a binary frame changes entity ${id}, which no frame brought`);
    readColumns(reader, held, this.#dt, patch);
    return patch;
  }
}
