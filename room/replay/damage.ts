/* Finds the first segment of a session that is missing, unreadable or out of place. */

import type { Stream } from "../recording/stream.ts";

/** The first thing that is wrong with a session's segments. */
export interface Damage {
  /** The first tick that is lost. */
  tick: number;
  lastGoodTick: number | null;
  message: string;
}

/** Finds a session's first damage, by reading every segment. A live session is not expected to have its final one. */
export async function findDamage(stream: Stream, live: boolean): Promise<Damage | undefined> {
  const { index, header } = stream;
  for (const [seq, ref] of index.entries()) {
    const lastGoodTick = index[seq - 1]?.endTick ?? null;
    let problem: string;
    if (ref.seq !== seq) problem = "is missing or unreadable";
    else if (!(await stream.segment(seq))) problem = "is unreadable";
    else if (lastGoodTick === null || lastGoodTick === ref.startTick) continue;
    else problem = `starts at tick ${ref.startTick}, but segment ${seq - 1} ends at ${lastGoodTick}`;

    const tick = lastGoodTick === null ? (header.firstTick ?? 0) : lastGoodTick + 1;
    const next = index.find((later) => later.seq > seq && later.keyframe);
    const lost = next
      ? `Ticks ${tick} to ${next.startTick - 1} are lost`
      : `Everything from tick ${tick} is lost`;
    return { tick, lastGoodTick, message: `Segment ${seq} ${problem}. ${lost}; the rest still plays.` };
  }
  const last = index.at(-1);
  if (!last) return { tick: header.firstTick ?? 0, lastGoodTick: null, message: "No segment can be read." };
  if (last.final || live) return undefined;
  const message = `The recording stops at tick ${last.endTick} without its final segment: it was cut short, or copied during play.`;
  return { tick: last.endTick + 1, lastGoodTick: last.endTick, message };
}
