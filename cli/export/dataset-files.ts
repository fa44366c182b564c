import { basename, join } from "node:path";
import { type TableName, TRACK_TABLES } from "../../analysis/table/names.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { readStoredTable, type StoredTable } from "./stored-table.ts";

/* Where a dataset keeps each table of a session, and whether the file there is up to date. */

/** The folder of one table of one game. */
export function gameFolder(out: string, table: TableName, game: string): string {
  return join(out, table, `game_slug=${basename(game)}`);
}

/** The file of one table of one session. A server's names are not trusted as paths. */
export function tablePath(out: string, table: TableName, { id, game, startedAt }: SessionItem): string {
  const [day] = new Date(startedAt).toISOString().split("T");
  return join(gameFolder(out, table, game), `played_on=${day}`, `${basename(id)}.parquet`);
}

/** A session's table, if its file holds all that the session does, as its own build plays it. */
export async function readCurrentTable(
  out: string,
  table: TableName,
  session: SessionItem,
): Promise<StoredTable | undefined> {
  const stored = await readStoredTable(tablePath(out, table, session));
  if (stored?.report.replayBuild !== session.build || stored.segments < session.segments) return undefined;
  return TRACK_TABLES.includes(table) && stored.trackSegments < session.trackSegments ? undefined : stored;
}
