import type { Input, InputCue } from "../../room/abi/cue.ts";
import type { Description } from "../../room/abi/description.ts";
import { type ColumnDescription, columnsOf } from "../../room/engine/schema.ts";
import { toPlainJson } from "../../room/exact-json.ts";
import type { Heading } from "../parquet/chunk.ts";
import type { Row } from "../parquet/rows.ts";
import { fieldsMetadata, headingOf, LEAD_HEADINGS, type RowTable } from "./table.ts";

function cellOf(input: Input, { field, axis, type }: ColumnDescription): unknown {
  if (!Object.hasOwn(input, field)) return null;
  const value = input[field];
  if (type === "json") return JSON.stringify(toPlainJson(value));
  // Only a vector's columns have an axis.
  return axis ? (value as Record<string, number> | null)?.[axis] : value;
}

/** One row for each accepted input, in the order they were applied. `description` is the recorded build's. */
export function inputsTable(
  session: string,
  description: Description,
  cues: AsyncIterable<InputCue[]>,
): RowTable {
  const types = Object.values(description.inputs);
  const columns = columnsOf(...types);
  const headings: Heading[] = [
    ...LEAD_HEADINGS,
    { name: "player", type: "string" },
    { name: "type", type: "string" },
    { name: "bot", type: "boolean" },
    ...columns.map(headingOf),
  ];
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const part of cues) {
      yield part.map(({ tick, player, input, bot = false }) => [
        ...[session, tick, player, input.type, bot],
        ...columns.map((column) => cellOf(input, column)),
      ]);
    }
  }
  return { headings, rows: rows(), metadata: () => fieldsMetadata(types) };
}
