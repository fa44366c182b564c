import { concatBytes } from "@noble/hashes/utils.js";
import { KB } from "../../room/limits.ts";
import { type Heading, type RowGroup, sizeOf } from "./chunk.ts";
import { describeGroup, footer, type PlacedChunk } from "./footer.ts";

const MAGIC = new TextEncoder().encode("PAR1");

/** Parts are joined until they are this large, since a wide table has thousands of tiny ones. */
const PIECE_BYTES = 64 * KB;

function* joinSmall(parts: Iterable<Uint8Array>): Generator<Uint8Array> {
  const waiting: Uint8Array[] = [];
  let size = 0;
  for (const part of parts) {
    const large = part.length >= PIECE_BYTES;
    if (!large) {
      waiting.push(part);
      size += part.length;
    }
    if (size >= (large ? 1 : PIECE_BYTES)) {
      yield concatBytes(...waiting.splice(0));
      size = 0;
    }
    if (large) yield part;
  }
  if (size > 0) yield concatBytes(...waiting);
}

/** A Parquet file, a piece at a time. `metadata` is asked for last, with the number of rows. */
export async function* parquetFile(
  headings: Heading[],
  groups: AsyncIterable<RowGroup> | Iterable<RowGroup>,
  metadata: (rows: number) => Record<string, string> | Promise<Record<string, string>>,
): AsyncGenerator<Uint8Array> {
  const described: Uint8Array[] = [];
  let offset = MAGIC.length;
  let rows = 0;

  function* partsOf(group: RowGroup): Generator<Uint8Array> {
    const placed: PlacedChunk[] = [];
    for (const { parts, ...chunk } of group.chunks) {
      const size = sizeOf(parts);
      // A group has one chunk for each heading.
      placed.push({ ...chunk, ...(headings[placed.length] as Heading), offset, size });
      offset += size;
      yield* parts;
    }
    described.push(describeGroup(group.rows, placed));
    rows += group.rows;
  }

  yield MAGIC.slice();
  for await (const group of groups) yield* joinSmall(partsOf(group));
  yield* joinSmall([...footer(headings, rows, described, await metadata(rows)), MAGIC]);
}
