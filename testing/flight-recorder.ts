import { UploadQueue } from "../recorder/upload-queue.ts";
import { RollingWindow } from "../recorder/window.ts";
import type { Seed } from "../room/abi/seed.ts";
import type { Played, Simulation } from "../room/abi/simulation.ts";
import { TickreelError } from "../room/errors.ts";
import { stringifyExact } from "../room/exact-json.ts";
import { MB } from "../room/limits.ts";
import { randomName } from "../room/names.ts";
import { Recorder } from "../room/recording/recorder.ts";
import type { Sink } from "../room/recording/sink.ts";
import { codeText, failureText } from "../room/replay/wording.ts";
import type { Build } from "../room/sandbox/build.ts";

/** The most that may wait for a slow sink. */
const MAX_WAITING_BYTES = 256 * MB;

/** Records a simulation into a rolling window, and sends that to a sink when asked or when something fails. */
export class FlightRecorder {
  readonly #simulation: Simulation;
  readonly #build: Build;
  readonly #recorder: Recorder;
  readonly #window: RollingWindow;
  readonly #uploads: UploadQueue;
  readonly #keepTicks: number;
  /** When each place in the code last caused a save. */
  readonly #savedAt = new Map<string, number>();
  #saves = 0;
  #loss: string | undefined;

  constructor(simulation: Simulation, build: Build, seed: Seed, sink: Sink, keepSeconds: number) {
    const { description } = build.info;
    this.#simulation = simulation;
    this.#build = build;
    this.#window = new RollingWindow(keepSeconds);
    this.#keepTicks = keepSeconds * description.tickRate;
    this.#recorder = new Recorder({
      session: randomName(),
      startedAt: Date.now(),
      build: build.info,
      keyframe: simulation.snapshot(),
      seed,
      keyframeSeconds: Math.min(description.keyframeSeconds, this.#window.keyframeSeconds),
    });
    this.#uploads = new UploadQueue(sink, MAX_WAITING_BYTES, ({ reason }) => {
      this.#loss ??= reason;
    });
  }

  /** Play no further than this before the next `add`. */
  get dueTick(): number {
    return this.#recorder.dueTick;
  }

  add(played: Played): void {
    this.#recorder.add(played);
    if (this.#recorder.due) this.#closeSegment();
    // A failure that comes every tick is saved once for each window's length.
    const fresh = played.failures.filter((failure) => {
      const savedAt = this.#savedAt.get(codeText(failure));
      return savedAt === undefined || failure.tick - savedAt >= this.#keepTicks;
    });
    for (const failure of fresh) this.#savedAt.set(codeText(failure), failure.tick);
    if (!fresh[0]) return;
    this.save(failureText(fresh[0]));
    void this.#settle().then(() => this.#loss && process.emitWarning(this.#lossText()));
  }

  /** Sends the window to the sink, and gives the new session's id. */
  save(reason: string): string {
    this.#saves += 1;
    this.#closeSegment();
    const game = this.#build.info.description.name;
    const segments = this.#window.save(reason);
    for (const segment of segments) {
      this.#uploads.send({ game, segment, build: this.#build, reason }, stringifyExact(segment).length);
    }
    return segments[0]?.header.session ?? "";
  }

  async flush(): Promise<void> {
    await this.#settle();
    if (this.#loss === undefined) return;
    const error = new TickreelError("unavailable", this.#lossText());
    this.#loss = undefined;
    throw error;
  }

  #lossText(): string {
    return `a saved recording did not reach the sink whole: ${this.#loss}`;
  }

  /** Waits for the sink, then gives up on what is left, so that a dead sink does not keep the process alive. */
  async #settle(): Promise<void> {
    const saves = this.#saves;
    await this.#uploads.drain();
    // A save that came during the wait gets a full wait too.
    if (saves === this.#saves) this.#uploads.abandon();
    else await this.#settle();
  }

  #closeSegment(): void {
    this.#window.add(this.#recorder.closeAt(this.#simulation));
  }
}
