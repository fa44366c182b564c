import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import pMap from "p-map";
import type { TableName } from "../../analysis/table/names.ts";
import { warningsOf } from "../../analysis/table/warnings.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import type { SessionItem, SessionPage } from "../../room/protocol/session.ts";
import { removeAbandoned, saveStream } from "../files/save-stream.ts";
import type { Platform } from "../platform/client.ts";
import { ColumnClashes } from "./column-clashes.ts";
import { fetchTable } from "./fetch-table.ts";
import { mergeSessions, type SessionRow } from "./sessions-table.ts";
import { readStoredTable, type StoredTable } from "./stored-table.ts";

export interface DatasetOptions {
  game: string;
  /** In milliseconds since 1970. */
  since?: number;
  tables: TableName[];
  out: string;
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

const SESSIONS_FILE = "sessions.parquet";

const PARALLEL_SESSIONS = 4;

async function listSessions(platform: Platform, { game, since }: DatasetOptions): Promise<SessionItem[]> {
  const sessions: SessionItem[] = [];
  let cursor: string | undefined;
  do {
    const page = await platform.json<SessionPage>("GET", "/sessions", { query: { game, since, cursor } });
    sessions.push(...page.sessions);
    cursor = page.cursor ?? undefined;
  } while (cursor);
  if (sessions.length === 0 && since === undefined) {
    throw new TickreelError(
      "not-found",
      `the game ${game} has no sessions; \`tickreel sessions\` lists them all`,
    );
  }
  return sessions;
}

function gameFolder({ out, game }: DatasetOptions, table: TableName): string {
  return join(out, table, `game_slug=${game}`);
}

function pathOf(options: DatasetOptions, table: TableName, { id, startedAt }: SessionItem): string {
  const [day] = new Date(startedAt).toISOString().split("T");
  // A server's word is not trusted with a path.
  return join(gameFolder(options, table), `played_on=${day}`, `${basename(id)}.parquet`);
}

function isCurrent(stored: StoredTable, table: TableName, session: SessionItem): boolean {
  // Tracks arrive apart from segments.
  return (
    stored.segments >= session.segments && (table !== "perf" || stored.trackSegments >= session.trackSegments)
  );
}

/** Looks at every file of the game, since earlier runs may hold sessions that this one did not list. */
async function findClashes(options: DatasetOptions): Promise<string[]> {
  const clashes = new ColumnClashes();
  for (const table of options.tables.filter((name) => name === "state" || name === "inputs")) {
    const folder = gameFolder(options, table);
    for (const file of await readdir(folder, { recursive: true }).catch(() => [])) {
      const stored = file.endsWith(".parquet") ? await readStoredTable(join(folder, file)) : undefined;
      if (stored) clashes.add(table, stored.report.session, stored.types);
    }
  }
  return clashes.warnings();
}

/** Brings a folder up to date with a game's sessions. The files say what they hold, so any run can be resumed. */
export async function exportDataset(platform: Platform, options: DatasetOptions): Promise<DatasetResult> {
  const { tables, out, onProgress } = options;
  const result: DatasetResult = { sessions: 0, fetched: 0, skipped: 0, bytes: 0, failed: [], warnings: [] };
  const rows: SessionRow[] = [];

  async function updateTable(table: TableName, session: SessionItem): Promise<StoredTable> {
    const path = pathOf(options, table, session);
    const stored = await readStoredTable(path);
    if (stored && isCurrent(stored, table, session)) {
      result.skipped += 1;
      return stored;
    }
    const size = await fetchTable(platform, session.id, table, (bytes) => saveStream(path, bytes, out));
    result.bytes += size;
    result.fetched += 1;
    const fetched = await readStoredTable(path);
    if (!fetched)
      throw new TickreelError("internal", `the platform's ${table} table is not one of Tickreel's`);
    return fetched;
  }

  async function updateSession(session: SessionItem): Promise<void> {
    if (!session.watchable) {
      result.warnings.push(
        `${session.id}: it has no tables, since its build or its first keyframe has not arrived`,
      );
      rows.push({ ...session, faithful: false });
      return;
    }
    const stored: StoredTable[] = [];
    for (const table of tables) stored.push(await updateTable(table, session));
    const doubtful = stored.find(({ report }) => !report.faithful)?.report;
    const warnings = doubtful ? warningsOf(doubtful) : [];
    result.warnings.push(...warnings.map((warning) => `${session.id}: ${warning}`));
    result.sessions += 1;
    rows.push({ ...session, faithful: !doubtful });
  }

  const sessions = await listSessions(platform, options);
  await removeAbandoned(out);
  let done = 0;
  const attempt = async (session: SessionItem): Promise<void> => {
    try {
      await updateSession(session);
    } catch (error) {
      // What is wrong with one session need not stop the others. A full disk does.
      if (error instanceof Error && "syscall" in error) throw error;
      result.failed.push({ session: session.id, message: messageOf(error) });
    }
    onProgress(++done, sessions.length);
  };
  await pMap(sessions, attempt, { concurrency: PARALLEL_SESSIONS });
  await mergeSessions(join(out, SESSIONS_FILE), rows);
  result.warnings.push(...(await findClashes(options)));
  return result;
}
