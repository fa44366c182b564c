import type { Notice } from "../../room/abi/predictor.ts";
import type { CorrectionCause } from "../../room/picture/blame.ts";
import type { Stream } from "../../room/recording/stream.ts";
import { reviewTake } from "../../room/replay/review-take.ts";
import { readTakes } from "../../room/replay/takes.ts";
import { failureText } from "../../room/replay/wording.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { counted } from "../../room/units.ts";
import { printColumns } from "../terminal/columns.ts";
import { print } from "../terminal/output.ts";

const MAX_PRINTED = 10;

/** How a session's prediction went, over all its players. */
export interface PredictionSummary {
  /** The frames that they were sent, and those that corrected anything. */
  frames: number;
  correctedFrames: number;
  corrections: number;
  /** Most frequent first. */
  fields: { def: string; field: string | null; cause: CorrectionCause; count: number; firstTick: number }[];
  /** Each read of a hidden field and each random draw, once. */
  notices: Notice[];
  /** Each way in which predicted code threw. */
  failures: string[];
  /** Seconds whose pictures came out otherwise when they were drawn again. They are not counted above. */
  unverified: number;
}

export async function summarisePrediction(stream: Stream, sandbox: Sandbox): Promise<PredictionSummary> {
  const totals = { frames: 0, correctedFrames: 0, corrections: 0, unverified: 0 };
  const fields = new Map<string, PredictionSummary["fields"][number]>();
  const notices = new Map<string, Notice>();
  const failures = new Map<string, string>();
  for (const take of await readTakes(stream)) {
    let lastTick = take.fromTick;
    for await (const review of reviewTake(take, { stream, sandbox })) {
      const corrections = review.matches ? review.corrections : [];
      if (review.matches) totals.frames += review.tick - lastTick;
      else totals.unverified += 1;
      lastTick = review.tick;
      totals.corrections += corrections.length;
      totals.correctedFrames += new Set(corrections.map(({ tick }) => tick)).size;
      for (const { def, field, cause, tick } of corrections) {
        const key = JSON.stringify([def, field, cause]);
        const { count = 0, firstTick = tick } = fields.get(key) ?? {};
        fields.set(key, { def, field, cause, count: count + 1, firstTick: Math.min(firstTick, tick) });
      }
      for (const notice of review.notices) notices.set(notice.message, notice);
      for (const failure of review.failures)
        if (!failures.has(failure.message)) failures.set(failure.message, failureText(failure));
    }
  }
  return {
    ...totals,
    fields: [...fields.values()].sort((a, b) => b.count - a.count),
    notices: [...notices.values()],
    failures: [...failures.values()],
  };
}

/** One line on the corrections. */
export function correctionsText({ corrections, correctedFrames, frames }: PredictionSummary): string {
  if (corrections === 0) return `No corrections in ${counted(frames, "frame")}.`;
  const share = ((100 * correctedFrames) / frames).toFixed(1);
  return `${counted(corrections, "correction")}, in ${share}% of ${counted(frames, "frame")}.`;
}

/** What the game's author should mend, a line each. */
export function problemsOf({ notices, failures, unverified }: PredictionSummary): string[] {
  return [
    ...notices.map(({ message }) => message),
    ...failures.map((failure) => `prediction stopped: ${failure}`),
    ...(unverified > 0
      ? [`${counted(unverified, "second")} of pictures could not be drawn again alike`]
      : []),
  ];
}

export function printPrediction(summary: PredictionSummary): void {
  const { fields } = summary;
  print("", correctionsText(summary));
  printColumns(
    fields
      .slice(0, MAX_PRINTED)
      .map(({ def, field, cause, count, firstTick }) => [
        `  ${def}${field === null ? " (spawn or despawn)" : `.${field}`}`,
        String(count),
        cause,
        `first at tick ${firstTick}`,
      ]),
  );
  if (fields.length > MAX_PRINTED) print(`  and ${fields.length - MAX_PRINTED} more; --json lists them all`);
  const problems = problemsOf(summary);
  if (problems.length > 0) print("", ...problems);
}
