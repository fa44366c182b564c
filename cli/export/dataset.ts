import { readdir } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import type { SessionRow } from "../../analysis/table/sessions.ts";
import { warningsOf } from "../../analysis/table/warnings.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { removeAbandoned } from "../files/save-stream.ts";
import type { Platform } from "../platform/client.ts";
import { type DatasetSettings, type DatasetTask, type ExportedSession, job } from "../pool/jobs/dataset.ts";
import { Pool } from "../pool/pool.ts";
import { recordingsIn, sessionsOf } from "../sources/find-sessions.ts";
import { downloadSession, useDownload } from "../sources/source.ts";
import { ColumnClashes } from "./column-clashes.ts";
import { gameFolder, readCurrentTable } from "./dataset-files.ts";
import { mergeSessions } from "./sessions-table.ts";
import { readStoredTable } from "./stored-table.ts";

/* Brings a dataset up to date. Its files say what they hold, so any run can be resumed. */

export interface DatasetOptions extends DatasetSettings {
  onProgress(done: number, total: number): void;
}

export interface DatasetResult {
  /** The sessions whose tables are all there. */
  sessions: number;
  /** Files that this run wrote, and files that it found up to date. */
  fetched: number;
  skipped: number;
  bytes: number;
  failed: { session: string; message: string }[];
  warnings: string[];
}

/** One session to add. `update` passes its recording to `write`, unless its tables are up to date. */
export interface DatasetEntry {
  name: string;
  update(write: (task: DatasetTask) => Promise<ExportedSession>): Promise<ExportedSession>;
}

export const SESSIONS_FILE = "sessions.parquet";

/** Looks at every file of the game, since earlier runs may hold sessions that this one did not list. */
async function findClashes({ out, tables }: DatasetSettings, game: string): Promise<string[]> {
  const clashes = new ColumnClashes();
  for (const table of tables.filter((name) => name === "state" || name === "inputs")) {
    const folder = gameFolder(out, table, game);
    for (const file of await readdir(folder, { recursive: true }).catch(() => [])) {
      const stored = file.endsWith(".parquet") ? await readStoredTable(join(folder, file)) : undefined;
      if (stored) clashes.add(table, stored.report.session, stored.types);
    }
  }
  return clashes.warnings();
}

/** Writes what a dataset lacks of these sessions. */
export async function updateDataset(
  entries: DatasetEntry[],
  { onProgress, ...settings }: DatasetOptions,
): Promise<DatasetResult> {
  const result: DatasetResult = { sessions: 0, fetched: 0, skipped: 0, bytes: 0, failed: [], warnings: [] };
  const rows = new Map<string, SessionRow>();

  function count({ item, reports, written }: ExportedSession): void {
    const doubtful = reports.find(({ faithful }) => !faithful);
    const warnings = doubtful ? warningsOf(doubtful) : [];
    if (!item.watchable)
      warnings.push("it has no tables, since its build or its first keyframe has not arrived");
    else if (rows.has(item.id))
      warnings.push("several files hold this session, and its tables are of one of them");
    else result.sessions += 1;
    result.warnings.push(...warnings.map((warning) => `${item.id}: ${warning}`));
    result.fetched += written.length;
    result.skipped += reports.length - written.length;
    for (const bytes of written) result.bytes += bytes;
    rows.set(item.id, { ...item, faithful: item.watchable && !doubtful });
  }

  await removeAbandoned(settings.out);
  let done = 0;
  await Pool.use(job, settings, (pool) => {
    async function attempt({ name, update }: DatasetEntry): Promise<void> {
      try {
        count(await update((task) => pool.run(task)));
      } catch (error) {
        // What is wrong with one session need not stop the others. A full disk does.
        if (error instanceof Error && "syscall" in error) throw error;
        result.failed.push({ session: name, message: messageOf(error) });
      }
      onProgress(++done, entries.length);
    }
    return pMap(entries, attempt, { concurrency: pool.concurrency });
  });
  await mergeSessions(join(settings.out, SESSIONS_FILE), [...rows.values()]);
  for (const game of new Set(Array.from(rows.values(), (row) => row.game)))
    result.warnings.push(...(await findClashes(settings, game)));
  return result;
}

/** A platform's session. It is fetched only if its tables are not up to date. */
export function sessionEntry(platform: Platform, item: SessionItem, settings: DatasetSettings): DatasetEntry {
  return {
    name: item.id,
    async update(write) {
      const tables = item.watchable ? settings.tables : [];
      const current = await Promise.all(tables.map((table) => readCurrentTable(settings.out, table, item)));
      const reports = current.flatMap((stored) => stored?.report ?? []);
      if (reports.length === tables.length) return { item, reports, written: [] };
      return useDownload(
        (path) => downloadSession(platform, item.id, path),
        (file) => write({ file, item }),
      );
    },
  };
}

/** The session in a `.tickreel` file. */
export function fileEntry(path: string): DatasetEntry {
  return { name: path, update: (write) => write({ file: { path, name: path, live: false } }) };
}

/** Adds a game's sessions on a platform to a dataset. `since` is in milliseconds since 1970. */
export async function exportDataset(
  platform: Platform,
  { game, since, ...options }: DatasetOptions & { game: string; since?: number },
): Promise<DatasetResult> {
  const sessions = await sessionsOf(platform, game, since);
  if (sessions.length === 0 && since === undefined) {
    const message = `the game ${game} has no sessions; \`tickreel sessions\` lists them all`;
    throw new TickreelError("not-found", message);
  }
  return updateDataset(
    sessions.map((item) => sessionEntry(platform, item, options)),
    options,
  );
}

/** Adds the recordings under a folder to a dataset. */
export function exportFolder(folder: string, options: DatasetOptions): Promise<DatasetResult> {
  return updateDataset(recordingsIn(folder).map(fileEntry), options);
}
