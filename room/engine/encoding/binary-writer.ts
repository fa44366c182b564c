import { EDITS, FLAGS, MOVED, RATE_REACH, RECORDS, type Shape, TYPE_COUNT } from "../../abi/binary-frame.ts";
import type { Entry } from "../../abi/entry.ts";
import { stringifyExact } from "../../exact-json.ts";
import { zigzag } from "../../zigzag.ts";
import { JsonCell } from "../json/cell.ts";
import type { JsonEdit } from "../json/patch.ts";
import type { Layout, Slot } from "../layout.ts";
import type { Row } from "../row.ts";
import { isShown } from "../visibility.ts";
import { ByteWriter } from "./byte-writer.ts";
import type { FrameHead, FrameWriter } from "./frame-writer.ts";
import type { RowChanges } from "./row-changes.ts";

/** The fields of a kind that one clearance shows, each with its first column. The owner is column 0. */
interface Columns {
  bySlot: Map<Slot, number>;
  count: number;
  /** By column, where a row keeps each number that may be the rate of a smooth field. */
  rates: (number | undefined)[];
}

/** A game may make up kinds of events without end. Past this many, the labels start again. */
const MAX_LABELS = 64;

const columnsByLayout = new WeakMap<Layout, Columns[]>();
/** Holds one row's columns, or one frame, at a time. */
const scratch = new ByteWriter();

function columnsOf(layout: Layout, clearance: number): Columns {
  const byClearance = columnsByLayout.get(layout) ?? [];
  if (byClearance[clearance]) return byClearance[clearance];
  const columns: Columns = { bySlot: new Map(), count: 1, rates: [undefined] };
  for (const slot of layout.slots.filter(({ field }) => isShown(field, clearance))) {
    columns.bySlot.set(slot, columns.count);
    for (let axis = 0; axis < (slot.axes?.length ?? 1); axis++)
      columns.rates[columns.count++] = slot.numeric && !slot.field.smooth ? slot.at + axis : undefined;
  }
  byClearance[clearance] = columns;
  columnsByLayout.set(layout, byClearance);
  return columns;
}

function writeEdit(out: ByteWriter, edit: JsonEdit): void {
  const type = "set" in edit ? EDITS.set : "at" in edit ? EDITS.splice : EDITS.delete;
  out.integer(edit.path.length * TYPE_COUNT + type);
  for (const key of edit.path) {
    out.integer(typeof key === "number" ? 2 * key : 1);
    if (typeof key === "string") out.text(stringifyExact(key));
  }
  if ("set" in edit) out.text(stringifyExact(edit.set));
  if (!("at" in edit)) return;
  out.integer(edit.at);
  out.integer(edit.remove);
  out.text(stringifyExact(edit.insert));
}

/** Most games move a thing by `x += vx * dt`, and a reader that has `vx` can do the same to the last bit. */
function placeOfRate(
  row: Row,
  { rates }: Columns,
  column: number,
  before: number,
  value: number,
  dt: number,
): number {
  for (let place = Math.max(0, RATE_REACH - column); place < 2 * RATE_REACH; place++) {
    const at = rates[column + place - RATE_REACH];
    if (at !== undefined && Object.is(before + (row.numbers[at] ?? 0) * dt, value)) return place;
  }
  return -1;
}

/** Writes the columns that changed or, without `changes`, all that a new entity lacks. */
function writeColumns(out: ByteWriter, row: Row, columns: Columns, dt: number, changes?: RowChanges): void {
  const { bySlot, count } = columns;
  const maskAt = out.mask(count);
  if (changes ? changes.ownerChanged : row.owner !== null) {
    out.setBit(maskAt, 0);
    out.text(stringifyExact(row.owner));
  }
  for (const slot of changes?.slots ?? row.layout.slots) {
    const column = bySlot.get(slot);
    if (column === undefined) continue;
    if (slot.numeric) {
      for (let axis = 0; axis < (slot.axes?.length ?? 1); axis++) {
        const value = row.numbers[slot.at + axis] ?? 0;
        const before = changes?.numbersBefore[slot.at + axis] ?? 0;
        if (Object.is(value, before)) continue;
        out.setBit(maskAt, column + axis);
        const place = slot.field.smooth ? placeOfRate(row, columns, column + axis, before, value, dt) : -1;
        if (place < 0) out.number(value, before);
        else out.byte((place << 4) | MOVED);
      }
      continue;
    }
    out.setBit(maskAt, column);
    const value = row.others[slot.at];
    if (value instanceof JsonCell) {
      const edits = changes?.edits[slot.at] ?? [{ path: [], set: value.version }];
      out.integer(edits.length);
      for (const edit of edits) writeEdit(out, edit);
    } else out.text(stringifyExact(value));
  }
}

/** Writes frames as `room/abi/binary-frame.ts` lays them out. Of a `json` field, only the edits are sent. */
export class BinaryWriter implements FrameWriter {
  readonly #records = new ByteWriter();
  /** The shapes that the viewer was sent, by index. */
  readonly #shapes: Columns[] = [];
  /** The index of each label of events that it was sent. */
  readonly #labels = new Map<string, number>();
  readonly #dt: number;
  #id = 0;
  #tick = -1;
  #ack: number | undefined;

  constructor(dt: number) {
    this.#dt = dt;
  }

  introduce(row: Row, clearance: number): void {
    const columns = columnsOf(row.layout, clearance);
    const index = this.#shapes.indexOf(columns);
    this.#begin(RECORDS.introduce, row.id);
    this.#records.integer(index < 0 ? this.#shapes.length : index);
    if (index < 0) {
      this.#shapes.push(columns);
      const fields: Shape[1] = Array.from(columns.bySlot.keys(), ({ name, field }) => [name, field.type]);
      this.#records.text(stringifyExact([row.layout.def, fields] satisfies Shape));
    }
    writeColumns(this.#records, row, columns, this.#dt);
  }

  update(changes: RowChanges, clearance: number): void {
    const { row, bytes } = changes;
    if (!bytes[clearance]) {
      writeColumns(scratch, row, columnsOf(row.layout, clearance), this.#dt, changes);
      bytes[clearance] = scratch.take();
    }
    this.#begin(RECORDS.update, row.id);
    this.#records.bytes(bytes[clearance]);
  }

  remove(id: number): void {
    this.#begin(RECORDS.remove, id);
  }

  finish({ tick, ack, whole, events, rest }: FrameHead): Uint8Array<ArrayBuffer> {
    const [hasTick, hasAck] = [tick !== this.#tick + 1, ack !== this.#ack];
    scratch.byte(
      (whole ? FLAGS.whole | FLAGS.dt : 0) |
        (events.length > 0 ? FLAGS.events : 0) |
        (hasTick ? FLAGS.tick : 0) |
        (hasAck ? FLAGS.ack : 0) |
        (rest ? FLAGS.rest : 0),
    );
    if (hasTick) scratch.integer(tick);
    if (hasAck) scratch.integer(ack === undefined ? 0 : ack + 1);
    if (whole) scratch.text(stringifyExact(this.#dt));
    if (rest) scratch.text(`{${rest.slice(1)}}`);
    if (events.length > 0) scratch.integer(events.length);
    for (const event of events) this.#writeEvent(event);
    scratch.bytes(this.#records.take());
    this.#id = 0;
    this.#tick = tick;
    this.#ack = ack;
    return scratch.take();
  }

  #writeEvent({ tick, entity, facts, ...rest }: Entry): void {
    const label = stringifyExact(rest);
    const known = this.#labels.get(label);
    if (known === undefined) {
      if (this.#labels.size === MAX_LABELS) this.#labels.clear();
      scratch.integer(2 * this.#labels.size + 1);
      scratch.text(label);
      this.#labels.set(label, this.#labels.size);
    } else scratch.integer(2 * known);
    scratch.integer(tick);
    scratch.text(stringifyExact(entity));
    scratch.text(facts);
  }

  #begin(type: number, id: number): void {
    this.#records.integer(zigzag(id - this.#id) * TYPE_COUNT + type);
    this.#id = id;
  }
}
