import type { Segment } from "../../room/recording/segment.ts";
import { readSegments, type Stream, type TickRange } from "../../room/recording/stream.ts";
import { type Position, readCursor } from "./page.ts";

/** The items that segments store within a range, such as their log. Reading starts at the cursor's segment. */
export async function* storedItems<Item extends { tick: number }>(
  stream: Stream,
  { range, cursor }: { range: TickRange; cursor?: string },
  itemsOf: (segment: Segment) => Item[],
): AsyncGenerator<[Position, Item]> {
  const [firstSeq = 0] = readCursor(cursor);
  const rest = { ...stream, index: stream.index.filter(({ seq }) => seq >= firstSeq) };
  for await (const segment of readSegments(rest, range)) {
    for (const [index, item] of itemsOf(segment).entries()) {
      if (item.tick >= range.fromTick && item.tick <= range.toTick) yield [[segment.header.seq, index], item];
    }
  }
}
