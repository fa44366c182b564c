import { bytesOf, type Chunk, type NumericColumn } from "./chunk.ts";

/** The least and greatest double, or NaN for both if there is one. Each type has its own loop, to keep it fast. */
function doubleBounds(values: Float64Array): [number, number] {
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let row = 0; row < values.length; row++) {
    const value = values[row] ?? 0;
    if (value >= min && value <= max) continue;
    if (Number.isNaN(value)) return [value, value];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max];
}

function intBounds(values: Int32Array): [number, number] {
  let min = values[0] ?? 0;
  let max = min;
  for (let row = 1; row < values.length; row++) {
    const value = values[row] ?? 0;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max];
}

function bigintBounds(values: BigInt64Array): [bigint, bigint] {
  let min = values[0] ?? 0n;
  let max = min;
  for (const value of values) {
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max];
}

/**
 * The min and max of a chunk made of these arrays, which are of one type and not empty.
 * A chunk with a NaN has none: they would leave NaN out, and a reader that ignores `nan_count` would skip its row.
 */
export function boundsOf(columns: NumericColumn[]): Chunk["bounds"] {
  const ints = columns.filter((column) => column instanceof Int32Array);
  const bigints = columns.filter((column) => column instanceof BigInt64Array);
  const doubles = columns.filter((column) => column instanceof Float64Array);
  if (ints.length > 0) {
    const [min, max] = intBounds(Int32Array.from(ints.flatMap(intBounds)));
    return [bytesOf(Int32Array.of(min)), bytesOf(Int32Array.of(max))];
  }
  if (bigints.length > 0) {
    const [min, max] = bigintBounds(BigInt64Array.from(bigints.flatMap(bigintBounds)));
    return [bytesOf(BigInt64Array.of(min)), bytesOf(BigInt64Array.of(max))];
  }
  const [min, max] = doubleBounds(Float64Array.from(doubles.flatMap(doubleBounds)));
  if (!(min <= max)) return undefined;
  // The format asks for -0 as the least zero and +0 as the greatest.
  return [bytesOf(Float64Array.of(min || -0)), bytesOf(Float64Array.of(max || 0))];
}
