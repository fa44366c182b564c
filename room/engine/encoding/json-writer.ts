import { stringifyExact } from "../../exact-json.ts";
import { JsonCell } from "../json/cell.ts";
import type { Slot } from "../layout.ts";
import type { Row } from "../row.ts";
import { isShown } from "../visibility.ts";
import type { FrameHead, FrameWriter } from "./frame-writer.ts";
import type { RowChanges } from "./row-changes.ts";

function valueText(row: Row, slot: Slot): string {
  const { type } = slot.field;
  const value = slot.numeric ? row.numbers[slot.at] : row.others[slot.at];
  if (value instanceof JsonCell) return value.exactText;
  const isOrdinary = (type === "number" || type === "int") && value && Number.isFinite(value);
  return isOrdinary ? String(value) : stringifyExact(row.read(slot));
}

function fieldsText(row: Row, slots: readonly Slot[], clearance: number): string {
  let text = "";
  for (const slot of slots) {
    if (isShown(slot.field, clearance)) text += `,${JSON.stringify(slot.name)}:${valueText(row, slot)}`;
  }
  return text;
}

function ownerText(row: Row): string {
  return `,"owner":${stringifyExact(row.owner)}`;
}

/** Writes frames straight to exact JSON. A field that changed is sent whole. */
export class JsonWriter implements FrameWriter {
  #gone: number[] = [];
  #set: string[] = [];

  introduce(row: Row, clearance: number): void {
    const { def, slots } = row.layout;
    const fields = fieldsText(row, slots, clearance);
    this.#set.push(`{"id":${row.id},"def":${stringifyExact(def)}${ownerText(row)}${fields}}`);
  }

  update({ row, slots, ownerChanged, texts }: RowChanges, clearance: number): void {
    texts[clearance] ??=
      `{"id":${row.id}${ownerChanged ? ownerText(row) : ""}${fieldsText(row, slots, clearance)}}`;
    this.#set.push(texts[clearance]);
  }

  remove(id: number): void {
    this.#gone.push(id);
  }

  finish({ tick, ack, whole, events, rest }: FrameHead): string {
    let text = `{"type":"state","tick":${tick}`;
    if (ack !== undefined) text += `,"ack":${ack}`;
    if (whole) text += `,"whole":true`;
    if (this.#gone.length > 0) text += `,"gone":[${this.#gone.join()}]`;
    if (this.#set.length > 0) text += `,"set":[${this.#set.join()}]`;
    if (events.length > 0) text += `,"events":${stringifyExact(events)}`;
    this.#gone = [];
    this.#set = [];
    return `${text}${rest}}`;
  }
}
