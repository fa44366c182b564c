import { pack } from "../room/exact-json.ts";
import { giveWay } from "../room/give-way.ts";
import { KB } from "../room/limits.ts";
import type { Segment } from "../room/recording/segment.ts";
import { weightOf } from "../room/weight.ts";

/** A few milliseconds of work. A full segment at once would take most of a tick at 60 Hz. */
const SLICE_BYTES = 256 * KB;

/** A segment as exact JSON's values, a slice at a time, so that the game's own timers are never long kept waiting. */
export async function packSegment(segment: Segment): Promise<object> {
  const cues: unknown[] = [];
  let weight = 0;
  for (const cue of segment.cues) {
    cues.push(pack(cue));
    weight += weightOf(cue);
    if (weight < SLICE_BYTES) continue;
    weight = 0;
    await giveWay();
  }
  return { ...Object(pack({ ...segment, cues: [] })), cues };
}
