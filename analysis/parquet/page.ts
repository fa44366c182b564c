import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { type Pages, sizeOf } from "./chunk.ts";

type PageHeader = Parameters<typeof writePageHeader>[1];
type Encoding = "PLAIN" | "RLE" | "RLE_DICTIONARY";

/** Turns the parts of a page's body into the parts that are stored. */
export type Compress = (body: Uint8Array[]) => Uint8Array[];

/** Consecutive rows that hold the same small integer: a dictionary's index, a boolean, or whether a cell is filled. */
export interface Run {
  rows: number;
  value: number;
}

/** Runs in Parquet's RLE encoding. */
export function encodeRuns(runs: Run[], bitWidth: number): Uint8Array {
  const writer = new ByteWriter(64);
  for (const { rows, value } of runs) {
    writer.appendVarInt(rows << 1);
    for (let bit = 0; bit < bitWidth; bit += 8) writer.appendUint8((value >> bit) & 0xff);
  }
  return writer.getBytes();
}

/** Runs of 0 and 1 behind their size in bytes, as definition levels and booleans are stored. */
export function encodeFlags(runs: Run[]): Uint8Array[] {
  const encoded = encodeRuns(runs, 1);
  return [new Uint8Array(Uint32Array.of(encoded.length).buffer), encoded];
}

function page(
  header: Omit<PageHeader, "uncompressed_page_size" | "compressed_page_size">,
  body: Uint8Array[],
  compress: Compress,
): Pages {
  const stored = compress(body);
  const writer = new ByteWriter(64);
  writePageHeader(writer, {
    ...header,
    uncompressed_page_size: sizeOf(body),
    compressed_page_size: sizeOf(stored),
  });
  return { parts: [writer.getBytes(), ...stored], uncompressedSize: writer.offset + sizeOf(body) };
}

/** `filled` says which rows have a value, and `values` holds those values alone. */
export function dataPage(filled: Run[], encoding: Encoding, values: Uint8Array[], compress: Compress): Pages {
  const data_page_header = {
    num_values: filled.reduce((sum, { rows }) => sum + rows, 0),
    encoding,
    definition_level_encoding: "RLE",
    repetition_level_encoding: "RLE",
  } as const;
  return page({ type: "DATA_PAGE", data_page_header }, [...encodeFlags(filled), ...values], compress);
}

export function dictionaryPage(count: number, values: Uint8Array, compress: Compress): Pages {
  const dictionary_page_header = { num_values: count, encoding: "PLAIN" } as const;
  return page({ type: "DICTIONARY_PAGE", dictionary_page_header }, [values], compress);
}
