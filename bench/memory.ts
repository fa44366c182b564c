import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { wasmMemory } from "parquet-wasm/esm";
import { exportTable } from "../analysis/table/export.ts";
import { parquetModule } from "../cli/export/parquet-module.ts";
import { MB } from "../room/limits.ts";
import type { Row } from "./measure.ts";
import { NARROW, REFERENCE, recordScenario, type Scenario } from "./session.ts";

/* workerd cannot be told to collect its garbage, so what an export holds is weighed in Node, on the same engine. */

const LIMIT = 96 * MB;
/** Samples of each export, besides one at each window. */
const BYTES_BETWEEN_SAMPLES = 4 * MB;

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

function heldBytes(): number {
  // The second pass waits for the first one's buffers to be freed.
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** The most that the exporter and the simulation hold together, with all of parquet-wasm's memory. */
async function peakBytes(scenario: Scenario): Promise<number> {
  const { stream, sandbox } = await recordScenario(scenario);
  const parquet = await parquetModule();
  const before = heldBytes();
  let peak = before;
  let unsampled = 0;
  const sample = (): void => {
    peak = Math.max(peak, heldBytes());
    unsampled = 0;
  };
  for await (const piece of exportTable({ table: "state", stream, sandbox, parquet, onProgress: sample })
    .bytes) {
    unsampled += piece.length;
    if (unsampled >= BYTES_BETWEEN_SAMPLES) sample();
  }
  return peak - before + wasmMemory().buffer.byteLength;
}

export async function* measure(): AsyncGenerator<Row> {
  const limit = { against: "the limit", baseline: LIMIT, unit: "bytes", target: { atMost: 1 } } as const;
  const once = await peakBytes(REFERENCE);
  yield { what: "Peak memory, reference shape (in Node)", ours: once, ...limit };
  yield {
    what: "Peak memory, ten times the session (in Node)",
    ours: await peakBytes({ ...REFERENCE, seconds: 10 * REFERENCE.seconds }),
    against: "one times",
    baseline: once,
    unit: "bytes",
    target: { atMost: 1.2 },
  };
  yield { what: "Peak memory, narrow game (in Node)", ours: await peakBytes(NARROW), ...limit };
}
