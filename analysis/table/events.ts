import type { Entry } from "../../room/abi/entry.ts";
import type { SessionHeader } from "../../room/recording/stream.ts";
import type { Heading } from "../parquet/chunk.ts";
import { type Row, rowGroups } from "../parquet/rows.ts";
import { LEAD_HEADINGS, type Table } from "./table.ts";

const HEADINGS: Heading[] = [
  ...LEAD_HEADINGS,
  { name: "t", type: "number" },
  { name: "kind", type: "string" },
  { name: "severity", type: "string" },
  { name: "source", type: "string" },
  { name: "entity", type: "int" },
  { name: "facts", type: "string" },
];

/** One row for each entry of the log, in order. */
export function eventsTable(
  parquet: WebAssembly.Module,
  { session, tickRate }: SessionHeader,
  log: AsyncIterable<Entry[]>,
): Table {
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const part of log) {
      yield part.map(({ tick, kind, severity, source, entity, facts }) => {
        return [session, tick, tick / tickRate, kind, severity, source, entity, facts];
      });
    }
  }
  return { headings: HEADINGS, groups: rowGroups(parquet, HEADINGS, rows()) };
}
