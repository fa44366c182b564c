import {
  bool,
  columnFromArray,
  type DataType,
  float64,
  int32,
  int64,
  list,
  map,
  struct,
  type Table,
  tableFromColumns,
  utf8,
} from "@uwdata/flechette";
import type { SessionItem } from "../../room/protocol/session.ts";

/** A session as the table `sessions` lists it. */
export type SessionRow = SessionItem & { faithful: boolean };

export interface SessionCells {
  session: string;
  startedAt: number;
  [column: string]: unknown;
}

const COLUMNS: Record<"session" | keyof SessionRow, DataType> = {
  // The same as `id`, under the name that joins to the other tables.
  session: utf8(),
  id: utf8(),
  game: utf8(),
  room: utf8(),
  startedAt: int64(),
  startTick: int32(),
  endTick: int32(),
  tickRate: float64(),
  durationMs: float64(),
  players: list(utf8()),
  names: map(utf8(), utf8()),
  inputs: int64(),
  segments: int32(),
  trackSegments: int32(),
  bytes: int64(),
  live: bool(),
  complete: bool(),
  watchable: bool(),
  kept: bool(),
  flagged: bool(),
  flags: list(struct({ tick: int32(), kind: utf8(), message: utf8() })),
  gaps: list(struct({ fromTick: int32(), toTick: int32() })),
  tracks: list(struct({ kind: utf8(), producer: utf8(), cut: struct({ tick: int32(), reason: utf8() }) })),
  build: utf8(),
  git: struct({ commit: utf8(), dirty: bool() }),
  continues: utf8(),
  // JSON text, since each game has a shape of its own.
  result: utf8(),
  faithful: bool(),
};

/** The cells of a session's row, by column. */
export function sessionCells(row: SessionRow): SessionCells {
  return {
    ...row,
    session: row.id,
    names: Object.entries(row.names),
    result: (row.result ?? null) === null ? null : JSON.stringify(row.result),
  };
}

/** The table `sessions`. */
export function sessionsTable(rows: SessionCells[]): Table {
  const columns = Object.entries(COLUMNS).map(([name, type]) => {
    const cells = rows.map((row) => row[name]);
    return [name, columnFromArray(cells, type)];
  });
  return tableFromColumns(Object.fromEntries(columns));
}
