import { TickreelError } from "../errors.ts";
import type { Stream, TickRange } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { TableName } from "./names.ts";
import type { Report } from "./report.ts";

export interface ExportOptions {
  table: TableName;
  stream: Stream;
  /** The build that recorded the session. */
  sandbox: Sandbox;
  /** Other code to play the recorded inputs on. */
  other?: Sandbox;
  /** `parquet-wasm/esm/parquet_wasm_bg.wasm`, which each runtime loads in its own way. */
  parquet: WebAssembly.Module;
  /** Cut to the session's own ticks. A range with none of them is `out-of-range`. */
  range?: Partial<TickRange>;
  /** The report of another table of the same ticks and code. It saves a replay that only the report needs. */
  known?: Report;
  /** Called with a share from 0 to 1. The export waits for it, and ends with its error. */
  onProgress?(done: number): void | Promise<void>;
}

export interface Export {
  /** The file, made as it is read. Read it once; leaving early frees the simulation. */
  bytes: AsyncIterable<Uint8Array>;
  /** Ready once `bytes` has ended. */
  report(): Report;
}

/** One table of a session as a Parquet file. It takes turns with whatever else runs on this thread. */
export function exportTable({ table }: ExportOptions): Export {
  throw new TickreelError("unavailable", `the ${table} table cannot be written yet`);
}
