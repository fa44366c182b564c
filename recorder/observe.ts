import { isChecksumTick } from "../room/abi/constants.ts";
import type { Description } from "../room/abi/description.ts";
import type { Failure } from "../room/abi/entry.ts";
import type { Snapshot } from "../room/abi/snapshot.ts";
import { describeGame } from "../room/engine/declaration.ts";
import type { Fields } from "../room/engine/field.ts";
import type { LogOptions } from "../room/engine/game.ts";
import { requireStorable, sizeFault } from "../room/engine/keyframe-size.ts";
import { TickreelError } from "../room/errors.ts";
import { MB } from "../room/limits.ts";
import { randomName } from "../room/names.ts";
import { Recorder } from "../room/recording/recorder.ts";
import { OBSERVED_BUILD, type Segment } from "../room/recording/segment.ts";
import { ENGINE_VERSION } from "../room/version.ts";
import { weightOf } from "../room/weight.ts";
import type { ObserveOptions, Observer, Receipt } from "./observer.ts";
import type { Reported } from "./patch.ts";
import { Replica } from "./replica.ts";
import { type Loss, UploadQueue } from "./upload-queue.ts";
import { RollingWindow } from "./window.ts";

const DEFAULT_BUFFER_BYTES = 64 * MB;
/** A frame this heavy may by itself be too large for a segment, so the world is measured at once. */
const HEAVY_FRAME_WEIGHT = 2 * MB;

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
  /** Set once the world has been found too large to store, which ends the session. */
  #oversize: Failure | undefined;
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
      keyframe: requireStorable(this.#replica.snapshot()),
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
    const weight = weightOf(cues);
    if (weight >= HEAVY_FRAME_WEIGHT && !this.#keyframe()) {
      this.#endTooLarge();
      return;
    }
    // The replica is a tick ahead already, so this segment ends without a checksum.
    if (this.#recorder.needsOwnSegment(weight)) this.#send(this.#recorder.close({}));
    const hasChecksum = isChecksumTick(tick, this.#description.tickRate);
    const checksums = hasChecksum ? [{ tick, checksum: this.#replica.checksum() }] : [];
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
    return this.#settle(this.#sendWindow(reason));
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
    // This segment is about to be lost.
    if (!this.#window && !this.#uploads.fits(bytes)) recorder.requestKeyframe();
    const world = { keyframe: () => this.#keyframe(), checksum: () => this.#replica.checksum() };
    this.#send(recorder.closeAt(world, final), bytes);
    if (this.#oversize) this.#endTooLarge();
  }

  #send(segment: Segment, bytes = weightOf(segment)): void {
    if (this.#window) this.#window.add(segment);
    else this.#uploads.send({ game: this.#description.name, segment }, bytes);
  }

  #keyframe(): Snapshot | null {
    const snapshot = this.#replica.snapshot();
    this.#oversize = sizeFault(snapshot);
    return this.#oversize ? null : snapshot;
  }

  /** Ends the session with the fault of its size, at the last tick that was recorded. The game itself plays on. */
  #endTooLarge(): void {
    if (!this.#oversize) return;
    const { tick } = this;
    const { message, system } = this.#oversize;
    this.#recorder.add({ tick, cues: [], checksums: [], log: [], failures: [{ ...this.#oversize, tick }] });
    this.#recorder.note("fault", { message, system }, "error");
    this.#send(this.#recorder.close({ final: true }));
    this.#stopWatchingExit?.();
    const session = this.#sendWindow(message);
    this.#closing = this.#settle(session);
    this.#lose({ session, fromTick: tick + 1, toTick: tick + 1, reason: message });
  }

  /** Sends the rolling window, if there is one, and gives the session that holds the latest ticks. */
  #sendWindow(reason: string): string {
    const segments = this.#window?.save(reason) ?? [];
    // They count as 0 bytes of the buffer, since the window holds them already.
    for (const segment of segments) this.#uploads.send({ game: this.#description.name, segment, reason }, 0);
    return segments[0]?.header.session ?? this.session;
  }

  async #settle(session: string): Promise<Receipt> {
    await this.#uploads.drain();
    // A session that is still open keeps retrying its segments.
    if (this.#closing || this.#window) this.#uploads.abandon();
    const lost = this.#lost.filter((loss) => loss.session === session);
    return { session, lost: lost.sort((a, b) => a.fromTick - b.fromTick).map((loss) => ({ ...loss })) };
  }

  #lose(loss: Loss): void {
    // Nothing can be replayed until there is a keyframe.
    this.#recorder.requestKeyframe();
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
