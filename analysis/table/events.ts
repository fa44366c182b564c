import type { Entry } from "../../room/abi/entry.ts";
import type { SessionHeader } from "../../room/recording/stream.ts";
import type { Heading } from "../parquet/chunk.ts";
import type { Row } from "../parquet/rows.ts";
import { LEAD_HEADINGS, type RowTable } from "./table.ts";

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
export function eventsTable({ session, tickRate }: SessionHeader, log: AsyncIterable<Entry[]>): RowTable {
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const part of log) {
      yield part.map(({ tick, kind, severity, source, entity, facts }) => {
        return [session, tick, tick / tickRate, kind, severity, source, entity, facts];
      });
    }
  }
  return { headings: HEADINGS, rows: rows() };
}
