import { setTimeout as sleep } from "node:timers/promises";
import { TABLE_FILES, type TableName } from "../analysis/table/names.ts";
import { type Platform, route } from "../cli/platform/client.ts";
import { TickreelError } from "../room/errors.ts";
import type { ExportStatus } from "../room/protocol/export.ts";

const RETRY_MS = 1000;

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
  // Each request waits for the queue a while, and sends the job again if its message was lost.
  for (let first: ExportStatus | undefined; ; await sleep(RETRY_MS)) {
    try {
      return await get();
    } catch (error) {
      if (!(error instanceof TickreelError && error.code === "unavailable")) throw error;
      const status = await platform.json<ExportStatus>("GET", route`/sessions/${session}/export`, {
        query: { table },
      });
      const { state, rev } = status;
      first ??= status;
      if (state === "none" || state === "failed") throw error;
      // By its revision, since a live session may outgrow each file before it is fetched.
      if (rev !== null && (rev !== first.rev || state === "ready")) return get(rev);
    }
  }
}
