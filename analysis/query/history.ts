import type { TickRange } from "../../room/recording/stream.ts";
import type { FieldRef } from "../../room/replay/field-ref.ts";
import { refuseAbsent, resolveKey } from "./lifetimes.ts";
import type { SessionReader } from "./reader.ts";
import { type Run, readRuns } from "./runs.ts";
import { readTag } from "./tags.ts";
import { type Period, stateRangeOf } from "./time.ts";

/** One value of one entity, over a period. */
export interface HistoryQuestion extends Period {
  key: string;
  tag: string;
}

export interface History {
  tag: FieldRef;
  range: TickRange;
  /** In tick order. It throws if the entity has no state in the range. */
  runs(range: TickRange): AsyncGenerator<Run[]>;
}

export async function openHistory(reader: SessionReader, question: HistoryQuestion): Promise<History> {
  const whole = stateRangeOf(reader.stream, question);
  const { def, id } = await resolveKey(reader, question.key);
  const tag = readTag(reader.description, def, question.tag);
  async function* runs(range: TickRange): AsyncGenerator<Run[]> {
    let found = false;
    for await (const { runs: window } of readRuns(reader, { def, id, tag, range })) {
      found ||= window.length > 0;
      yield window;
    }
    if (!found) await refuseAbsent(reader, question.key, range);
  }
  return { tag, range: whole, runs };
}
