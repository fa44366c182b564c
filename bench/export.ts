import { once } from "node:events";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { asyncBufferFromUrl, parquetMetadataAsync } from "hyparquet";
import { WebSocket } from "ws";
import { fetchTable } from "../cli/export/fetch-table.ts";
import { sqlText } from "../cli/export/suggestion.ts";
import { route } from "../cli/platform/client.ts";
import { saveStream } from "../cli/save-stream.ts";
import type { SessionItem } from "../room/api/session.ts";
import { KB } from "../room/limits.ts";
import { type Host, startHost } from "./host.ts";
import { median, medians, type Row, timed } from "./measure.ts";
import { NARROW, REFERENCE, recordScenario, type Session } from "./session.ts";

const COPY = "DuckDB's COPY, one thread";
const CONSUMER_CPU_MS = 300_000;
const STALL_MS = 100;
const PUBLISHED_MINUTE_BYTES = 2_700_000;

/** From the request to the last byte, of a session whose table has not been built. */
async function timeExport(host: Host, session: Session): Promise<number> {
  const id = await host.store(session);
  return timed(() => host.drain(id));
}

/** DuckDB starts with the same rows in the same order, already in its memory. */
async function againstDuckDb(
  host: Host,
  duckdb: DuckDBConnection,
  session: Session,
  rounds: number,
): Promise<Record<"time" | "size", Pick<Row, "ours" | "baseline">>> {
  const [ours, theirs] = [join(host.folder, "ours.parquet"), join(host.folder, "theirs.parquet")];
  const size = await fetchTable(host.client, await host.store(session), "state", (bytes) =>
    saveStream(ours, bytes),
  );
  await duckdb.run(`CREATE OR REPLACE TABLE state AS FROM ${sqlText(ours)}`);
  const time = await medians(rounds, {
    ours: () => timeExport(host, session),
    baseline: () => timed(() => duckdb.run(`COPY state TO ${sqlText(theirs)} (COMPRESSION zstd)`)),
  });
  return { time, size: { ours: size, baseline: (await stat(theirs)).size } };
}

/** What a reader fetches for one field of one kind: the footer, and the chunks of `tick`, `def`, `id` and the field. */
async function rangeBytes(host: Host, session: Session): Promise<Pick<Row, "ours" | "baseline">> {
  const id = await host.store(session);
  await host.drain(id);
  const remote = await asyncBufferFromUrl({ url: `${host.url}/sessions/${id}/export.parquet` });
  let fetched = 0;
  async function slice(start: number, end?: number): Promise<ArrayBuffer> {
    const bytes = await remote.slice(start, end);
    fetched += bytes.byteLength;
    return bytes;
  }
  const { row_groups } = await parquetMetadataAsync({ ...remote, slice }, { initialFetchSize: 16 * KB });
  for (const { meta_data: chunk } of row_groups.flatMap(({ columns }) => columns)) {
    if (!chunk || !["tick", "def", "id", "kind2_x"].includes(chunk.path_in_schema.join())) continue;
    const start = Number(chunk.dictionary_page_offset ?? chunk.data_page_offset);
    await slice(start, start + Number(chunk.total_compressed_size));
  }
  return { ours: fetched, baseline: remote.byteLength };
}

/** The longest that a player of the narrow game waits for a message while `session` is exported. */
async function longestStall(host: Host, session: Session): Promise<number> {
  const id = await host.store(session);
  const socket = new WebSocket(`${host.url.replace("http", "ws")}/games/narrow/rooms/${id}/socket`);
  for (let tick = 0; tick < 30; tick++) await once(socket, "message");
  const arrivals = [performance.now()];
  socket.on("message", () => arrivals.push(performance.now()));
  await host.drain(id);
  await once(socket, "message");
  socket.close(1000);
  await once(socket, "close");
  return Math.max(...arrivals.map((at, index) => at - (arrivals[index - 1] ?? at)));
}

async function* measureOn(host: Host, duckdb: DuckDBConnection): AsyncGenerator<Row> {
  const reference = await recordScenario(REFERENCE);
  const first = await timeExport(host, reference);
  const wide = await againstDuckDb(host, duckdb, reference, 5);
  const time = { against: COPY, unit: "ms" } as const;
  const size = { against: "DuckDB's file", unit: "bytes" } as const;
  yield { what: "Reference shape, request to last byte", ...wide.time, ...time, target: { atMost: 0.33 } };
  yield { what: "Reference shape, first export after a start", ...wide.time, ...time, ours: first };
  yield { what: "Reference shape, file", ...wide.size, ...size, target: { atMost: 0.8 } };
  yield {
    what: "One field of one kind, by Range",
    ...(await rangeBytes(host, reference)),
    against: "the whole file",
    unit: "bytes",
    target: { atMost: 0.1 },
  };

  const long = await recordScenario({ ...REFERENCE, seconds: 10 * REFERENCE.seconds });
  const scaling = await medians(3, {
    ours: () => timeExport(host, long),
    baseline: () => timeExport(host, reference),
  });
  yield {
    what: "Ten times the session",
    ...scaling,
    against: "one times",
    unit: "ms",
    target: { atMost: 11 },
  };

  const narrow = await againstDuckDb(host, duckdb, await recordScenario(NARROW), 3);
  yield { what: "Narrow game, request to last byte", ...narrow.time, ...time, target: { atMost: 1.5 } };
  yield { what: "Narrow game, file", ...narrow.size, ...size };

  const stalls: number[] = [];
  for (let round = 0; round < 3; round++) stalls.push(await longestStall(host, reference));
  yield {
    what: "A live room's longest stall in an export",
    ours: median(stalls),
    against: "the limit",
    baseline: STALL_MS,
    unit: "ms",
    target: { atMost: 1 },
  };

  const minute = await host.store(await recordScenario({ folder: "games/sumo", seconds: 60, bots: 4 }));
  const { bytes } = await host.client.json<SessionItem>("GET", route`/sessions/${minute}`);
  yield {
    what: "A minute of sumo with four bots, stored",
    ours: bytes,
    against: "a published recorder",
    baseline: PUBLISHED_MINUTE_BYTES,
    unit: "bytes",
    target: { atMost: 0.037 },
  };

  // One thread does all the work, so the wait is more than the consumer's share of the CPU.
  const hour = await timeExport(host, await recordScenario({ ...NARROW, seconds: 3600 }));
  yield {
    what: "An hour of the narrow game, one run",
    ours: hour,
    against: "the consumer's CPU limit",
    baseline: CONSUMER_CPU_MS,
    unit: "ms",
    target: { atMost: 0.33 },
  };
}

export async function* measure(): AsyncGenerator<Row> {
  const database = await DuckDBInstance.create(":memory:", {
    threads: "1",
    autoinstall_known_extensions: "false",
  });
  const host = await startHost();
  try {
    yield* measureOn(host, await database.connect());
  } finally {
    database.closeSync();
    await host.close();
  }
}
