import type { Failure } from "../../room/abi/entry.ts";
import type { Provenance, Report } from "../../room/protocol/table-report.ts";
import type { Coverage, Stream, TickRange } from "../../room/recording/stream.ts";
import type { Fidelity } from "../../room/replay/playback.ts";
import { codeText } from "../../room/replay/wording.ts";
import { counted } from "../../room/units.ts";

const MAX_LISTED = 5;
const SHORT_HASH = 12;

/** Details of a replay's problems, which its `Fidelity` only counts or leaves out. */
export interface ReplayProblems {
  /** From the first cue that the code could not apply to the last, with the first one's reason. */
  unsupported?: TickRange & { reason: string };
  /** The first fault that the recording does not have. */
  fault?: Failure;
}

function list(items: string[], separator = ", "): string {
  const more = items.length - MAX_LISTED;
  return [...items.slice(0, MAX_LISTED), ...(more > 0 ? [`and ${more} more`] : [])].join(separator);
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
      "the schema has changed: the state table has the new code's columns, and keyframes give new fields their defaults; fields that came or went are not compared",
  ].filter((warning) => warning !== false);
}

/** The ticks with no state, in as few ranges as can be. The tick of a re-anchor has state. */
function unreachedSpans({ unreached, reanchors }: Fidelity): string[] {
  const ranges: TickRange[] = [];
  for (const { fromTick, toTick: end } of unreached) {
    const toTick = reanchors.some(({ tick }) => tick === end) ? end - 1 : end;
    const last = ranges.at(-1);
    if (last && fromTick <= last.toTick + 1) last.toTick = Math.max(last.toTick, toTick);
    else if (fromTick <= toTick) ranges.push({ fromTick, toTick });
  }
  return ranges.map(span);
}

/** One drift in words. It lasts until a keyframe ends it, or a gap does. Between checksums, its first tick is not known. */
function drift(
  { tick, lastGoodTick }: Fidelity["divergences"][number],
  { reanchors, gaps }: Fidelity,
): string {
  const reanchor = reanchors.find((next) => next.tick >= tick)?.tick ?? Number.POSITIVE_INFINITY;
  const gap = gaps.find((next) => next.fromTick > tick)?.fromTick ?? Number.POSITIVE_INFINITY;
  const known = lastGoodTick === null ? "" : ` (it last matched at ${lastGoodTick})`;
  if (reanchor === tick) return `up to the re-anchor at tick ${tick}${known}`;
  if (gap < reanchor) return `at tick ${tick}${known} until the gap at ${gap}`;
  return `at tick ${tick}${known} until ${Number.isFinite(reanchor) ? `the re-anchor at ${reanchor}` : "the end"}`;
}

function unsupportedWarning(count: number, where: ReplayProblems["unsupported"]): string {
  const text = `${counted(count, "recorded event")} changed nothing, being unsupported by the replaying code`;
  if (!where) return text;
  const last = where.toTick > where.fromTick ? ` and the last at tick ${where.toTick}` : "";
  return `${text}, ${last && "the first "}at tick ${where.fromTick}${last}: ${where.reason}`;
}

/** Whether a session needs no warning that it is incomplete. A gap is a loss of its own, and is reported as that. */
export function completeButForGaps(
  { index }: Pick<Stream, "index">,
  { complete, gaps }: Pick<Coverage, "complete" | "gaps">,
): boolean {
  return complete || (index.at(-1)?.final === true && gaps.length > 0);
}

/** In plain words, how a replay differs from what was played. */
export function fidelityWarnings(fidelity: Fidelity, problems: ReplayProblems = {}): string[] {
  const { fault } = problems;
  const { gaps, divergences, unsupported, complete } = fidelity;
  const drifts = divergences.map((divergence) => drift(divergence, fidelity));
  const unreached = unreachedSpans(fidelity);
  return [
    gaps.length > 0 &&
      `a gap leaves no state for ticks ${list(gaps.map(span))}: a segment is missing or damaged`,
    divergences.length > 0 && `the replay diverges from the recording ${list(drifts, "; ")}`,
    fault !== undefined &&
      `the replaying code has a fault at tick ${fault.tick} that the recording does not, in ${codeText(fault)}: ${fault.message}`,
    unreached.length > 0 &&
      `the replaying code ended the game early, which leaves no state for ticks ${list(unreached)}`,
    unsupported > 0 && unsupportedWarning(unsupported, problems.unsupported),
    !complete && "the session is incomplete: it is still being played, or its end was lost",
  ].filter((warning) => warning !== false);
}

/**
 * The warnings that a stored report implies. A faithful one of the recorded build has none.
 * A report does not say whether its session ended; without `complete`, that is named only as the sole cause.
 */
export function warningsOf(report: Report, complete?: boolean): string[] {
  const { faithful, gaps, divergences, unsupported } = report;
  const fidelity = {
    ...report,
    divergences: divergences.map(({ tick }) => ({ tick, lastGoodTick: null })),
    unreached: [],
    complete: complete ?? (faithful || gaps.length + divergences.length + unsupported > 0),
  };
  return [...codeWarnings(report), ...fidelityWarnings(fidelity)];
}
