import { batchType, Column, float64, int32, int64, tableFromColumns } from "@uwdata/flechette";
import { boundsOf } from "./bounds.ts";
import { bytesOf, type Chunk, joinPages, type NumericColumn, sizeOf } from "./chunk.ts";
import { type Compress, dataPage } from "./page.ts";
import type { Span } from "./run-chunk.ts";
import { encodeChunks, type Layout } from "./wasm.ts";

/** A ZSTD frame of one block that is stored as it is (RFC 8878). It holds up to 255 bytes. */
const storedFrame: Compress = (body) => {
  const size = sizeOf(body);
  const block = (size << 3) | 1;
  return [Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0x20, size, block & 0xff, block >> 8, 0), ...body];
};

function statisticsOf(spans: Span<NumericColumn>[]): Pick<Chunk, "nulls" | "nans" | "bounds"> {
  const nulls = spans.reduce((sum, { rows, values }) => (values ? sum : sum + rows), 0);
  const columns = spans.flatMap(({ values }) => (values ? [values] : []));
  const bounds = boundsOf(columns);
  let nans = 0;
  // Only a chunk with a NaN lacks bounds, so the others need no second pass.
  for (const values of bounds ? [] : columns) for (const value of values) if (Number.isNaN(value)) nans += 1;
  return { nulls, nans, bounds };
}

function toArrow(values: NumericColumn): Column<unknown> {
  const type = values instanceof Float64Array ? float64() : values instanceof Int32Array ? int32() : int64();
  const Batch = batchType(type, { useBigInt: true });
  return new Column([
    new Batch({ length: values.length, nullCount: 0, type, values, validity: new Uint8Array() }),
  ]);
}

/**
 * A ZSTD chunk of numbers that change too often for runs. parquet-wasm sees only the cells that exist, one span at a time,
 * so neither nulls nor the width of the table cost it time or memory.
 */
export function compressedChunk(
  module: WebAssembly.Module,
  spans: Span<NumericColumn>[],
  layout: Layout,
): Chunk {
  const pages = spans.flatMap(({ rows, values }) =>
    values
      ? encodeChunks(module, tableFromColumns({ values: toArrow(values) }), layout)
      : dataPage([{ rows, value: 0 }], "PLAIN", [], storedFrame),
  );
  return {
    ...joinPages(pages),
    ...statisticsOf(spans),
    codec: "ZSTD",
    encodings: layout === "delta" ? ["RLE", "PLAIN", "DELTA_BINARY_PACKED"] : ["RLE", "PLAIN"],
    dictionarySize: 0,
  };
}

/** An uncompressed chunk, made of the arrays that hold its numbers. Nothing is copied. */
export function plainChunk(spans: Span<NumericColumn>[]): Chunk {
  const pages = spans.map(({ rows, values }) =>
    dataPage([{ rows, value: values ? 1 : 0 }], "PLAIN", values ? [bytesOf(values)] : [], (body) => body),
  );
  return {
    ...joinPages(pages),
    ...statisticsOf(spans),
    codec: "UNCOMPRESSED",
    encodings: ["RLE", "PLAIN"],
    dictionarySize: 0,
  };
}
