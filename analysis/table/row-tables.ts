import { correctionsTable } from "./corrections.ts";
import { eventsTable } from "./events.ts";
import { inputsTable } from "./inputs.ts";
import type { TableName } from "./names.ts";
import { perfTable } from "./perf.ts";
import type { ReplayOptions, TableReplay } from "./replay.ts";
import type { RowTable } from "./table.ts";

/** The rows of any table but the state, which is made in columns. */
export function openRowTable(
  table: Exclude<TableName, "state">,
  { stream, sandbox, other, range }: ReplayOptions,
  replay: TableReplay,
): RowTable | Promise<RowTable> {
  const { header } = stream;
  switch (table) {
    case "inputs":
      return inputsTable(header.session, sandbox.info.description, replay.recordedInputs());
    case "events":
      return eventsTable(header, other ? replay.replayedLog() : replay.recordedLog());
    case "perf":
      return perfTable(stream, range);
    case "corrections":
      return correctionsTable(stream, sandbox, range);
  }
}
