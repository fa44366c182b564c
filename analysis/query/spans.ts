import type { TickRange } from "../../room/recording/stream.ts";
import { conditionOf, type Operator } from "./condition.ts";
import {
  comparePositions,
  MAX_PAGE_ITEMS,
  type Paging,
  type Position,
  readCursor,
  takePage,
} from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { readRuns } from "./runs.ts";
import { keyOf, readTag } from "./tags.ts";
import { type Period, stateRangeOf } from "./time.ts";

export interface SpanQuestion extends Period, Paging {
  def: string;
  tag: string;
  op: Operator;
  value?: unknown;
}

/** Neighbouring ticks through which a condition held for one entity. */
export interface Span extends TickRange {
  key: string;
}

/** Where a condition held, in the order that it began to. */
export async function findState(
  reader: SessionReader,
  question: SpanQuestion,
): Promise<{ spans: Span[]; cursor: string | null }> {
  const { def } = question;
  const tag = readTag(reader.description, def, question.tag);
  const where = conditionOf(tag, question.op, question.value);
  const whole = stateRangeOf(reader.stream, question);
  const start = readCursor(question.cursor);
  // One tick earlier shows which spans were already under way, and so belong to an earlier page.
  const fromTick = Math.min(Math.max(whole.fromTick, (start[0] ?? 0) - 1), whole.toTick);
  const wanted = Math.min(question.limit ?? MAX_PAGE_ITEMS, MAX_PAGE_ITEMS) + 1;
  const latest = new Map<number, Span>();
  let found: [Position, Span][] = [];
  for await (const { runs, toTick: reached } of readRuns(reader, {
    def,
    tag,
    where,
    range: { ...whole, fromTick },
  })) {
    for (const { id, fromTick, toTick } of runs) {
      const open = latest.get(id);
      if (open?.toTick === fromTick - 1) {
        open.toTick = toTick;
        continue;
      }
      const span = { key: keyOf({ def, id }), fromTick, toTick };
      latest.set(id, span);
      if (comparePositions([fromTick, id], start) >= 0) found.push([[fromTick, id], span]);
    }
    for (const [id, { toTick }] of latest) if (toTick < reached) latest.delete(id);
    found = found.sort(([a], [b]) => comparePositions(a, b)).slice(0, wanted);
    if (found.length === wanted && found.every(([, { toTick }]) => toTick < reached)) break;
  }
  const { items, cursor } = await takePage(found, question);
  return { spans: items, cursor };
}
