import { bool, columnFromArray, float64, int32, int64, tableFromColumns, utf8 } from "@uwdata/flechette";
import { MB } from "../../room/limits.ts";
import type { Chunk, Heading, RowGroup } from "./chunk.ts";
import { encodeChunks } from "./wasm.ts";

/** Cells in the order of the headings. One that is left out is null. */
export type Row = unknown[];

/** The Arrow type of each type of column. */
export const ARROW_TYPES = { number: float64, int: int32, bigint: int64, boolean: bool, string: utf8 };

/** Roughly how many bytes of rows wait in memory before they become a row group. */
const GROUP_BYTES = 4 * MB;
const CELL_BYTES = 16;

function toGroup(module: WebAssembly.Module, headings: Heading[], rows: Row[]): RowGroup {
  function* chunks(): Generator<Chunk> {
    for (const [index, { type }] of headings.entries()) {
      const cells = rows.map((row) => row[index] ?? null);
      const nulls = cells.filter((cell) => cell === null).length;
      const nans = cells.filter(Number.isNaN).length;
      const table = tableFromColumns({ values: columnFromArray(cells, ARROW_TYPES[type]()) });
      for (const chunk of encodeChunks(module, table, type === "string" ? "dictionary" : "plain"))
        yield { ...chunk, nulls, nans };
    }
  }
  return { rows: rows.length, chunks: chunks() };
}

/** The row groups of a narrow table whose rows keep their order. They arrive a few at a time. */
export async function* rowGroups(
  module: WebAssembly.Module,
  headings: Heading[],
  source: AsyncIterable<Row[]>,
): AsyncGenerator<RowGroup> {
  let rows: Row[] = [];
  let bytes = 0;
  for await (const arrived of source) {
    for (const row of arrived) {
      rows.push(row);
      for (const cell of row) bytes += CELL_BYTES + (typeof cell === "string" ? cell.length : 0);
      if (bytes < GROUP_BYTES) continue;
      yield toGroup(module, headings, rows);
      rows = [];
      bytes = 0;
    }
  }
  if (rows.length > 0) yield toGroup(module, headings, rows);
}
