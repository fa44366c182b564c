import { type Sample, type SeenPart, TRACK_FORMAT, type TrackSegment } from "../../room/recording/track.ts";
import { MAX_WAITING_SAMPLES, MAX_WAITING_SEEN_BYTES } from "../limits.ts";

/** What a part's JSON takes beside its text. */
const PART_OVERHEAD = 64;

/** Collects what the players' clients say of one session, and cuts it into track segments. */
export class Tracks {
  /** The `seq` of each track's next segment. A perf track goes by its player, and another by its kind too. */
  readonly seqs: Map<string, number>;
  readonly #samples = new Map<string, Sample[]>();
  readonly #seen = new Map<string, { startTick: number; parts: SeenPart[]; bytes: number }>();

  constructor(seqs: Record<string, number>) {
    this.seqs = new Map(Object.entries(seqs));
  }

  /** Anyone may play, so only the known measurements are kept: each name would become a column. */
  addSamples(player: string, samples: Sample[]): void {
    const waiting = this.#samples.get(player) ?? [];
    for (const { tick, frameMs = null, drawMs = null, rttMs = null } of samples) {
      if (waiting.length < MAX_WAITING_SAMPLES) waiting.push({ tick, frameMs, drawMs, rttMs });
    }
    if (waiting.length > 0) this.#samples.set(player, waiting);
  }

  /** A part that follows on from the last one joins it. */
  addSeen(player: string, { version, take, at, text }: SeenPart, tick: number): void {
    const waiting = this.#seen.get(player) ?? { startTick: tick, parts: [], bytes: 0 };
    const last = waiting.parts.at(-1);
    const follows = last?.take === take && last.at + last.text.length === at;
    waiting.bytes += text.length + (follows ? 0 : PART_OVERHEAD);
    if (waiting.bytes > MAX_WAITING_SEEN_BYTES) return;
    if (follows) last.text += text;
    else waiting.parts.push({ version, take, at, text });
    this.#seen.set(player, waiting);
  }

  take(session: string): TrackSegment[] {
    const header = (kind: string, producer: string, startTick: number): TrackSegment["header"] => {
      const key = kind === "perf" ? producer : `${kind}/${producer}`;
      const seq = this.seqs.get(key) ?? 0;
      this.seqs.set(key, seq + 1);
      return { format: TRACK_FORMAT, session, kind, producer, seq, startTick };
    };
    const tracks: TrackSegment[] = [];
    for (const [player, samples] of this.#samples) {
      samples.sort((a, b) => a.tick - b.tick);
      tracks.push({ header: header("perf", player, samples[0]?.tick ?? 0), samples });
    }
    for (const [player, { startTick, parts }] of this.#seen)
      tracks.push({ header: header("seen", player, startTick), samples: [], parts });
    this.#samples.clear();
    this.#seen.clear();
    return tracks;
  }
}
