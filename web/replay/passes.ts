import type { OpenSession } from "../../analysis/query/reader.ts";
import { kindsOf } from "../../room/engine/schema.ts";
import { MB } from "../../room/limits.ts";
import { Mirror } from "../../room/picture/mirror.ts";
import type { Stream } from "../../room/recording/stream.ts";
import type { Sample } from "../../room/recording/track.ts";
import { cellReaders, findFieldRef } from "../../room/replay/field-ref.ts";
import { type Fidelity, Playback } from "../../room/replay/playback.ts";
import { frameFor } from "./replay-player.ts";
import type { Subject } from "./subject.ts";

/* Work that goes through a whole session. */

/** Whether this browser's replay is what was played. */
export interface Check extends Fidelity {
  /** How many checksums were compared. */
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

export interface Point {
  tick: number;
  value: number | bigint;
}

/** The number at every tick that its entity lives. */
export async function readPoints(
  { stream, sandbox }: OpenSession,
  { def, id, field, axis }: Subject,
): Promise<Point[]> {
  const points: Point[] = [];
  const ref = findFieldRef(kindsOf(sandbox.info.description)[def] ?? {}, axis ? `${field}.${axis}` : field);
  const collection = { def, id, fields: [field], maxRows: 10_000, maxBytes: MB };
  for await (const { batch } of new Playback(stream, sandbox).play({}, collection)) {
    for (const kind of batch?.kinds ?? []) {
      if (!ref || ref.columns.length > 1 || ref.type === "string" || ref.type === "json") continue;
      const [read] = cellReaders(kind, ref);
      for (const [row, tick] of kind.tick.entries()) {
        const cell = read?.(row);
        points.push({ tick, value: typeof cell === "bigint" ? cell : Number(cell) });
      }
    }
  }
  return points;
}

/** Those of a subject's points that a player was sent. The game's own rule decides, tick by tick, as it did live. */
export async function sentPoints(
  { stream, sandbox }: OpenSession,
  { id, field }: Subject,
  points: Point[],
  player: string,
  signal: AbortSignal,
): Promise<Point[]> {
  const playback = new Playback(stream, sandbox);
  const mirror = new Mirror();
  const sent: Point[] = [];
  try {
    for (const point of points) {
      signal.throwIfAborted();
      await playback.seek(point.tick);
      mirror.apply(await frameFor(playback, { player }));
      const seated = mirror.players.some((seat) => seat.id === player);
      if (seated && mirror.get(id)?.[field] !== undefined) sent.push(point);
    }
  } finally {
    await playback.close();
  }
  return sent;
}

/** Perf samples by the player whose browser took them, in tick order. */
export type PerfSamples = Map<string, Sample[]>;

export async function readPerf(stream: Stream): Promise<PerfSamples> {
  const perf: PerfSamples = new Map();
  for await (const { header, samples } of stream.tracks()) {
    if (header.kind !== "perf") continue;
    const all = perf.get(header.producer) ?? [];
    for (const sample of samples) all.push(sample);
    perf.set(header.producer, all);
  }
  for (const samples of perf.values()) samples.sort((a, b) => a.tick - b.tick);
  return perf;
}
