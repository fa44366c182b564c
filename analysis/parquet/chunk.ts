import type { CompressionCodec, Encoding, ParquetType } from "hyparquet";

export const PHYSICAL_TYPES = {
  number: "DOUBLE",
  int: "INT32",
  bigint: "INT64",
  boolean: "BOOLEAN",
  string: "BYTE_ARRAY",
} as const satisfies Record<string, ParquetType>;

export type ColumnType = keyof typeof PHYSICAL_TYPES;

/** The name and type of one column of a file. Every column may hold nulls. */
export interface Heading {
  name: string;
  type: ColumnType;
}

export type NumericColumn = Float64Array | Int32Array | BigInt64Array;

/** Whole Parquet pages, headers included. They hold no offsets, so they can be joined and moved. */
export interface Pages {
  parts: Uint8Array[];
  uncompressedSize: number;
}

/** One column of one row group. */
export interface Chunk extends Pages {
  codec: CompressionCodec;
  encodings: Encoding[];
  /** The bytes of the dictionary page that it starts with, or 0. */
  dictionarySize: number;
  nulls: number;
  /** Cells that are NaN. */
  nans: number;
  /** The least and the greatest value, in the column's own binary form. */
  bounds?: [min: Uint8Array, max: Uint8Array];
}

export interface RowGroup {
  rows: number;
  /** In the order of the file's headings. Each may be made only when it is asked for. */
  chunks: Iterable<Chunk>;
}

export function sizeOf(parts: Uint8Array[]): number {
  return parts.reduce((size, part) => size + part.length, 0);
}

export function joinPages(pages: Pages[]): Pages {
  return {
    parts: pages.flatMap(({ parts }) => parts),
    uncompressedSize: pages.reduce((size, { uncompressedSize }) => size + uncompressedSize, 0),
  };
}

/** The memory of a typed array, which is also its PLAIN encoding. */
export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}
