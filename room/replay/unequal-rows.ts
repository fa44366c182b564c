import type { Batch, Column, KindBatch } from "../abi/batch.ts";
import { MB } from "../limits.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import type { RemoteSimulation } from "../sandbox/sandbox.ts";

const WINDOW = { maxRows: 100_000, maxBytes: 2 * MB };

export function cellOf(column: Column | undefined, row: number): unknown {
  return column && "codes" in column ? column.texts[column.codes[row] ?? 0] : column?.[row];
}

function hasSameRows(a: KindBatch, b: KindBatch | undefined): boolean {
  if (a.rows !== b?.rows) return false;
  const pairs = [
    ...(["tick", "id", "owner"] as const).map((name) => [a[name], b[name]]),
    ...Object.keys(a.columns).map((name) => [a.columns[name], b.columns[name]]),
  ];
  return pairs.every(([left, right]) =>
    a.tick.every((_, row) => Object.is(cellOf(left, row), cellOf(right, row))),
  );
}

/** Kinds and fields may have been declared in another order. */
function isSameBatch(a: Batch, b: Batch): boolean {
  const twinOf = ({ def }: KindBatch): KindBatch | undefined => b.kinds.find((kind) => kind.def === def);
  return a.rows === b.rows && a.kinds.every((kind) => hasSameRows(kind, twinOf(kind)));
}

/**
 * Plays on two simulations that stand at `fromTick`, a window of rows at a time. Gives the tick after which
 * they may differ in a field or in their end, or nothing if they never do.
 * It is for runs whose checksums have already parted, and so tell nothing more.
 */
export async function lastEqualTick(
  stream: Stream,
  simulations: RemoteSimulation[],
  fromTick: number,
): Promise<number | undefined> {
  await Promise.all(simulations.map((simulation) => simulation.collect(WINDOW)));
  let tick = fromTick;
  for await (const { header, cues } of readSegments(stream, { fromTick })) {
    while (tick < header.endTick) {
      const [a, b] = await Promise.all(
        simulations.map(async (simulation) => {
          const { tick, ended } = await simulation.run({ toTick: header.endTick, cues });
          return { tick, ended, batch: await simulation.columns(true) };
        }),
      );
      if (!a || !b) return undefined;
      if (a.ended !== b.ended || a.tick !== b.tick || !isSameBatch(a.batch, b.batch)) return tick;
      if (a.ended) return undefined;
      tick = a.tick;
    }
  }
  return undefined;
}
