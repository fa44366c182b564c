import { MB } from "../../room/limits.ts";
import { type Fidelity, Playback } from "../../room/replay/playback.ts";
import type { OpenSession } from "./recording.ts";

/* Work that replays a whole session. */

/** Whether this browser's replay is what was played. */
export interface Check extends Fidelity {
  /** The checksums that were compared. */
  compared: number;
}

export async function checkSession({ stream, sandbox }: OpenSession): Promise<Check> {
  const playback = new Playback(stream, sandbox);
  let compared = 0;
  try {
    for await (const { outcome } of playback.play()) compared += outcome?.checksums.length ?? 0;
  } finally {
    await playback.close();
  }
  return { ...playback.fidelity, compared };
}

/** One number of one entity. */
export interface Subject {
  def: string;
  id: number;
  field: string;
  /** Of a vector. */
  axis?: string;
}

export interface Point {
  tick: number;
  value: number;
}

/** The number at every tick that its entity lives. */
export async function readPoints(
  { stream, sandbox }: OpenSession,
  { def, id, field, axis }: Subject,
): Promise<Point[]> {
  const points: Point[] = [];
  const collection = { def, id, fields: [field], maxRows: 10_000, maxBytes: MB };
  for await (const { batch } of new Playback(stream, sandbox).play({}, collection)) {
    for (const { tick: ticks, columns } of batch?.kinds ?? []) {
      const column = columns[axis ? `${field}_${axis}` : field];
      if (!column || "texts" in column) continue;
      for (const [row, tick] of ticks.entries()) points.push({ tick, value: Number(column[row]) });
    }
  }
  return points;
}
