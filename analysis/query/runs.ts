import type { KindBatch } from "../../room/abi/batch.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import { type Cell, cellReaders, type FieldRef } from "../../room/replay/field-ref.ts";
import type { SessionReader } from "./reader.ts";
import type { EntityRef } from "./tags.ts";

/** Neighbouring ticks through which one entity's value stayed the same. */
export interface Run extends EntityRef, TickRange {
  cells: Cell[];
}

/** Which rows to read. With no tag, a run says only that its entity lived. */
export interface Selection extends Partial<EntityRef> {
  range: TickRange;
  tag?: FieldRef;
  /** Keeps only the rows whose cell passes. A run then lasts for as long as that holds, whatever the value. */
  where?(cell: Cell): boolean;
}

export function sameCells(a: Cell[], b: Cell[]): boolean {
  return a.every((cell, index) => Object.is(cell, b[index]));
}

/** The test of a row, which is run again only when the cell differs from the one before. */
function rowTest(read: (row: number) => Cell, where: (cell: Cell) => boolean): (row: number) => boolean {
  let passed = false;
  return (row) => {
    if (row === 0 || !Object.is(read(row), read(row - 1))) passed = where(read(row));
    return passed;
  };
}

function runsIn(batch: KindBatch, tag: FieldRef | undefined, where: Selection["where"]): Run[] {
  const columns = tag ? cellReaders(batch, tag) : [];
  const passes = where && columns[0] && rowTest(columns[0], where);
  const readers = passes ? [] : columns;
  const runs: Run[] = [];
  let run: Run | undefined;
  let row = 0;
  const unchanged = (read: (row: number) => Cell, index: number): boolean =>
    Object.is(read(row), run?.cells[index]);
  for (; row < batch.rows; row++) {
    if (passes && !passes(row)) continue;
    const id = batch.id[row] ?? 0;
    const tick = batch.tick[row] ?? 0;
    if (run?.id === id && run.toTick === tick - 1 && readers.every(unchanged)) {
      run.toTick = tick;
    } else {
      run = { def: batch.def, id, fromTick: tick, toTick: tick, cells: readers.map((read) => read(row)) };
      runs.push(run);
    }
  }
  return runs;
}

function lastTickIn({ tick: ticks }: KindBatch): number {
  let last = 0;
  for (let row = 0; row < ticks.length; row++) last = Math.max(last, ticks[row] ?? 0);
  return last;
}

/** The runs of one window of a replay, ordered by entity, then tick. The window's edges cut them. */
export interface RunWindow {
  runs: Run[];
  /** The last tick that has rows. */
  toTick: number;
}

/** Replays a range, window by window. */
export async function* readRuns(
  reader: SessionReader,
  { range, tag, where, def, id }: Selection,
): AsyncGenerator<RunWindow> {
  for await (const { kinds } of reader.batches(range, { def, id, fields: tag ? [tag.field] : [] })) {
    const toTick = Math.max(...kinds.map(lastTickIn));
    yield { runs: kinds.flatMap((batch) => runsIn(batch, tag, where)), toTick };
  }
}
