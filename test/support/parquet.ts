import { buffer } from "node:stream/consumers";
import { tableFromIPC } from "@uwdata/flechette";
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { compressors } from "hyparquet-compressors";
import { initSync, readParquet } from "parquet-wasm/esm";
import { exportTable } from "../../analysis/table/export.ts";
import { parquetModule } from "../../cli/export/parquet-module.ts";

export const parquet = await parquetModule();
initSync({ module: parquet });

export async function gather(bytes: AsyncIterable<Uint8Array>) {
  return new Uint8Array(await buffer(bytes));
}

/** A file's rows by arrow-rs, which refuses layouts that DuckDB lets pass. */
export function readWithArrow(file: Uint8Array) {
  return tableFromIPC(readParquet(file).intoIPCStream(), { useBigInt: true }).toArray();
}

/** A file's rows by hyparquet, as a web page would read them. */
export function readWithHyparquet(file: Uint8Array<ArrayBuffer>) {
  return parquetReadObjects({ file: file.buffer, compressors });
}

export function storedReport(file: Uint8Array) {
  const entry = parquetMetadata(file).key_value_metadata?.find(({ key }) => key === "tickreel");
  return JSON.parse(entry?.value ?? "null");
}

/** A whole table, the state unless `options` names another. */
export async function exported(options) {
  const result = exportTable({ table: "state", parquet, ...options });
  return { file: await gather(result.bytes), report: result.report(), warnings: result.warnings() };
}

/** `nan_count` by row group and column. It is read by its number in parquet.thrift, since hyparquet leaves it out. */
export function nanCounts(file: Uint8Array): (number | undefined)[][] {
  const view = new DataView(file.buffer, file.byteOffset, file.byteLength);
  const offset = file.length - 8 - view.getUint32(file.length - 8, true);
  return deserializeTCompactProtocol({ view, offset }).field_4.map((group) =>
    group.field_1.map(({ field_3: { field_12: statistics } }) =>
      statistics.field_9 === undefined ? undefined : Number(statistics.field_9),
    ),
  );
}
