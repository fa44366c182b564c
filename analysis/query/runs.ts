import type { KindBatch } from "../../room/abi/batch.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import type { SessionReader } from "./reader.ts";
import { type Cell, cellReaders, type Identity, type Tag } from "./tags.ts";

/** Neighbouring ticks through which one entity's value stayed the same. */
export interface Run extends Identity, TickRange {
  cells: Cell[];
}

/** Which rows to read. With no tag, a run says only that its entity lived. */
export interface Selection extends Partial<Identity> {
  range: TickRange;
  tag?: Tag;
}

export function sameCells(a: Cell[], b: Cell[]): boolean {
  return a.every((cell, index) => Object.is(cell, b[index]));
}

function runsIn(batch: KindBatch, tag: Tag | undefined): Run[] {
  const readers = tag ? cellReaders(batch, tag) : [];
  const runs: Run[] = [];
  let run: Run | undefined;
  let row = 0;
  const unchanged = (read: (row: number) => Cell, index: number): boolean =>
    Object.is(read(row), run?.cells[index]);
  for (; row < batch.rows; row++) {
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

/** Replays a range, window by window. In a window, runs are ordered by entity, then tick; its edge cuts them. */
export async function* readRuns(
  reader: SessionReader,
  { range, tag, def, id }: Selection,
): AsyncGenerator<Run[]> {
  for await (const { kinds } of reader.batches(range, { def, id, fields: tag ? [tag.field] : [] })) {
    yield kinds.flatMap((batch) => runsIn(batch, tag));
  }
}
