/* Finds where play on code with other fields leaves a recording. Its checksums cannot tell, since they cover every field. */

import type { Description } from "../abi/description.ts";
import type { Stream, Stretch, TickRange } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { findFieldDifference } from "./pinpoint.ts";
import { Playback } from "./playback.ts";
import type { Drift } from "./replay-cursor.ts";
import { sharedFieldsOf } from "./shared-fields.ts";
import { type Start, startAt } from "./start.ts";

interface Comparison {
  stream: Stream;
  /** The build that recorded the session. */
  sandbox: Sandbox;
  other: Sandbox;
  /** Play goes back to the recorded state at each keyframe. */
  reanchor?: boolean;
}

/** Whether two builds have only some of their fields in common, so that only those can be compared. */
export function sharesSomeFields(recorded: Description, other: Description): boolean {
  const { kinds, leftOut } = sharedFieldsOf(recorded, other);
  const hasShared = [...kinds.values()].some((fields) => fields.size > 0);
  return recorded.tickRate === other.tickRate && leftOut.length > 0 && hasShared;
}

/** Where play from one start first differs on the other build, in a field that both builds have. */
async function findDivergence(
  { stream, sandbox, other, reanchor }: Comparison,
  start: Start,
  toTick: number,
): Promise<Drift["divergences"]> {
  const fromTick = start.keyframe.tick;
  const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
  const found = await findFieldDifference(stream, specs, { fromTick, toTick });
  // The recorded build stands in for the recording, which holds only as long as its own replay matches.
  const playback = new Playback(stream, sandbox, { straight: !reanchor });
  try {
    for await (const _step of playback.play({ fromTick, toTick: found?.tick ?? toTick }));
  } finally {
    await playback.close();
  }
  const first = playback.fidelity.divergences[0] ?? (found && { tick: found.tick, lastGoodTick: null });
  return first ? [first] : [];
}

/** The drifts of a stretch that reach into a range: one at most, or with `reanchor` one after each keyframe. */
export async function findSharedDivergences(
  comparison: Comparison,
  stretch: Stretch,
  range: TickRange,
): Promise<Drift["divergences"]> {
  const { stream, reanchor } = comparison;
  const toTick = Math.min(stretch.toTick, range.toTick);
  if (!reanchor) return findDivergence(comparison, await startAt(stream, stretch), toTick);
  const anchors = stretch.segments.filter(({ keyframe, startTick }) => keyframe && startTick <= toTick);
  const found: Drift["divergences"] = [];
  for (const [at, anchor] of anchors.entries()) {
    const nextTick = anchors[at + 1]?.startTick;
    if (nextTick !== undefined && nextTick <= range.fromTick) continue;
    const { keyframe, seed } = await startAt(stream, { segments: [anchor], fromTick: anchor.startTick });
    // What `setup` does differently is undone at once, by the first keyframe.
    if (seed !== undefined)
      found.push(...(await findDivergence(comparison, { keyframe, seed }, keyframe.tick)));
    found.push(...(await findDivergence(comparison, { keyframe }, nextTick ?? toTick)));
  }
  return found;
}
