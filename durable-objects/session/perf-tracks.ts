import { type Sample, TRACK_FORMAT, type TrackSegment } from "../../room/recording/track.ts";
import { MAX_WAITING_SAMPLES } from "../limits.ts";

/** Collects the players' perf samples of one session, and cuts them into track segments. */
export class PerfTracks {
  /** By player, the `seq` of their next track segment. */
  readonly seqs: Map<string, number>;
  readonly #waiting = new Map<string, Sample[]>();

  constructor(seqs: Record<string, number>) {
    this.seqs = new Map(Object.entries(seqs));
  }

  /** Anyone may play, so only the known measurements are kept: each name would become a column. */
  add(player: string, samples: Sample[]): void {
    const waiting = this.#waiting.get(player) ?? [];
    for (const { tick, frameMs = null, drawMs = null, rttMs = null } of samples) {
      if (waiting.length < MAX_WAITING_SAMPLES) waiting.push({ tick, frameMs, drawMs, rttMs });
    }
    if (waiting.length > 0) this.#waiting.set(player, waiting);
  }

  take(session: string): TrackSegment[] {
    const tracks = Array.from(this.#waiting, ([producer, samples]): TrackSegment => {
      const seq = this.seqs.get(producer) ?? 0;
      this.seqs.set(producer, seq + 1);
      samples.sort((a, b) => a.tick - b.tick);
      const startTick = samples[0]?.tick ?? 0;
      return { header: { format: TRACK_FORMAT, session, kind: "perf", producer, seq, startTick }, samples };
    });
    this.#waiting.clear();
    return tracks;
  }
}
