import parquet from "parquet-wasm/esm/parquet_wasm_bg.wasm";
import { exportTable } from "../../analysis/table/export.ts";
import { MAX_TICK } from "../../room/abi/entry.ts";
import { openSession } from "../sandbox/open-session.ts";
import type { TableAddress } from "../store/schema.ts";
import type { Session } from "../store/sessions.ts";
import { findKnownReport, findTableFile, storeTableFile, tableRevision } from "../store/table-files.ts";
import type { Result, Work } from "./work.ts";

/** Builds one table of a session as it now stands, unless that is built already. */
export async function exportJob(
  { env, onProgress }: Work,
  session: Session,
  address: TableAddress,
): Promise<Result> {
  if (await findTableFile(env, session, address, tableRevision(session, address))) return undefined;
  const { stream, sandbox } = await openSession(env, session);
  const { name, fromTick, toTick } = address;
  const table = exportTable({
    table: name,
    stream,
    sandbox,
    parquet,
    range: { ...(fromTick > 0 && { fromTick }), ...(toTick < MAX_TICK && { toTick }) },
    known: await findKnownReport(env, stream.session, address),
    onProgress,
  });
  await storeTableFile(env, stream.session, address, table);
  return undefined;
}
