import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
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
  tableFromColumns,
  tableFromIPC,
  utf8,
} from "@uwdata/flechette";
import { initSync, readParquet } from "parquet-wasm/esm";
import { z } from "zod";
import { writeArrow } from "../../analysis/parquet/wasm.ts";
import { TickreelError } from "../../room/errors.ts";
import type { SessionItem } from "../../room/protocol/session.ts";
import { saveStream } from "../files/save-stream.ts";
import { parquetModule } from "./parquet-module.ts";

export type SessionRow = SessionItem & { faithful: boolean };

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

const rowsSchema = z.array(
  z.looseObject({ session: z.string(), startedAt: z.number(), faithful: z.boolean() }),
);

type StoredRow = z.infer<typeof rowsSchema>[number];

async function readRows(path: string): Promise<StoredRow[]> {
  if (!existsSync(path)) return [];
  const bytes = await readFile(path);
  initSync({ module: await parquetModule() });
  try {
    return rowsSchema.parse(tableFromIPC(readParquet(bytes).intoIPCStream()).toArray());
  } catch (cause) {
    const message = `${path} is not a dataset's list of sessions; remove it, or choose another folder`;
    throw new TickreelError("conflict", message, { cause });
  }
}

/**
 * Adds sessions to a dataset's list, or updates them. The other rows stay, as their files do:
 * they may be of another game, or of sessions that the platform has since swept.
 */
export async function mergeSessions(path: string, sessions: SessionRow[]): Promise<void> {
  const fresh = sessions.map((row) => ({
    ...row,
    session: row.id,
    names: Object.entries(row.names),
    result: (row.result ?? null) === null ? null : JSON.stringify(row.result),
  }));
  const merged = new Map<string, StoredRow>(
    [...(await readRows(path)), ...fresh].map((row) => [row.session, row]),
  );
  const rows = [...merged.values()].sort((a, b) => a.startedAt - b.startedAt);
  const columns = Object.entries(COLUMNS).map(([name, type]) => {
    const cells = rows.map((row) => row[name]);
    return [name, columnFromArray(cells, type)];
  });
  const table = tableFromColumns(Object.fromEntries(columns));
  await saveStream(path, [writeArrow(await parquetModule(), table, "dictionary")]);
}
