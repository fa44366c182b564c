import { axesOf } from "../../room/engine/schema.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import type { Cell } from "../../room/replay/field-ref.ts";
import { type HistoryQuestion, openHistory } from "./history.ts";
import type { SessionReader } from "./reader.ts";
import { type Run, sameCells } from "./runs.ts";
import { valueOfCells } from "./tags.ts";

type Ordered = number | bigint | boolean;

/** Text and JSON have no order, so theirs are null. For a vector, each is an array with one item per component. */
type Statistics = Record<"delta" | "min" | "max" | "mean" | "tickOfMin" | "tickOfMax", unknown>;

/** The statistics of one value, over the ticks of a period through which its entity lived. */
export interface Summary extends Statistics, TickRange {
  start: unknown;
  end: unknown;
  changes: number;
  ticks: number;
  /** Only where the value was NaN at some tick. */
  nan?: Record<"ticks" | "firstTick" | "meanOfOthers", unknown>;
}

/** The running statistics of one column. */
class ColumnStatistics {
  least: { value: Ordered; tick: number } | undefined;
  greatest: { value: Ordered; tick: number } | undefined;
  nanTicks = 0;
  firstNanTick: number | null = null;
  #ticks = 0;
  #sum = 0;
  /** Kept apart, since a sum of doubles would lose a bigint's last digits at every step. */
  #bigSum = 0n;

  add(value: Cell | undefined, { fromTick: tick, toTick }: TickRange): void {
    if (value === undefined || value === null || typeof value === "string") return;
    const ticks = toTick - tick + 1;
    if (Number.isNaN(value)) {
      this.nanTicks += ticks;
      this.firstNanTick ??= tick;
      return;
    }
    if (!this.least || value < this.least.value) this.least = { value, tick };
    if (!this.greatest || value > this.greatest.value) this.greatest = { value, tick };
    this.#ticks += ticks;
    if (typeof value === "bigint") this.#bigSum += value * BigInt(ticks);
    else this.#sum += Number(value) * ticks;
  }

  /** Over the ticks that are not NaN. */
  get mean(): number | null {
    if (!this.least || !this.greatest) return null;
    const mean = (this.#sum + Number(this.#bigSum)) / this.#ticks;
    // Rounding would put the mean of a constant 0.1 beside it.
    return Math.min(Math.max(mean, Number(this.least.value)), Number(this.greatest.value));
  }
}

function difference(start: Cell | undefined, end: Cell | undefined): number | bigint | null {
  if (typeof start === "bigint" && typeof end === "bigint") return end - start;
  return typeof start === "number" && typeof end === "number" ? end - start : null;
}

/** How one value moved over a period. Every tick weighs the same, so the mean is weighted by time. */
export async function summarizeChange(reader: SessionReader, question: HistoryQuestion): Promise<Summary> {
  const { tag, range, runs } = await openHistory(reader, question);
  const columns = tag.columns.map(() => new ColumnStatistics());
  let first: Run | undefined;
  let last: Run | undefined;
  let changes = 0;
  let ticks = 0;
  for await (const window of runs(range)) {
    for (const run of window) {
      if (last && !sameCells(last.cells, run.cells)) changes += 1;
      ticks += run.toTick - run.fromTick + 1;
      for (const [index, column] of columns.entries()) column.add(run.cells[index], run);
      first ??= run;
      last = run;
    }
  }
  // A history has at least one run, or throws.
  const [start, end] = [first, last] as [Run, Run];
  const each = (read: (column: ColumnStatistics, index: number) => unknown): unknown => {
    const components = columns.map((column, index) => read(column, index) ?? null);
    return axesOf(tag.type) ? components : components[0];
  };
  const nanOr = (column: ColumnStatistics): number | null => (column.nanTicks > 0 ? Number.NaN : null);
  return {
    fromTick: start.fromTick,
    toTick: end.toTick,
    ticks,
    start: valueOfCells(start.cells, tag),
    end: valueOfCells(end.cells, tag),
    delta: each((_, index) => difference(start.cells[index], end.cells[index])),
    min: each((column) => column.least?.value ?? nanOr(column)),
    max: each((column) => column.greatest?.value ?? nanOr(column)),
    mean: each((column) => nanOr(column) ?? column.mean),
    changes,
    tickOfMin: each((column) => column.least?.tick ?? column.firstNanTick),
    tickOfMax: each((column) => column.greatest?.tick ?? column.firstNanTick),
    ...(columns.some(({ nanTicks }) => nanTicks > 0) && {
      nan: {
        ticks: each(({ nanTicks }) => nanTicks),
        firstTick: each(({ firstNanTick }) => firstNanTick),
        meanOfOthers: each(({ mean }) => mean),
      },
    }),
  };
}
