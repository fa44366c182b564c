import { effect, type Signal, signal, untracked } from "@preact/signals";
import { glideMs, Scene } from "../../client/scene.ts";
import type { Frame, Viewer } from "../../room/abi/frame.ts";
import { parseExact } from "../../room/exact-json.ts";
import type { Speed } from "../../room/protocol/socket.ts";
import type { TickRange } from "../../room/recording/stream.ts";
import { type Fidelity, Playback } from "../../room/replay/playback.ts";
import type { Replay } from "./recording.ts";

/** After a longer wait, such as in a hidden tab, play goes on from where it was. */
const MAX_FRAME_MS = 250;

/** What has changed for a viewer since its last frame of this playback. */
export async function frameFor(playback: Playback, viewer: Viewer): Promise<Frame> {
  const [text = ""] = await playback.simulation.visibleTo([viewer]);
  // The engine wrote it, and the page only shows what it holds.
  return parseExact(String(text)) as Frame;
}

/** Plays a recording onto a scene. Of the ticks asked for while it is busy, it shows only the last. */
export class ReplayPlayer {
  /** The tick and the point of view on show and, while paused, the world's checksum. It is replaced whenever the scene changes. */
  readonly shown: Signal<{ tick: number; viewer?: string | null; checksum?: string }>;
  readonly playing = signal(false);
  readonly speed = signal<Speed>(1);
  /** The player whose point of view is on show. Null sees everything. */
  readonly viewer: Signal<string | null>;
  readonly error = signal<unknown>();
  /** Met on the way to the ticks that were shown. A game whose keyframes miss something has them only after a seek. */
  readonly divergences = signal<Fidelity["divergences"]>([]);
  /** It is at the last tick because play ran out, and not because the reader went there. */
  ranOut = false;
  readonly scene = new Scene();
  readonly range: TickRange;
  readonly tickRate: number;
  readonly #playback: Playback;
  /** The playhead, in fractional ticks. The picture may be a moment behind. */
  #position: number;
  #wanted: { tick: number; jump: boolean } | undefined;
  #busy = false;
  #animation = 0;

  constructor({ stream, sandbox }: Pick<Replay, "stream" | "sandbox">, viewer: string | null) {
    const playback = new Playback(stream, sandbox);
    const { stretches, gaps } = playback.coverage;
    const fromTick = Math.min(...[stretches[0], gaps[0]].flatMap((part) => part?.fromTick ?? []));
    this.shown = signal({ tick: fromTick });
    this.viewer = signal(viewer);
    this.#playback = playback;
    this.#position = fromTick;
    this.range = { fromTick, toTick: Math.max(fromTick, stream.index.at(-1)?.endTick ?? 0) };
    this.tickRate = stream.header.tickRate;
  }

  /** The tick that is on show, or is about to be. */
  get playhead(): number {
    return Math.floor(this.#position);
  }

  /** The nearest tick that can be replayed. From inside a gap, that is the next one in this direction. */
  playable(tick: number, backward = false): number {
    const { stretches } = this.#playback.coverage;
    const before = stretches.findLast(({ fromTick }) => fromTick <= tick);
    const after = stretches.find(({ toTick }) => toTick >= tick);
    const stretch = backward ? (before ?? after) : (after ?? before);
    return stretch ? Math.min(Math.max(tick, stretch.fromTick), stretch.toTick) : tick;
  }

  #seek(tick: number): void {
    this.#go(this.playable(Math.round(tick)), true);
  }

  /** Pauses at a tick. */
  visit(tick: number): void {
    this.#stop();
    this.#seek(tick);
  }

  /** Pauses, and moves by some ticks either way. */
  step(ticks: number): void {
    this.#stop();
    const from = this.playhead;
    const to = this.playable(from + ticks, ticks < 0);
    this.#go(to, to !== from + 1);
  }

  play(): void {
    if (this.playing.value) return;
    if (this.#position >= this.playable(this.range.toTick)) this.#seek(this.range.fromTick);
    this.playing.value = true;
    let lastMs: number | undefined;
    const advance = (nowMs: number): void => {
      this.#animation = requestAnimationFrame(advance);
      const seconds = Math.min(nowMs - (lastMs ?? nowMs), MAX_FRAME_MS) / 1000;
      lastMs = nowMs;
      const from = this.playhead;
      const position = this.#position + seconds * this.tickRate * this.speed.value;
      const tick = this.playable(Math.floor(position));
      if (tick >= this.playable(this.range.toTick)) this.#stop();
      if (tick !== from || !this.playing.value) this.#go(tick, tick > position);
      if (tick === Math.floor(position)) this.#position = position;
      this.ranOut = !this.playing.value;
    };
    this.#animation = requestAnimationFrame(advance);
  }

  pause(): void {
    this.#stop();
    this.#go(this.playhead, false);
  }

  toggle(): void {
    if (this.playing.value) this.pause();
    else this.play();
  }

  lookAs(viewer: string | null): void {
    this.scene.withdraw();
    this.viewer.value = viewer;
    this.#seek(this.playhead);
  }

  /** Shows whatever tick and point of view another player shows, until the result is called. */
  follow(leader: ReplayPlayer): () => void {
    return effect(() => {
      const { tick } = leader.shown.value;
      const viewer = leader.viewer.value;
      untracked(() => {
        const [from, to, playing] = [this.#position, this.playable(tick), leader.playing.value];
        this.playing.value = playing;
        this.speed.value = leader.speed.value;
        if (viewer !== this.viewer.value) this.lookAs(viewer);
        this.#go(to, !this.scene.hasBegun || to < from || (!playing && to > from + 1));
      });
    });
  }

  #stop(): void {
    cancelAnimationFrame(this.#animation);
    this.playing.value = false;
  }

  #go(tick: number, jump: boolean): void {
    this.ranOut = false;
    this.#position = tick;
    this.#wanted = { tick, jump: jump || (this.#wanted?.jump ?? false) };
    if (!this.#busy) void this.#work();
  }

  async #work(): Promise<void> {
    this.#busy = true;
    for (let wanted = this.#wanted; wanted; wanted = this.#wanted) {
      this.#wanted = undefined;
      try {
        await this.#show(wanted.tick, wanted.jump || this.error.value !== undefined);
      } catch (error) {
        // A damaged segment is found only when it is read, and becomes a gap.
        if (this.playable(wanted.tick) !== wanted.tick) this.#seek(wanted.tick);
        else {
          this.#stop();
          this.error.value = error;
        }
      }
    }
    this.#busy = false;
  }

  async #show(tick: number, jump: boolean): Promise<void> {
    const playback = this.#playback;
    const from = playback.tick;
    // Playing on, unlike a seek, never skips to a keyframe, so the view misses no event.
    if (jump) await playback.seek(tick);
    else for await (const _step of playback.play({ fromTick: from, toTick: tick }));
    const [viewer, playing] = [this.viewer.value, this.playing.value];
    const frame = await frameFor(playback, { player: viewer, whole: jump });
    const checksum = playing ? undefined : await playback.simulation.checksum();
    if (viewer !== this.viewer.value) return;
    this.scene.show(frame, playing && !jump ? glideMs(tick - from, this.tickRate * this.speed.value) : 0);
    this.shown.value = { tick: playback.tick, viewer, checksum };
    this.error.value = undefined;
    const { divergences } = playback.fidelity;
    if (divergences.length !== this.divergences.value.length) this.divergences.value = divergences;
  }
}
