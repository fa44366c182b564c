import { EDITS, FLAGS, RECORDS, type Shape, TYPE_COUNT } from "../../abi/binary-frame.ts";
import { stringifyExact } from "../../exact-json.ts";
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
}

const columnsByLayout = new WeakMap<Layout, Columns[]>();
/** Holds one row's columns, or one frame, at a time. */
const scratch = new ByteWriter();

function columnsOf(layout: Layout, clearance: number): Columns {
  const byClearance = columnsByLayout.get(layout) ?? [];
  if (byClearance[clearance]) return byClearance[clearance];
  const columns = { bySlot: new Map<Slot, number>(), count: 1 };
  for (const slot of layout.slots.filter(({ field }) => isShown(field, clearance))) {
    columns.bySlot.set(slot, columns.count);
    columns.count += slot.axes?.length ?? 1;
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

/** Writes the columns that changed or, without `changes`, all that a new entity lacks. */
function writeColumns(out: ByteWriter, row: Row, { bySlot, count }: Columns, changes?: RowChanges): void {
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
        out.number(value, before);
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
  #id = 0;
  #tick = -1;
  #ack: number | undefined;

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
    writeColumns(this.#records, row, columns);
  }

  update(changes: RowChanges, clearance: number): void {
    const { row, bytes } = changes;
    if (!bytes[clearance]) {
      writeColumns(scratch, row, columnsOf(row.layout, clearance), changes);
      bytes[clearance] = scratch.take();
    }
    this.#begin(RECORDS.update, row.id);
    this.#records.bytes(bytes[clearance]);
  }

  remove(id: number): void {
    this.#begin(RECORDS.remove, id);
  }

  finish({ tick, ack, whole, rest }: FrameHead): Uint8Array<ArrayBuffer> {
    const [hasTick, hasAck] = [tick !== this.#tick + 1, ack !== this.#ack];
    scratch.byte(
      (whole ? FLAGS.whole : 0) |
        (hasTick ? FLAGS.tick : 0) |
        (hasAck ? FLAGS.ack : 0) |
        (rest ? FLAGS.rest : 0),
    );
    if (hasTick) scratch.integer(tick);
    if (hasAck) scratch.integer(ack === undefined ? 0 : ack + 1);
    if (rest) scratch.text(`{${rest.slice(1)}}`);
    scratch.bytes(this.#records.take());
    this.#id = 0;
    this.#tick = tick;
    this.#ack = ack;
    return scratch.take();
  }

  #begin(type: number, id: number): void {
    const step = id - this.#id;
    this.#records.integer((step < 0 ? -2 * step - 1 : 2 * step) * TYPE_COUNT + type);
    this.#id = id;
  }
}
