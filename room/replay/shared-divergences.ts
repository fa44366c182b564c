/* Finds where play on code with other fields leaves a recording. Its checksums cannot tell, since they cover every field. */

import type { Description } from "../abi/description.ts";
import type { Stream, Stretch } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { findFieldDifference } from "./pinpoint.ts";
import { Playback } from "./playback.ts";
import type { Drift } from "./replay-cursor.ts";
import { sharedFieldsOf } from "./shared-fields.ts";
import { startAt } from "./start.ts";

interface Builds {
  stream: Stream;
  /** The build that recorded the session. */
  sandbox: Sandbox;
  other: Sandbox;
}

/** Whether two builds have only some of their fields in common, so that only those can be compared. */
export function sharesSomeFields(recorded: Description, other: Description): boolean {
  const { kinds, leftOut } = sharedFieldsOf(recorded, other);
  const hasShared = [...kinds.values()].some((fields) => fields.size > 0);
  return recorded.tickRate === other.tickRate && leftOut.length > 0 && hasShared;
}

/** Where a stretch, played straight through on the other build, first differs in a field that both builds have. */
export async function findSharedDivergence(
  { stream, sandbox, other }: Builds,
  stretch: Stretch,
  lastTick: number,
): Promise<Drift["divergences"][number] | undefined> {
  const start = await startAt(stream, stretch);
  const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
  const range = { fromTick: stretch.fromTick, toTick: Math.min(stretch.toTick, lastTick) };
  const found = await findFieldDifference(stream, specs, range);
  // The recorded build stands in for the recording, which holds only as long as its own replay matches.
  const playback = new Playback(stream, sandbox, { straight: true });
  try {
    await playback.seek(found?.tick ?? range.toTick);
  } finally {
    await playback.close();
  }
  return playback.fidelity.divergences[0] ?? (found && { tick: found.tick, lastGoodTick: null });
}
