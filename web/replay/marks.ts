import type { Survey } from "../../analysis/query/survey.ts";
import type { Entry } from "../../room/abi/entry.ts";
import { viewErrorOf } from "../../room/protocol/view-error.ts";
import { formatFacts } from "../ui/format.ts";
import type { Check } from "./passes.ts";

/** A moment that the timeline points out, such as a flag or an error in the log. */
export interface Mark {
  tick: number;
  /** What it is, as in "fault" or "report by Ann". */
  label: string;
  message: string;
  /** A plain mark is a thin line with no button, so that a thousand of them hide no flag. */
  tone: "plain" | "warn" | "bad";
}

/** A session's own marks: flags, then divergences, then the errors of this log. */
export function marksOf(survey: Survey | undefined, log: Entry[], check: Check | undefined): Mark[] {
  const flags = (survey?.flags ?? []).map(
    ({ tick, kind, message, player }): Mark => ({
      tick,
      message,
      label: player === undefined ? kind : `${kind} by ${survey?.players.get(player) || player}`,
      tone: kind === "report" || kind === "save" ? "warn" : "bad",
    }),
  );
  const divergences = (check?.divergences ?? []).map(
    ({ tick }): Mark => ({
      tick,
      label: "divergence",
      message: "the replay differs from what was played",
      tone: "bad",
    }),
  );
  const errors = log
    // The engine's own errors are failures, which are flags already, as a view's errors are.
    .filter((entry) => entry.severity === "error" && entry.by !== "engine" && viewErrorOf(entry).length === 0)
    .map(
      ({ tick, kind, facts }): Mark => ({
        tick,
        label: "error",
        message: `${kind} ${formatFacts(facts)}`,
        tone: "bad",
      }),
    );
  return [...flags, ...divergences, ...errors];
}

export function describeMark({ tick, label, message }: Mark): string {
  return `${label} at tick ${tick}${message && `: ${message}`}`;
}

/** The nearest mark after a tick or, with -1, before it. */
export function nextMark(marks: Mark[], tick: number, direction: 1 | -1): Mark | undefined {
  return direction > 0 ? marks.find((mark) => mark.tick > tick) : marks.findLast((mark) => mark.tick < tick);
}
