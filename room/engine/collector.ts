import type { Batch, Collection, Column, KindBatch, TextColumn } from "../abi/batch.ts";
import type { Layout, Slot } from "./layout.ts";
import type { Row } from "./row.ts";
import { columnsOf } from "./schema.ts";
import type { State } from "./state.ts";

/*
 * Rows are appended tick by tick to a buffer for each kind, then dealt out into columns ordered by entity.
 * Every index below is within its array by construction, which is what the casts say.
 */

/** A row's numbers in the buffer follow its tick and its id. */
const LEAD_WIDTH = 2;

type Cell = string | bigint | null;

class RowBuffer {
  rows = 0;
  readonly #layout: Layout;
  readonly #slots: Slot[];
  /** The places in a row that are collected. */
  readonly #numberAts: Int32Array;
  readonly #otherAts: number[];
  readonly #width: number;
  #numbers = new Float64Array(0);
  /** For each row: its owner, then its other values. */
  #cells: Cell[] = [];
  #lastRows = 0;

  constructor(layout: Layout, fields: string[] | undefined) {
    this.#layout = layout;
    this.#slots = layout.slots.filter(({ name }) => fields?.includes(name) ?? true);
    const numeric = this.#slots.filter((slot) => slot.numeric);
    this.#numberAts = Int32Array.from(
      numeric.flatMap(({ at, axes }) => axes?.map((_, index) => at + index) ?? at),
    );
    this.#otherAts = this.#slots.filter((slot) => !slot.numeric).map(({ at }) => at);
    this.#width = LEAD_WIDTH + this.#numberAts.length;
  }

  /** Gives about how many bytes the rows will take as columns. */
  append(tick: number, rows: readonly Row[]): number {
    let end = this.rows * this.#width;
    const cellsOfLastTick = this.#lastRows * (1 + this.#otherAts.length);
    this.#lastRows = rows.length;
    this.rows += rows.length;
    if (this.rows * this.#width > this.#numbers.length) {
      const grown = new Float64Array(Math.ceil(this.rows * 1.5) * this.#width);
      grown.set(this.#numbers);
      this.#numbers = grown;
    }
    const buffer = this.#numbers;
    const ats = this.#numberAts;
    let bytes = rows.length * 8 * (this.#width + this.#otherAts.length);
    for (const { id, numbers, others, owner } of rows) {
      buffer[end++] = tick;
      buffer[end++] = id;
      for (let index = 0; index < ats.length; index++)
        buffer[end++] = numbers[ats[index] as number] as number;
      this.#cells.push(owner);
      for (const at of this.#otherAts) {
        const value = others[at] ?? null;
        const cell = typeof value === "object" ? (value?.answerText ?? null) : value;
        // A column holds each text once, so one that stands still, such as a level's map, adds nothing.
        const before = this.#cells.length - cellsOfLastTick;
        if (typeof cell === "string" && (before < 0 || cell !== this.#cells[before])) bytes += cell.length;
        this.#cells.push(cell);
      }
    }
    return bytes;
  }

  take(): KindBatch {
    const { rows } = this;
    const places = this.#places();
    const columns: Record<string, Column> = {};
    let nextNumber = LEAD_WIDTH;
    let nextCell = 1;
    for (const { name, type } of columnsOf(
      Object.fromEntries(this.#slots.map((slot) => [slot.name, slot.field])),
    )) {
      if (type === "number") columns[name] = this.#doubles(nextNumber++, places);
      else if (type === "int") columns[name] = this.#ints(nextNumber++, places);
      else if (type === "boolean") columns[name] = new Uint8Array(this.#ints(nextNumber++, places));
      else if (type === "bigint") columns[name] = this.#bigints(nextCell++, places);
      else columns[name] = this.#texts(nextCell++, places);
    }
    const lead = { tick: this.#ints(0, places), id: this.#ints(1, places), owner: this.#texts(0, places) };
    this.rows = 0;
    this.#cells = [];
    return { def: this.#layout.def, rows, ...lead, columns };
  }

  /** Where each row of the buffer goes: a counting sort by id, which keeps each entity's ticks in order. */
  #places(): Int32Array {
    const places = new Int32Array(this.rows);
    const lifeOfId = new Map<number, number>();
    const lengths: number[] = [];
    for (let row = 0; row < places.length; row++) {
      const id = (this.#numbers[row * this.#width + 1] as number) | 0;
      let life = lifeOfId.get(id);
      if (life === undefined) {
        life = lengths.push(0) - 1;
        lifeOfId.set(id, life);
      }
      lengths[life] = (lengths[life] as number) + 1;
      places[row] = life;
    }
    const next = new Int32Array(lengths.length);
    let start = 0;
    for (const [, life] of [...lifeOfId].sort(([a], [b]) => a - b)) {
      next[life] = start;
      start += lengths[life] as number;
    }
    for (let row = 0; row < places.length; row++) {
      const life = places[row] as number;
      const place = next[life] as number;
      places[row] = place;
      next[life] = place + 1;
    }
    return places;
  }

  // `#doubles` and `#ints` stay apart so that each loop sees one type of array, and compiles to a plain copy.
  #doubles(offset: number, places: Int32Array): Float64Array {
    const column = new Float64Array(places.length);
    const [buffer, width] = [this.#numbers, this.#width];
    for (let row = 0; row < places.length; row++)
      column[places[row] as number] = buffer[row * width + offset] as number;
    return column;
  }

  #ints(offset: number, places: Int32Array): Int32Array {
    const column = new Int32Array(places.length);
    const [buffer, width] = [this.#numbers, this.#width];
    for (let row = 0; row < places.length; row++)
      column[places[row] as number] = buffer[row * width + offset] as number;
    return column;
  }

  #bigints(offset: number, places: Int32Array): BigInt64Array {
    const column = new BigInt64Array(places.length);
    const width = 1 + this.#otherAts.length;
    for (let row = 0; row < places.length; row++) {
      column[places[row] as number] = this.#cells[row * width + offset] as bigint;
    }
    return column;
  }

  #texts(offset: number, places: Int32Array): TextColumn {
    const codes = new Int32Array(places.length);
    const codeOfText = new Map<string | null, number>();
    const width = 1 + this.#otherAts.length;
    let previous: string | null | undefined;
    let code = 0;
    for (let row = 0; row < places.length; row++) {
      const text = this.#cells[row * width + offset] as string | null;
      if (text !== previous) {
        code = codeOfText.get(text) ?? codeOfText.size;
        if (code === codeOfText.size) codeOfText.set(text, code);
        previous = text;
      }
      codes[places[row] as number] = code;
    }
    return { texts: [...codeOfText.keys()], codes };
  }
}

/** Gathers the state table's rows as a simulation runs. */
export class Collector {
  readonly #state: State;
  readonly #collection: Collection;
  readonly #sources: { buffer: RowBuffer; rows(): readonly Row[] }[];
  #collectedTick = -1;
  #rows = 0;
  #bytes = 0;

  constructor(state: State, collection: Collection) {
    const { def, id, fields } = collection;
    const { row } = state.globals;
    const globals = row.layout.slots.length > 0 ? [{ kind: { layout: row.layout }, rows: [row] }] : [];
    this.#state = state;
    this.#collection = collection;
    this.#sources = [...globals, ...state.populations.values()]
      .filter(({ kind }) => def === undefined || kind.layout.def === def)
      .map((population) => ({
        buffer: new RowBuffer(population.kind.layout, fields),
        rows: () =>
          id === undefined ? population.rows : population.rows.filter((member) => member.id === id),
      }));
  }

  get full(): boolean {
    return this.#rows >= this.#collection.maxRows || this.#bytes >= this.#collection.maxBytes;
  }

  /** Collects the tick where the world stands, unless that has been done. */
  collect(): void {
    const { tick } = this.#state;
    if (tick === this.#collectedTick) return;
    this.#collectedTick = tick;
    for (const source of this.#sources) {
      const rows = source.rows();
      this.#rows += rows.length;
      this.#bytes += source.buffer.append(tick, rows);
    }
  }

  take(): Batch {
    const kinds = this.#sources.filter(({ buffer }) => buffer.rows > 0).map(({ buffer }) => buffer.take());
    const batch = { rows: this.#rows, kinds };
    this.#rows = this.#bytes = 0;
    return batch;
  }
}
