import { concatBytes } from "@noble/hashes/utils.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { snappyCompress } from "hyparquet-writer/src/snappy.js";
import type { Column } from "../../room/abi/batch.ts";
import { boundsOf } from "./bounds.ts";
import { bytesOf, type Chunk, type ColumnType, joinPages, type NumericColumn, sizeOf } from "./chunk.ts";
import { type Compress, dataPage, dictionaryPage, encodeFlags, encodeRuns, type Run } from "./page.ts";
import { type Cell, findRuns } from "./runs.ts";

/** Neighbouring rows of one column. Without `values` they are all null. */
export interface Span<Values = Column> {
  rows: number;
  values?: Values;
}

const snappy: Compress = (body) => [snappyCompress(concatBytes(...body))];

function extend(runs: Run[], rows: number, value: number): void {
  const last = runs.at(-1);
  if (last?.value === value) last.rows += rows;
  else runs.push({ rows, value });
}

function encodeTexts(texts: Cell[]): Uint8Array {
  const encoder = new TextEncoder();
  const writer = new ByteWriter();
  for (const text of texts) {
    const bytes = encoder.encode(String(text));
    writer.appendUint32(bytes.length);
    writer.appendBytes(bytes);
  }
  return writer.getBytes();
}

function toNumbers(type: ColumnType, cells: Cell[]): NumericColumn {
  if (type === "bigint") return BigInt64Array.from(cells, (cell) => BigInt(cell));
  return type === "int" ? Int32Array.from(cells, Number) : Float64Array.from(cells, Number);
}

/**
 * A column as runs of equal cells, at a cost that follows its changes and not its rows.
 * Most of a game's state stands still from tick to tick, so most chunks are made here.
 * Gives nothing when the column has more than `maxRuns`.
 */
export function runChunk(type: ColumnType, spans: Span[], maxRuns: number): Chunk | undefined {
  const filled: Run[] = [];
  const runs: Run[] = [];
  const dictionary: Cell[] = [];
  const indexes = new Map<Cell, number>();
  let nulls = 0;
  let nans = 0;

  const indexOf = (cell: Cell): number => {
    // A Map takes -0 for 0.
    const key = Object.is(cell, -0) ? "-0" : cell;
    const index = indexes.get(key) ?? dictionary.push(cell) - 1;
    indexes.set(key, index);
    return index;
  };
  let found = 0;
  for (const { rows, values } of spans) {
    const cells = values ? findRuns(values, maxRuns - found) : [{ rows, cell: null }];
    if (!cells) return undefined;
    if (values) found += cells.length;
    for (const { rows, cell } of cells) {
      extend(filled, rows, cell === null ? 0 : 1);
      if (Number.isNaN(cell)) nans += rows;
      if (cell === null) nulls += rows;
      else extend(runs, rows, type === "boolean" ? Number(cell) : indexOf(cell));
    }
  }

  const common = { codec: "SNAPPY", dictionarySize: 0, nulls, nans } as const;
  if (runs.length === 0) {
    return { ...common, ...dataPage(filled, "PLAIN", [], snappy), encodings: ["RLE", "PLAIN"] };
  }
  // The format has no dictionaries of booleans.
  if (type === "boolean") {
    return { ...common, ...dataPage(filled, "RLE", encodeFlags(runs), snappy), encodings: ["RLE"] };
  }
  const numbers = type === "string" ? undefined : toNumbers(type, dictionary);
  const first = dictionaryPage(
    dictionary.length,
    numbers ? bytesOf(numbers) : encodeTexts(dictionary),
    snappy,
  );
  const bitWidth = 32 - Math.clz32(dictionary.length);
  const data = dataPage(
    filled,
    "RLE_DICTIONARY",
    [Uint8Array.of(bitWidth), encodeRuns(runs, bitWidth)],
    snappy,
  );
  return {
    ...common,
    ...joinPages([first, data]),
    encodings: ["RLE", "PLAIN", "RLE_DICTIONARY"],
    dictionarySize: sizeOf(first.parts),
    bounds: numbers && boundsOf([numbers]),
  };
}
