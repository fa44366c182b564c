import type { TickRange } from "../../room/recording/stream.ts";
import type { Cell } from "../../room/replay/field-ref.ts";
import { type History, type HistoryQuestion, openHistory } from "./history.ts";
import { type Paging, type Position, readCursor, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { sameCells } from "./runs.ts";
import { valueOfCells } from "./tags.ts";
import { type Thinnable, Thinner } from "./thinning.ts";
import { secondsAt } from "./time.ts";

/** The most points that thinning holds at once. A question that allows more is thinned to this. */
const MAX_SERIES_POINTS = 50_000;
/** How much larger a page is with `maxPoints`, so that the extremes are not left for a later one. */
const THINNED_PAGE_SCALE = 5;

interface ChangePoint extends Thinnable {
  cells: Cell[];
}

export interface Point {
  t: number;
  tick: number;
  value: unknown;
}

export interface Series {
  points: Point[];
  /** With `maxPoints`: the change points that there are, and whether any were left out. */
  total?: number;
  thinned?: boolean;
  cursor: string | null;
}

function numbersOf(cells: Cell[]): (number | bigint)[] {
  return cells.flatMap((cell) => {
    if (cell === null || typeof cell === "string") return [];
    return typeof cell === "boolean" ? Number(cell) : cell;
  });
}

/** The first value in the range, and each one that differs from the one before. */
async function* changePoints(history: History, range: TickRange): AsyncGenerator<ChangePoint> {
  let before: Cell[] | undefined;
  for await (const window of history.runs(range)) {
    for (const { fromTick: tick, cells } of window) {
      if (!before || !sameCells(before, cells)) yield { tick, cells, numbers: numbersOf(cells) };
      before = cells;
    }
  }
}

/** A value's change points: all of them page by page or, with `maxPoints`, the whole period thinned. */
export async function getSeries(
  reader: SessionReader,
  question: HistoryQuestion & Paging & { maxPoints?: number },
): Promise<Series> {
  const history = await openHistory(reader, question);
  const { tag, range } = history;
  async function* placed(
    points: AsyncIterable<ChangePoint> | ChangePoint[],
  ): AsyncGenerator<[Position, Point]> {
    for await (const { tick, cells } of points) {
      yield [[tick], { t: secondsAt(reader.stream, tick), tick, value: valueOfCells(cells, tag) }];
    }
  }
  if (question.maxPoints === undefined) {
    const [resumeTick = 0] = readCursor(question.cursor);
    const fromTick = Math.min(Math.max(range.fromTick, resumeTick), range.toTick);
    const { items, cursor } = await takePage(placed(changePoints(history, { ...range, fromTick })), question);
    return { points: items, cursor };
  }
  const thinner = new Thinner<ChangePoint>(Math.min(question.maxPoints, MAX_SERIES_POINTS));
  for await (const point of changePoints(history, range)) thinner.add(point);
  const kept = thinner.points();
  const { items, cursor } = await takePage(placed(kept), question, THINNED_PAGE_SCALE);
  return { points: items, total: thinner.total, thinned: kept.length < thinner.total, cursor };
}
