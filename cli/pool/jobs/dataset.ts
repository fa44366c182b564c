import { statSync } from "node:fs";
import { describeRecording } from "../../../analysis/query/session-item.ts";
import { exportTable } from "../../../analysis/table/export.ts";
import type { TableName } from "../../../analysis/table/names.ts";
import type { SessionItem } from "../../../room/protocol/session.ts";
import type { Report } from "../../../room/protocol/table-report.ts";
import type { Build } from "../../../room/sandbox/build.ts";
import { readCurrentTable, tablePath } from "../../export/dataset-files.ts";
import { parquetModule } from "../../export/parquet-module.ts";
import { saveStream } from "../../files/save-stream.ts";
import { loadOwnBuild } from "../../sources/own-game.ts";
import { SandboxCache } from "../../sources/sandbox-cache.ts";
import { type LocalFile, openFile, type Source, useOpened } from "../../sources/source.ts";
import type { Job } from "../job.ts";

export interface DatasetSettings {
  out: string;
  tables: TableName[];
  /** The user's own code, to play the inputs on. */
  build?: Build;
  reanchor?: boolean;
}

/** A recording, with what its platform says of it, if it has one. */
export interface DatasetTask {
  file: LocalFile;
  item?: SessionItem;
}

/** A session whose tables are all in the dataset. */
export interface ExportedSession {
  item: SessionItem;
  reports: Report[];
  /** The size of each file that had to be written. */
  written: number[];
}

/** Writes the tables of a session that a dataset lacks. */
export const job: Job<DatasetSettings, DatasetTask, ExportedSession> = {
  name: "dataset",
  async start({ out, tables, build, reanchor }) {
    const sandboxes = new SandboxCache();
    const other = build && loadOwnBuild(build).sandbox;

    async function save(source: Source, item: SessionItem): Promise<ExportedSession> {
      const { stream, sandbox } = source;
      const parquet = await parquetModule();
      const exported: ExportedSession = { item, reports: [], written: [] };
      let known: Report | undefined;
      for (const table of tables) {
        const current = other ? undefined : await readCurrentTable(out, table, item);
        if (current) {
          exported.reports.push(current.report);
          continue;
        }
        const file = exportTable({ stream, sandbox, other, reanchor, table, parquet, known });
        exported.written.push(await saveStream(tablePath(out, table, item), file.bytes, out));
        known = file.report();
        exported.reports.push(known);
      }
      return exported;
    }

    return {
      run: ({ file, item }) =>
        useOpened(openFile(file, sandboxes), async (source) =>
          save(source, item ?? (await describeRecording(source, statSync(file.path).size)).item),
        ),
      close: () => sandboxes.close(),
    };
  },
};
