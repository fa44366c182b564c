/* Compares two runs by their table rows, a window at a time. It is for runs whose checksums cannot be compared. */

import type { Batch, KindBatch } from "../abi/batch.ts";
import { MB } from "../limits.ts";
import { readSegments, type Stream, type TickRange } from "../recording/stream.ts";
import type { RemoteSimulation } from "../sandbox/sandbox.ts";
import { mapPair, type Pair, savedMismatch } from "./difference.ts";
import { cellReaders } from "./field-ref.ts";
import type { SharedFields } from "./shared-fields.ts";

const WINDOW = { maxRows: 100_000, maxBytes: 2 * MB };
/** The expected run decides where a window ends. The other needs room to get there with its extra kinds. */
const FOLLOWING_WINDOW = { maxRows: 4 * WINDOW.maxRows, maxBytes: 4 * WINDOW.maxBytes };

const AXIS_SUFFIXES = ["_x", "_y", "_z"];

function hasSameRows(expected: KindBatch, actual: KindBatch, fields: Map<string, string>): boolean {
  const names: Pair<string[]> = { expected: ["owner"], actual: ["owner"] };
  for (const [recorded, other] of fields) {
    for (const suffix of Object.hasOwn(expected.columns, recorded) ? [""] : AXIS_SUFFIXES) {
      names.expected.push(recorded + suffix);
      names.actual.push(other + suffix);
    }
  }
  const readActual = cellReaders(actual, { columns: names.actual });
  return (
    expected.rows === actual.rows &&
    expected.tick.every((tick, row) => tick === actual.tick[row] && expected.id[row] === actual.id[row]) &&
    cellReaders(expected, { columns: names.expected }).every((read, column) =>
      expected.tick.every((_, row) => Object.is(read(row), readActual[column]?.(row))),
    )
  );
}

function isSameBatch(batches: Pair<Batch>, { kinds }: SharedFields): boolean {
  return [...kinds].every(([def, fields]) => {
    const [expected, actual] = [batches.expected, batches.actual].map((batch) =>
      batch.kinds.find((kind) => kind.def === def),
    );
    return expected && actual ? hasSameRows(expected, actual, fields) : expected === actual;
  });
}

/**
 * Plays two simulations that stand at the start of a range through it. Gives the tick at or after which they
 * may differ in a shared field or in their end, or nothing if they never do.
 */
export async function findUnequalWindow(
  stream: Stream,
  { expected, actual }: Pair<RemoteSimulation>,
  shared: SharedFields,
  range: TickRange,
): Promise<number | undefined> {
  const pairs = [...shared.kinds.values()].flatMap((fields) => [...fields]);
  await Promise.all([
    expected.collect({ ...WINDOW, fields: pairs.map(([recorded]) => recorded) }),
    actual.collect({ ...FOLLOWING_WINDOW, fields: pairs.map(([, other]) => other) }),
  ]);
  let tick = range.fromTick;
  for await (const { header, cues } of readSegments(stream, range)) {
    const toTick = Math.min(header.endTick, range.toTick);
    do {
      const leader = await expected.run({ toTick, cues });
      let follower = await actual.run({ toTick: leader.tick, cues });
      while (follower.tick < leader.tick && !follower.ended && !follower.full)
        follower = await actual.run({ toTick: leader.tick, cues });
      if (leader.ended !== follower.ended || leader.tick !== follower.tick) return tick;
      const batches = { expected: await expected.columns(true), actual: await actual.columns(true) };
      if (!isSameBatch(batches, shared)) return tick;
      // Saved data has no rows, but it lasts, so the end of a window shows a difference in it.
      if (shared.saved.size > 0) {
        const worlds = await mapPair({ expected, actual }, (simulation) => simulation.snapshot());
        if (savedMismatch(worlds, shared)) return tick;
      }
      if (leader.ended) return undefined;
      tick = leader.tick;
    } while (tick < toTick);
  }
  return undefined;
}
