import { once } from "node:events";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { asyncBufferFromUrl, parquetMetadataAsync } from "hyparquet";
import { WebSocket } from "ws";
import { sqlText } from "../analysis/sql/text.ts";
import { exportTable } from "../analysis/table/export.ts";
import { parquetModule } from "../cli/export/parquet-module.ts";
import { saveStream } from "../cli/files/save-stream.ts";
import { route } from "../cli/platform/client.ts";
import { KB } from "../room/limits.ts";
import type { SessionItem } from "../room/protocol/session.ts";
import { fetchTable } from "./fetch-table.ts";
import { drain, type Host, startHost } from "./host.ts";
import { medians, type Row, timed } from "./measure.ts";
import { NARROW, REFERENCE, recordScenario, type Session } from "./session.ts";

type Comparison = Omit<Row, "what" | "target">;

const CONSUMER_CPU = { against: "the consumer's CPU limit", baseline: 300_000, unit: "ms" } as const;
const STALL = { against: "the limit", baseline: 100, unit: "ms" } as const;
const PUBLISHED = { against: "a published recorder's figure", baseline: 2_700_000, unit: "bytes" } as const;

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
): Promise<{ time: Comparison; size: Comparison; id: string }> {
  const [ours, theirs] = [join(host.folder, "ours.parquet"), join(host.folder, "theirs.parquet")];
  const id = await host.store(session);
  const size = await fetchTable(host.client, id, "state", (bytes) => saveStream(ours, bytes));
  await duckdb.run(`CREATE OR REPLACE TABLE state AS FROM ${sqlText(ours)}`);
  const time = await medians(rounds, {
    ours: () => timeExport(host, session),
    baseline: () => timed(() => duckdb.run(`COPY state TO ${sqlText(theirs)} (COMPRESSION zstd)`)),
  });
  return {
    id,
    time: { ...time, against: "DuckDB's COPY, one thread", unit: "ms" },
    size: { ours: size, against: "DuckDB's file", baseline: (await stat(theirs)).size, unit: "bytes" },
  };
}

/** What a reader fetches for one field of one kind: the footer, and the chunks of `tick`, `def`, `id` and the field. */
async function rangeBytes(host: Host, session: Session): Promise<Comparison> {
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
  return { ours: fetched, against: "the whole file", baseline: remote.byteLength, unit: "bytes" };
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

async function* referenceRows(host: Host, duckdb: DuckDBConnection, reference: Session): AsyncGenerator<Row> {
  const first = await timeExport(host, reference);
  const { time, size } = await againstDuckDb(host, duckdb, reference, 5);
  yield { what: "Reference shape, request to last byte", ...time, target: { atMost: 0.15 } };
  yield { what: "Reference shape, first export after a start", ...time, ours: first };
  yield { what: "Reference shape, file", ...size, target: { atMost: 0.8 } };
  yield {
    what: "One field of one kind, by Range",
    ...(await rangeBytes(host, reference)),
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
}

async function* narrowRows(host: Host, duckdb: DuckDBConnection): AsyncGenerator<Row> {
  const session = await recordScenario(NARROW);
  const { time, size, id } = await againstDuckDb(host, duckdb, session, 3);
  yield { what: "Narrow game, request to last byte", ...time, target: { atMost: 1.8 } };
  // These two show how much of that is the exporter, and how much the local stand-in for R2.
  const parquet = await parquetModule();
  const { alone, again } = await medians(3, {
    alone: () => timed(() => drain(exportTable({ table: "state", parquet, ...session }).bytes)),
    again: () => timed(() => host.drain(id)),
  });
  yield { what: "Narrow game, replay and Parquet alone (in Node)", ...time, ours: alone };
  yield { what: "Narrow game, fetching the built file again", ...time, ours: again };
  yield { what: "Narrow game, file", ...size };

  // One thread does all the work, so the wait is more than the consumer's share of the CPU.
  const hour = await timeExport(host, await recordScenario({ ...NARROW, seconds: 3600 }));
  yield {
    what: "An hour of the narrow game, one run",
    ours: hour,
    ...CONSUMER_CPU,
    target: { atMost: 0.33 },
  };
}

async function* roomRows(host: Host, reference: Session): AsyncGenerator<Row> {
  await host.client.publish((await recordScenario({ ...NARROW, seconds: 1 })).build);
  const { stall } = await medians(3, { stall: () => longestStall(host, reference) });
  yield { what: "A live room's longest stall in an export", ours: stall, ...STALL, target: { atMost: 1 } };

  const minute = await host.store(await recordScenario({ folder: "games/sumo", seconds: 60, bots: 4 }));
  const { bytes } = await host.client.json<SessionItem>("GET", route`/sessions/${minute}`);
  yield {
    what: "A minute of sumo with four bots, stored",
    ours: bytes,
    ...PUBLISHED,
    target: { atMost: 0.037 },
  };
}

export async function* measure(): AsyncGenerator<Row> {
  const database = await DuckDBInstance.create(":memory:", {
    threads: "1",
    autoinstall_known_extensions: "false",
  });
  const host = await startHost();
  try {
    const duckdb = await database.connect();
    const reference = await recordScenario(REFERENCE);
    yield* referenceRows(host, duckdb, reference);
    yield* roomRows(host, reference);
    yield* narrowRows(host, duckdb);
  } finally {
    database.closeSync();
    await host.close();
  }
}
