import { type Table as ArrowTable, tableToIPC } from "@uwdata/flechette";
import { parquetMetadata } from "hyparquet/src/metadata.js";
import {
  Compression,
  EnabledStatistics,
  Encoding,
  initSync,
  Table,
  WriterPropertiesBuilder,
  writeParquet,
} from "parquet-wasm/esm";
import type { Chunk } from "./chunk.ts";

/** How values are laid out before ZSTD. Spark refuses BYTE_STREAM_SPLIT by default, so that is not offered. */
export type Layout = "plain" | "delta" | "dictionary";

/** An Arrow table as a whole Parquet file, with no statistics. */
export function writeArrow(module: WebAssembly.Module, table: ArrowTable, layout: Layout): Uint8Array {
  // Does nothing after the first call. Starting here keeps wasm out of the Worker's start-up time.
  initSync({ module });
  const properties = new WriterPropertiesBuilder()
    .setCompression(Compression.ZSTD)
    .setStatisticsEnabled(EnabledStatistics.None)
    .setDictionaryEnabled(layout === "dictionary")
    .setEncoding(layout === "delta" ? Encoding.DELTA_BINARY_PACKED : Encoding.PLAIN)
    .build();
  const stream = tableToIPC(table, { format: "stream" }) ?? new Uint8Array();
  return writeParquet(Table.fromIPCStream(stream), properties);
}

/** The columns of an Arrow table as chunks, cut out of the file that parquet-wasm makes of it. */
export function encodeChunks(
  module: WebAssembly.Module,
  table: ArrowTable,
  layout: Layout,
): Omit<Chunk, "nulls" | "nans">[] {
  const file = writeArrow(module, table, layout);
  const columns = parquetMetadata(file).row_groups[0]?.columns ?? [];
  return columns.flatMap(({ meta_data: column }) => {
    if (!column) return [];
    const start = Number(column.dictionary_page_offset ?? column.data_page_offset);
    return {
      parts: [file.subarray(start, start + Number(column.total_compressed_size))],
      uncompressedSize: Number(column.total_uncompressed_size),
      codec: column.codec,
      encodings: column.encodings,
      dictionarySize: Number(column.data_page_offset) - start,
    };
  });
}
