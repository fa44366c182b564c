import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tableFromIPC } from "@uwdata/flechette";
import { initSync, readParquet } from "parquet-wasm/esm";
import { z } from "zod";
import { writeArrow } from "../../analysis/parquet/wasm.ts";
import {
  type SessionCells,
  type SessionRow,
  sessionCells,
  sessionsTable,
} from "../../analysis/table/sessions.ts";
import { TickreelError } from "../../room/errors.ts";
import { saveStream } from "../files/save-stream.ts";
import { parquetModule } from "./parquet-module.ts";

const rowsSchema = z.array(
  z.looseObject({ session: z.string(), startedAt: z.number(), faithful: z.boolean() }),
);

async function readRows(path: string): Promise<SessionCells[]> {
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
  const fresh = sessions.map(sessionCells);
  const merged = new Map<string, SessionCells>(
    [...(await readRows(path)), ...fresh].map((row) => [row.session, row]),
  );
  const rows = [...merged.values()].sort((a, b) => a.startedAt - b.startedAt);
  await saveStream(path, [writeArrow(await parquetModule(), sessionsTable(rows), "dictionary")]);
}
