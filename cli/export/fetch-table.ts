import { setTimeout as sleep } from "node:timers/promises";
import type { ExportStatus } from "../../room/api/export.ts";
import { TickreelError } from "../../room/errors.ts";
import { TABLE_FILES, type TableName } from "../../room/table/names.ts";
import { type Platform, route } from "../platform/client.ts";

const POLL_MS = 1000;

async function awaitBuild(platform: Platform, session: string, table: TableName): Promise<ExportStatus> {
  for (;;) {
    const status = await platform.json<ExportStatus>("GET", route`/sessions/${session}/export`, {
      query: { table },
    });
    if (status.state !== "queued" && status.state !== "building") return status;
    await sleep(POLL_MS);
  }
}

/** Hands a table's bytes to `read`, however long the platform takes to build it. */
export async function fetchTable<T>(
  platform: Platform,
  session: string,
  table: TableName,
  read: (bytes: AsyncIterable<Uint8Array> | Uint8Array[]) => Promise<T>,
): Promise<T> {
  const path = route`/sessions/${session}/${TABLE_FILES[table]}`;
  const get = (rev?: number): Promise<T> =>
    platform.request("GET", path, { query: { rev } }, ({ body }) => read(body ?? []));
  try {
    return await get();
  } catch (error) {
    if (!(error instanceof TickreelError && error.code === "unavailable")) throw error;
    const status = await awaitBuild(platform, session, table);
    if (status.error) throw new TickreelError("unavailable", status.error.message);
    if (status.rev === null) throw error;
    // By its revision, since a live session would otherwise outgrow each file before it was fetched.
    return get(status.rev);
  }
}
