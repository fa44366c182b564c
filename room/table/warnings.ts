import type { TickRange } from "../recording/stream.ts";
import type { Report } from "./report.ts";

type Provenance = Pick<
  Report,
  "recordedBuild" | "replayBuild" | "recordedEngine" | "replayEngine" | "schemaChanged"
>;

const MAX_LISTED = 5;
const SHORT_HASH = 12;

function list(items: string[]): string {
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function span({ fromTick, toTick }: TickRange): string {
  return fromTick === toTick ? `${fromTick}` : `${fromTick} to ${toTick}`;
}

/** How the replaying code differs from the recorded code. This much is known before the replay starts. */
export function codeWarnings(code: Provenance): string[] {
  const [recorded, replay] = [code.recordedBuild, code.replayBuild].map((hash) => hash.slice(0, SHORT_HASH));
  return [
    code.recordedBuild !== code.replayBuild &&
      `the session was recorded on build ${recorded}, but is replayed on build ${replay}`,
    code.recordedEngine !== code.replayEngine &&
      `the session was recorded with engine ${code.recordedEngine}, but is replayed with engine ${code.replayEngine}`,
    code.schemaChanged &&
      "the schema has changed: the state table has the new code's columns, and keyframes give new fields their defaults",
  ].filter((warning) => warning !== false);
}

export function gapWarnings(gaps: TickRange[]): string[] {
  if (gaps.length === 0) return [];
  return [`a gap leaves no state for ticks ${list(gaps.map(span))}: a segment is missing or damaged`];
}

function driftWarnings({ divergences, reanchors }: Report): string[] {
  if (divergences.length === 0) return [];
  const drifts = divergences.map(({ tick }) => {
    const reanchor = reanchors.find((next) => next.tick >= tick);
    return `from tick ${tick} to ${reanchor ? `the re-anchor at tick ${reanchor.tick}` : "the end"}`;
  });
  return [
    `the replay diverges from the recording ${list(drifts)}. ` +
      "Checksums are a second apart, so a drift may begin up to a second earlier; a keyframe ends it",
  ];
}

/**
 * In plain words, whatever makes a table differ from what was played. A faithful one of the recorded build has none.
 * A report does not say whether its session is complete; without `complete`, that is named only as the sole cause.
 */
export function warningsOf(report: Report, complete?: boolean): string[] {
  const { unsupported } = report;
  const causes = [...gapWarnings(report.gaps), ...driftWarnings(report)];
  if (unsupported > 0) {
    const events = unsupported === 1 ? "1 recorded event is" : `${unsupported} recorded events are`;
    causes.push(`${events} unsupported by the replaying code, and changed nothing`);
  }
  if (!(complete ?? (report.faithful || causes.length > 0))) {
    causes.push("the session is incomplete: it is still being played, or its end was lost");
  }
  return [...codeWarnings(report), ...causes];
}
