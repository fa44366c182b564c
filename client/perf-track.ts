import { MAX_SAMPLES_PER_MESSAGE } from "../room/protocol/socket-constants.ts";
import type { Sample } from "../room/recording/track.ts";
import type { Connection } from "./connection.ts";

const SEND_INTERVAL_MS = 1000;

/** What one tick cost a browser: its longest time between two frames, and its longest `draw`. */
export interface Timing {
  tick: number;
  frameMs: number;
  drawMs: number;
}

const rounded = (ms: number): number => Math.round(ms * 100) / 100;

/** Sends timings to the room in batches. It stores them beside the session. */
export class PerfTrack {
  readonly #connection: Connection;
  #session = "";
  #samples: Sample[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  add(session: string, { tick, frameMs, drawMs }: Timing): void {
    const { rttMs } = this.#connection;
    if (session !== this.#session) this.flush();
    this.#session = session;
    this.#samples.push({
      tick,
      frameMs: rounded(frameMs),
      drawMs: rounded(drawMs),
      rttMs: rttMs === undefined ? null : rounded(rttMs),
    });
    this.#timer ??= setTimeout(() => this.flush(), SEND_INTERVAL_MS);
    if (this.#samples.length >= MAX_SAMPLES_PER_MESSAGE) this.flush();
  }

  flush(): void {
    const samples = this.#samples.splice(0);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (samples.length > 0) this.#connection.send({ type: "perf", session: this.#session, samples });
  }
}
