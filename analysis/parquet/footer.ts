import { CompressionCodecs, Encodings, ParquetTypes } from "hyparquet/src/constants.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import { ENGINE_VERSION } from "../../room/version.ts";
import { bytesOf, type Chunk, type Heading, PHYSICAL_TYPES, sizeOf } from "./chunk.ts";

/* The numbered fields are those of parquet.thrift. In Thrift a number is an i32 here, and a bigint an i64. */

type Struct = Record<`field_${number}`, unknown>;

/** A chunk that has been written: its metadata, and its place in the file. */
export interface PlacedChunk extends Omit<Chunk, "parts">, Heading {
  offset: number;
  size: number;
}

const OPTIONAL = 1;
const UTF8 = 0;
/** Thrift's compact header for "the next field is a list", then for "of structs, and the count follows". */
const NEXT_IS_LIST_OF_STRUCTS = Uint8Array.of(0x19, 0xfc);

function serialize(struct: Struct): Uint8Array {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes().slice();
}

function schemaElement({ name, type }: Heading): Struct {
  return {
    field_1: ParquetTypes.indexOf(PHYSICAL_TYPES[type]),
    field_3: OPTIONAL,
    field_4: name,
    ...(type === "string" && { field_6: UTF8, field_10: { field_1: {} } }),
  };
}

function columnChunk(chunk: PlacedChunk, rows: number): Struct {
  const { offset, dictionarySize, nulls, nans, bounds } = chunk;
  const metadata = {
    field_1: ParquetTypes.indexOf(PHYSICAL_TYPES[chunk.type]),
    field_2: chunk.encodings.map((encoding) => Encodings.indexOf(encoding)),
    field_3: [chunk.name],
    field_4: CompressionCodecs.indexOf(chunk.codec),
    field_5: BigInt(rows),
    field_6: BigInt(chunk.uncompressedSize),
    field_7: BigInt(chunk.size),
    field_9: BigInt(offset + dictionarySize),
    field_11: dictionarySize > 0 ? BigInt(offset) : undefined,
    field_12: {
      field_3: BigInt(nulls),
      field_5: bounds?.[1],
      field_6: bounds?.[0],
      field_9: chunk.type === "number" ? BigInt(nans) : undefined,
    },
  };
  return { field_2: 0n, field_3: metadata };
}

/** A row group's entry in the footer. As bytes it takes a tenth of the memory that its objects do. */
export function describeGroup(rows: number, chunks: PlacedChunk[]): Uint8Array {
  return serialize({
    field_1: chunks.map((chunk) => columnChunk(chunk, rows)),
    field_2: BigInt(chunks.reduce((size, { uncompressedSize }) => size + uncompressedSize, 0)),
    field_3: BigInt(rows),
  });
}

/** A file's metadata and then its size, around row groups that `describeGroup` has already serialized. */
export function footer(
  headings: Heading[],
  rows: number,
  groups: Uint8Array[],
  metadata: Record<string, string>,
): Uint8Array[] {
  const before = serialize({
    field_1: 1,
    field_2: [{ field_4: "schema", field_5: headings.length }, ...headings.map(schemaElement)],
    field_3: BigInt(rows),
  });
  const count = new ByteWriter(8);
  count.appendVarInt(groups.length);
  const pairs = Object.entries(metadata).map(([key, value]) => ({ field_1: key, field_2: value }));
  // Thrift numbers a field by its distance from the one before, so after field 4 these are 5, 6 and 7.
  const after = serialize({
    // The library writes an empty list with a type that strict readers refuse.
    field_1: pairs.length > 0 ? pairs : undefined,
    field_2: `tickreel version ${ENGINE_VERSION}`,
    field_3: headings.map(() => ({ field_1: {} })),
  });
  // The last byte of `before` would close the struct.
  const parts = [before.subarray(0, -1), NEXT_IS_LIST_OF_STRUCTS, count.getBytes(), ...groups, after];
  return [...parts, bytesOf(Uint32Array.of(sizeOf(parts)))];
}
