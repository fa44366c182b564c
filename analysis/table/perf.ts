import { TRACK_SEGMENTS_KEY } from "../../room/protocol/table-report.ts";
import type { Stream, TickRange } from "../../room/recording/stream.ts";
import type { Heading } from "../parquet/chunk.ts";
import type { Row } from "../parquet/rows.ts";
import { LEAD_HEADINGS, type RowTable } from "./table.ts";

/** The most measurement columns. A browser names its own, so it must not be able to widen the table without end. */
export const MAX_MEASUREMENTS = 32;

const MEASUREMENT_NAME = /^[a-z]\w{0,63}$/i;
const USUAL_MEASUREMENTS = ["frameMs", "drawMs", "rttMs"];
const FIXED_HEADINGS: Heading[] = [...LEAD_HEADINGS, { name: "producer", type: "string" }];

/** The usual measurements, then the others as they first appear. SQL ignores case, so one spelling is kept. */
async function findMeasurements(stream: Stream): Promise<string[]> {
  const names = [...USUAL_MEASUREMENTS];
  const taken = new Set(
    [...FIXED_HEADINGS.map(({ name }) => name), ...names].map((name) => name.toLowerCase()),
  );
  for await (const { header, samples } of stream.tracks()) {
    if (header.kind !== "perf") continue;
    for (const name of new Set(samples.flatMap(Object.keys))) {
      if (!MEASUREMENT_NAME.test(name) || taken.has(name.toLowerCase())) continue;
      taken.add(name.toLowerCase());
      if (names.push(name) === MAX_MEASUREMENTS) return names;
    }
  }
  return names;
}

/** One row for each sample of the perf track. */
export async function perfTable(
  stream: Stream,
  { fromTick = 0, toTick = Number.POSITIVE_INFINITY }: Partial<TickRange> = {},
): Promise<RowTable> {
  const names = await findMeasurements(stream);
  const headings = [...FIXED_HEADINGS, ...names.map((name): Heading => ({ name, type: "number" }))];
  let trackSegments = 0;
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const { header, samples } of stream.tracks()) {
      trackSegments += 1;
      if (header.kind !== "perf") continue;
      yield samples
        .filter(({ tick }) => tick >= fromTick && tick <= toTick)
        .map((sample) => [
          ...[header.session, sample.tick, header.producer],
          ...names.map((name) => (Object.hasOwn(sample, name) ? sample[name] : null)),
        ]);
    }
  }
  return {
    headings,
    rows: rows(),
    metadata: () => ({ [TRACK_SEGMENTS_KEY]: String(trackSegments) }),
  };
}
