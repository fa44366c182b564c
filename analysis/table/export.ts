import { TickreelError } from "../../room/errors.ts";
import { giveWay } from "../../room/give-way.ts";
import { REPORT_KEY, type Report, SEGMENTS_KEY } from "../../room/protocol/table-report.ts";
import { parquetFile } from "../parquet/file.ts";
import { rowGroups } from "../parquet/rows.ts";
import type { TableName } from "./names.ts";
import { type ReplayOptions, TableReplay } from "./replay.ts";
import { openRowTable } from "./row-tables.ts";
import { stateTable } from "./state.ts";
import type { Table } from "./table.ts";
import { codeWarnings, fidelityWarnings } from "./warnings.ts";

export interface ExportOptions extends ReplayOptions {
  table: TableName;
  /** `parquet-wasm/esm/parquet_wasm_bg.wasm`, which each runtime loads in its own way. */
  parquet: WebAssembly.Module;
  /** The report of another table of the same ticks and code. It saves a replay that only the report needs. */
  known?: Report;
}

export interface Export {
  /** The file, made as it is read. Read it once; leaving early frees the simulation. */
  bytes: AsyncIterable<Uint8Array>;
  /** Ready once `bytes` has ended. */
  report(): Report;
  /** What is known so far to make the table differ from what was played: some before `bytes`, all after. */
  warnings(): string[];
}

/** How many pieces of the file are made before other work gets the thread. Each takes a few milliseconds at most. */
const PIECES_IN_A_TURN = 4;

async function openTable(options: ExportOptions, replay: TableReplay): Promise<Table> {
  const { table, parquet, stream, sandbox, other } = options;
  if (table === "state")
    return stateTable(parquet, stream.header.session, (other ?? sandbox).info.description, replay.batches());
  const { rows, ...rest } = await openRowTable(table, options, replay);
  return { ...rest, groups: rowGroups(parquet, rest.headings, rows) };
}

/** One table of a session as a Parquet file. It takes turns with whatever else runs on this thread. */
export function exportTable(options: ExportOptions): Export {
  const { table, stream, other, known } = options;
  const replay = new TableReplay(options);
  const madeByReplay = table === "state" || (table === "events" && other !== undefined);
  let report: Report | undefined;
  let ownWarnings: string[] = [];

  async function metadata(made: Table, rows: number): Promise<Record<string, string>> {
    const columns = made.headings.length;
    ownWarnings = made.warnings?.() ?? [];
    if (!madeByReplay && !known) await replay.check();
    report = known ? { ...known, rows, columns } : await replay.report(rows, columns);
    return {
      [REPORT_KEY]: JSON.stringify(report),
      [SEGMENTS_KEY]: String(stream.index.length),
      ...made.metadata?.(),
    };
  }

  async function* bytes(): AsyncGenerator<Uint8Array> {
    const made = await openTable(options, replay);
    let pieces = 0;
    for await (const piece of parquetFile(made.headings, made.groups, (rows) => metadata(made, rows))) {
      yield piece;
      if (++pieces % PIECES_IN_A_TURN === 0) await giveWay();
    }
  }

  return {
    bytes: bytes(),
    report() {
      if (!report)
        throw new TickreelError("internal", "an export has no report until its bytes have been read");
      return report;
    },
    warnings: () => [
      ...codeWarnings(replay.provenance),
      ...fidelityWarnings(replay.fidelity, replay.problems),
      ...ownWarnings,
    ],
  };
}
