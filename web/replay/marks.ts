import type { Flag } from "../../room/protocol/session.ts";
import { formatFacts } from "../log/log-list.tsx";
import type { Check } from "./passes.ts";
import type { Survey } from "./survey.ts";

/** A moment that the timeline points out: a flag, or an error in the log. */
export interface Mark extends Omit<Flag, "kind"> {
  kind: Flag["kind"] | "error";
}

/** In tick order. At one tick, flags come first. */
export function marksOf(survey: Survey | undefined, check: Check | undefined): Mark[] {
  // The engine's own errors are failures, which are flags already.
  const errors = survey?.log.filter(({ severity, by }) => severity === "error" && by !== "engine") ?? [];
  const marks: Mark[] = [
    ...(survey?.flags ?? []),
    ...(check?.divergences ?? []).map(
      ({ tick }): Mark => ({ tick, kind: "divergence", message: "the replay differs from what was played" }),
    ),
    ...errors.map(
      ({ tick, kind, facts }): Mark => ({ tick, kind: "error", message: `${kind} ${formatFacts(facts)}` }),
    ),
  ];
  return marks.sort((a, b) => a.tick - b.tick);
}

export function describeMark({ tick, kind, message }: Mark): string {
  return `${kind} at tick ${tick}${message && `: ${message}`}`;
}

export function toneOf({ kind }: Mark): "warn" | "bad" {
  return kind === "report" || kind === "save" ? "warn" : "bad";
}
