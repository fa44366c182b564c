import type { Column } from "../../room/abi/batch.ts";

export type Cell = number | bigint | string;

/** Equal cells in neighbouring rows. */
export interface CellRun {
  rows: number;
  cell: Cell | null;
}

/*
 * Each of these gives the row after the run that begins at `start`. A loop for each width keeps each one fast,
 * and so does reading `length` once, which is a call until V8 has optimised the loop.
 */

function endOfBytes(bytes: Uint8Array, start: number): number {
  const end = bytes.indexOf(bytes[start] ? 0 : 1, start);
  return end < 0 ? bytes.length : end;
}

function endOfWords(words: Int32Array, start: number): number {
  const { length } = words;
  const word = words[start];
  let end = start + 1;
  while (end < length && words[end] === word) end++;
  return end;
}

/** Compares bits, which tells -0 from 0 and finds runs of NaN. */
function endOfPairs(words: Int32Array, start: number): number {
  const { length } = words;
  const low = words[2 * start];
  const high = words[2 * start + 1];
  let end = 2 * start + 2;
  while (end < length && words[end] === low && words[end + 1] === high) end += 2;
  return end / 2;
}

function runEnder(values: Exclude<Column, { codes: unknown }>): (start: number) => number {
  if (values instanceof Uint8Array) return (start) => endOfBytes(values, start);
  if (values instanceof Int32Array) return (start) => endOfWords(values, start);
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  return (start) => endOfPairs(words, start);
}

/** The runs of a column, or nothing as soon as there are more than `maxRuns`. */
export function findRuns(column: Column, maxRuns: number): CellRun[] | undefined {
  const values = "codes" in column ? column.codes : column;
  const endOf = runEnder(values);
  const ends: number[] = [];
  for (let row = 0; row < values.length; ends.push(row)) {
    if (ends.length >= maxRuns) return undefined;
    row = endOf(row);
  }
  return ends.map((end, index) => {
    const value = values[end - 1];
    const cell = "codes" in column ? column.texts[Number(value)] : value;
    return { rows: end - (ends[index - 1] ?? 0), cell: cell ?? null };
  });
}
