import { toPlainJson } from "../../room/exact-json.ts";
import { TRACK_SEGMENTS_KEY, UNVERIFIED_KEY } from "../../room/protocol/table-report.ts";
import type { Stream, TickRange } from "../../room/recording/stream.ts";
import { reviewTake } from "../../room/replay/review-take.ts";
import { readTakes } from "../../room/replay/takes.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import type { Heading } from "../parquet/chunk.ts";
import type { Row } from "../parquet/rows.ts";
import { LEAD_HEADINGS, type RowTable } from "./table.ts";

const HEADINGS: Heading[] = [
  ...LEAD_HEADINGS,
  { name: "player", type: "string" },
  { name: "def", type: "string" },
  { name: "id", type: "int" },
  { name: "field", type: "string" },
  { name: "predicted", type: "string" },
  { name: "actual", type: "string" },
  { name: "cause", type: "string" },
];

const jsonOf = (value: unknown): string | null =>
  value === undefined ? null : JSON.stringify(toPlainJson(value));

/** One row for each value that a player's client predicted wrongly, where its hashes show that it did. */
export function correctionsTable(
  stream: Stream,
  sandbox: Sandbox,
  { fromTick = 0, toTick = Infinity }: Partial<TickRange> = {},
): RowTable {
  const { session } = stream.header;
  const unverified = new Set(
    stream.trackCuts.flatMap(({ kind, producer }) => (kind === "seen" ? producer : [])),
  );
  let trackSegments = 0;
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const _track of stream.tracks()) trackSegments += 1;
    for (const take of sandbox.info.description.predict ? await readTakes(stream) : []) {
      const { player } = take;
      if (take.isCut || !take.isReadable) unverified.add(player);
      if (take.fromTick > toTick) continue;
      for await (const { tick: reached, matches, corrections } of reviewTake(take, { stream, sandbox })) {
        if (!matches && reached >= fromTick) unverified.add(player);
        yield corrections
          .filter(({ tick }) => matches && tick >= fromTick && tick <= toTick)
          .map(({ tick, def, id, field, predicted, actual, cause }) => [
            ...[session, tick, player, def, id, field],
            ...[jsonOf(predicted), jsonOf(actual), cause],
          ]);
        if (reached > toTick) break;
      }
    }
  }
  return {
    headings: HEADINGS,
    rows: rows(),
    metadata: () => ({
      [TRACK_SEGMENTS_KEY]: String(trackSegments),
      [UNVERIFIED_KEY]: JSON.stringify([...unverified]),
    }),
    warnings: () =>
      Array.from(
        unverified,
        (player) =>
          `corrections of ${player} are missing where their track is cut or its hashes do not match`,
      ),
  };
}
