import type { Timing } from "../../client/mount/messages.ts";
import { MAX_SAMPLES_PER_MESSAGE } from "../../room/protocol/socket.ts";
import type { Sample } from "../../room/recording/track.ts";
import type { Seat } from "./seat.ts";

const SEND_INTERVAL_MS = 1000;

const rounded = (ms: number): number => Math.round(ms * 100) / 100;

/** Sends what each tick cost this browser to the room, which stores it beside the session. */
export class PerfTrack {
  readonly #seat: Seat;
  #session: string | undefined;
  #samples: Sample[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(seat: Seat) {
    this.#seat = seat;
  }

  add({ tick, frameMs, drawMs }: Timing): void {
    const { status, rttMs } = this.#seat.state.value;
    if (status?.session !== this.#session) this.flush();
    this.#session = status?.session;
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
    if (this.#session && samples.length > 0)
      this.#seat.send({ type: "perf", session: this.#session, samples });
  }
}
