import { z } from "zod";
import { readSegments, type Stream, type TickRange } from "./stream.ts";

const edgeSchema = z.object({ type: z.string(), index: z.int() });

/** A named stretch of play. `index` counts from 1 for each type. */
export interface Phase extends TickRange {
  type: string;
  index: number;
  /** False for one that was never ended: it lasts until the next of its type, or the end of the session. */
  finished: boolean;
}

/** A session's phases in the order they began. One that began before the session starts at its first tick. */
export async function phasesOf(stream: Stream): Promise<Phase[]> {
  const phases = new Map<string, Phase>();
  const lastTick = stream.index.at(-1)?.endTick ?? 0;
  const begin = (type: string, index: number, tick: number): Phase => {
    const key = `${index} ${type}`;
    const fromTick = Math.max(tick, stream.header.firstTick ?? 0);
    const phase = phases.get(key) ?? { type, index, fromTick, toTick: lastTick, finished: false };
    phases.set(key, phase);
    return phase;
  };

  for await (const { keyframe, log } of readSegments(stream)) {
    // A keyframe knows of a phase whose beginning was in a gap, or before the session.
    for (const { type, index, fromTick, open } of keyframe?.phases ?? [])
      if (open) begin(type, index, fromTick);
    for (const { by, kind, tick, facts } of log) {
      if (by !== "engine" || (kind !== "phase-begin" && kind !== "phase-end")) continue;
      const edge = edgeSchema.safeParse(JSON.parse(facts)).data;
      const phase = edge && begin(edge.type, edge.index, tick);
      if (phase && kind === "phase-end") Object.assign(phase, { toTick: tick, finished: true });
    }
  }

  const ordered = [...phases.values()].sort((a, b) => a.fromTick - b.fromTick || a.index - b.index);
  const latest = new Map<string, Phase>();
  for (const phase of ordered) {
    const before = latest.get(phase.type);
    if (before && !before.finished) before.toTick = phase.fromTick;
    latest.set(phase.type, phase);
  }
  return ordered;
}
