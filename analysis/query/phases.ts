import { type Phase, phasesOf } from "../../room/recording/phases.ts";
import { type Paging, type Position, takePage } from "./page.ts";
import type { SessionReader } from "./reader.ts";
import { secondsAt } from "./time.ts";

export interface TimedPhase extends Omit<Phase, "finished"> {
  tMin: number;
  tMax: number;
  unfinished: boolean;
}

/** The phases in the order they began. The tool that asks calls them segments. */
export async function listPhases(
  { stream }: SessionReader,
  question: Paging & { type?: string },
): Promise<{ segments: TimedPhase[]; cursor: string | null }> {
  const phases = (await phasesOf(stream))
    .filter(({ type }) => type === (question.type ?? type))
    .map(({ type, index, fromTick, toTick, finished }, place): [Position, TimedPhase] => {
      const times = { tMin: secondsAt(stream, fromTick), tMax: secondsAt(stream, toTick) };
      return [[place], { type, index, ...times, fromTick, toTick, unfinished: !finished }];
    });
  const { items, cursor } = await takePage(phases, question);
  return { segments: items, cursor };
}
