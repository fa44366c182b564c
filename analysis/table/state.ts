import type { Batch, Collection, Column, KindBatch } from "../../room/abi/batch.ts";
import type { Description } from "../../room/abi/description.ts";
import { columnsOf, kindsOf } from "../../room/engine/schema.ts";
import { MB } from "../../room/limits.ts";
import { type Block, BlockEncoder } from "../parquet/blocks.ts";
import type { Heading, RowGroup } from "../parquet/chunk.ts";
import { fieldsMetadata, headingOf, LEAD_HEADINGS, type Table } from "./table.ts";

/** The size of one row group, which is most of an export's memory. Even as two-byte text it fits in one 32 MB RPC message. */
export const WINDOW: Collection = { maxRows: 90_000, maxBytes: 14 * MB };

const ENTITY_HEADINGS: Heading[] = [
  ...LEAD_HEADINGS,
  { name: "def", type: "string" },
  { name: "id", type: "int" },
  { name: "owner", type: "string" },
];

function toBlock(session: string, { def, rows, tick, id, owner, columns }: KindBatch): Block {
  const codes = new Int32Array(rows);
  const lead = { session: { texts: [session], codes }, tick, def: { texts: [def], codes }, id, owner };
  return { rows, columns: new Map<string, Column>([...Object.entries(lead), ...Object.entries(columns)]) };
}

/** One row for each tick and living entity. */
export function stateTable(
  parquet: WebAssembly.Module,
  session: string,
  description: Description,
  batches: AsyncIterable<Batch>,
): Table {
  const kinds = Object.values(kindsOf(description));
  const headings = [...ENTITY_HEADINGS, ...columnsOf(...kinds).map(headingOf)];
  async function* groups(): AsyncGenerator<RowGroup> {
    const encoder = new BlockEncoder(parquet, headings);
    for await (const batch of batches) yield encoder.group(batch.kinds.map((kind) => toBlock(session, kind)));
  }
  return { headings, groups: groups(), metadata: () => fieldsMetadata(kinds) };
}
