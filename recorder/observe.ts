import type { Description } from "../room/abi/description.ts";
import { describeGame } from "../room/engine/declaration.ts";
import type { Fields } from "../room/engine/field.ts";
import type { LogOptions } from "../room/engine/game.ts";
import { TickreelError } from "../room/errors.ts";
import { MB } from "../room/limits.ts";
import { randomName } from "../room/names.ts";
import { Recorder, weightOf } from "../room/recording/recorder.ts";
import { OBSERVED_BUILD } from "../room/recording/segment.ts";
import { ENGINE_VERSION } from "../room/version.ts";
import type { ObserveOptions, Observer, Receipt } from "./observer.ts";
import type { Reported } from "./patch.ts";
import { Replica } from "./replica.ts";
import { type Loss, UploadQueue } from "./upload-queue.ts";
import { RollingWindow } from "./window.ts";

const DEFAULT_BUFFER_BYTES = 64 * MB;

function warnOfLoss({ session, fromTick, reason }: Loss): void {
  console.warn(`tickreel: session ${session} is losing ticks from ${fromTick}: ${reason}`);
}

class Observation implements Observer {
  readonly session = randomName();
  readonly #description: Description;
  readonly #replica: Replica;
  readonly #recorder: Recorder;
  readonly #uploads: UploadQueue;
  readonly #window: RollingWindow | undefined;
  readonly #onLoss: (loss: Loss) => void;
  readonly #lost: Loss[] = [];
  readonly #stopWatchingExit: (() => void) | undefined;
  /** A segment was lost, so nothing can be replayed until there is a keyframe. */
  #broken = false;
  #closing: Promise<Receipt> | undefined;

  constructor({
    sink,
    keepSeconds,
    bufferBytes = DEFAULT_BUFFER_BYTES,
    onLoss = warnOfLoss,
    ...game
  }: ObserveOptions) {
    if (typeof sink?.write !== "function") {
      throw new TickreelError("invalid-request", "observe needs a sink, such as httpSink({ url, token })");
    }
    const description = describeGame(game);
    this.#description = description;
    this.#onLoss = onLoss;
    this.#replica = new Replica(description);
    this.#uploads = new UploadQueue(sink, bufferBytes, (loss) => this.#lose(loss));
    this.#window = keepSeconds === undefined ? undefined : new RollingWindow(keepSeconds);
    this.#recorder = new Recorder({
      session: this.session,
      startedAt: Date.now(),
      build: { hash: OBSERVED_BUILD, engine: ENGINE_VERSION, description },
      keyframe: this.#replica.snapshot(),
      keyframeSeconds: Math.min(description.keyframeSeconds, this.#window?.keyframeSeconds ?? Infinity),
    });
    this.#stopWatchingExit = sink.onExit?.((code) => {
      // Both hand their segments to the sink before they first wait.
      if (code !== 0) void this.save(`the process exited with code ${code}`);
      void this.close();
    });
  }

  get tick(): number {
    return this.#recorder.tick;
  }

  frame(entities: Iterable<Reported>, globals?: Reported): void {
    if (this.#closing) return;
    const cues = this.#replica.advance(entities, globals);
    const tick = this.tick + 1;
    const onTheSecond = tick % Math.ceil(this.#description.tickRate) === 0;
    const checksums = onTheSecond ? [{ tick, checksum: this.#replica.checksum() }] : [];
    this.#recorder.add({ tick, cues, checksums, log: [], failures: [] });
    if (this.#recorder.due) this.#flush();
  }

  log(kind: string, facts?: unknown, options?: LogOptions): void {
    this.#write((world) => world.log(kind, facts, options));
  }

  beginPhase(type: string): void {
    this.#write((world) => world.beginPhase(type));
  }

  endPhase(type: string): void {
    this.#write((world) => world.endPhase(type));
  }

  async save(reason: string): Promise<Receipt> {
    if (!this.#closing) {
      if (!this.#window) this.#recorder.note("save", { reason }, "warning");
      this.#flush();
    }
    const segments = this.#window?.save(reason) ?? [];
    // They weigh nothing more, since the window holds them already.
    for (const segment of segments) this.#uploads.send({ game: this.#description.name, segment, reason }, 0);
    return this.#settle(segments[0]?.header.session ?? this.session);
  }

  close(): Promise<Receipt> {
    if (this.#closing) return this.#closing;
    this.#flush(true);
    this.#stopWatchingExit?.();
    this.#closing = this.#settle(this.session);
    return this.#closing;
  }

  #write(work: Parameters<Replica["write"]>[0]): void {
    if (this.#closing) return;
    this.#recorder.add({
      tick: this.tick,
      cues: [],
      checksums: [],
      log: this.#replica.write(work),
      failures: [],
    });
    if (this.#recorder.due) this.#flush();
  }

  #flush(final = false): void {
    const recorder = this.#recorder;
    const bytes = recorder.weight + weightOf(recorder.open.keyframe);
    const needed = recorder.keyframeDue || this.#broken || !(this.#window || this.#uploads.fits(bytes));
    const keyframe = needed && !final ? this.#replica.snapshot() : undefined;
    const segment = recorder.close({
      checksum: keyframe?.checksum ?? this.#replica.checksum(),
      keyframe,
      final,
    });
    if (this.#window) this.#window.add(segment);
    else this.#uploads.send({ game: this.#description.name, segment }, bytes);
    if (keyframe) this.#broken = false;
  }

  async #settle(session: string): Promise<Receipt> {
    await this.#uploads.drain();
    // A session that goes on keeps trying.
    if (this.#closing || this.#window) this.#uploads.abandon();
    const lost = this.#lost.filter((loss) => loss.session === session);
    return { session, lost: lost.sort((a, b) => a.fromTick - b.fromTick).map((loss) => ({ ...loss })) };
  }

  #lose(loss: Loss): void {
    this.#broken = true;
    const before = this.#lost.at(-1);
    if (before?.session === loss.session && Math.abs(loss.fromTick - before.toTick) <= 1) {
      before.toTick = loss.toTick;
      return;
    }
    this.#lost.push({ ...loss });
    try {
      this.#onLoss(loss);
    } catch {
      // Nothing may throw into the game, or stop the segments that follow.
    }
  }
}

/** Starts recording a game that runs somewhere else, such as a Colyseus room. It reports its state, frame by frame. */
export function observe<E extends Record<string, Fields>, G extends Fields = Record<never, never>>(
  options: ObserveOptions<E, G>,
): Observer<E, G> {
  return new Observation(options);
}
