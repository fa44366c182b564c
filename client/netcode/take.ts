import type { Input } from "../../room/abi/cue.ts";
import type { Frame } from "../../room/abi/frame.ts";
import type { Seen } from "../../room/abi/history.ts";
import {
  type Composed,
  Compositor,
  type CompositorOptions,
  MAX_INPUT_AGE,
} from "../../room/picture/compositor.ts";
import {
  type Clocks,
  hashPicture,
  isSameSeen,
  type Picture,
  STEPS_PER_MS,
} from "../../room/picture/picture.ts";
import { TRACK_VERSION, TrackWriter } from "../../room/picture/track.ts";
import { MAX_SEEN_PART_LENGTH } from "../../room/protocol/socket-constants.ts";
import type { SeenPart } from "../../room/recording/track.ts";
import { encode } from "../connection.ts";
import type { Pending } from "./news.ts";

const HASH_STEPS = 1000 * STEPS_PER_MS;
/** Pictures that are asked for closer together than this are one picture. */
const MIN_INTERVAL_STEPS = 2 * STEPS_PER_MS;

/** An unbroken run of live pictures, from a whole frame on. It writes every step of its compositor to a track. */
export class Take {
  readonly #id = Math.floor(Math.random() * 2 ** 31);
  readonly #compositor: Compositor;
  readonly #writer = new TrackWriter();
  readonly #onPart: (part: SeenPart) => void;
  /** Characters that have been handed over. */
  #written = 0;
  #last: { clocks: Clocks; picture: Picture; isHashed: boolean } | undefined;
  #hasNews = false;
  #hashedAt: number | undefined;
  /** Of the latest pictures, newest first. */
  #seens: Seen[] = [];
  #frameTick = 0;

  constructor(options: CompositorOptions, onPart: (part: SeenPart) => void) {
    this.#compositor = new Compositor(options);
    this.#onPart = onPart;
  }

  get picture(): Picture | undefined {
    return this.#last?.picture;
  }

  receive(frame: Frame): void {
    this.#frameTick = frame.tick;
    this.#hasNews = true;
    this.#compositor.receive(frame);
    this.#writer.add({ type: "frame", tick: frame.tick, ack: frame.ack, whole: frame.whole });
    // A hidden tab has frames and no pictures.
    if (this.#writer.length > MAX_SEEN_PART_LENGTH) this.flush();
  }

  send({ seq, tick = this.#frameTick + 1, input, seen }: Pending): void {
    const age = Math.max(0, seen ? this.#seens.findIndex((drawn) => isSameSeen(drawn, seen)) : 0);
    this.#hasNews = true;
    this.#compositor.send({ seq, tick, input, age });
    this.#writer.add({ type: "input", seq, tick, age });
  }

  /** Gives nothing if the last picture still stands. */
  compose(time: number, clocksAt: (time: number) => Clocks): Composed | undefined {
    const last = this.#last;
    if (last && !this.#hasNews && time - last.clocks.time < MIN_INTERVAL_STEPS) return undefined;
    const clocks = clocksAt(Math.max(time, last?.clocks.time ?? 0));
    const isStill = clocks.past === last?.clocks.past && clocks.present === last.clocks.present;
    if (isStill && !this.#hasNews && !this.#compositor.isSettling) {
      if (clocks.time - (this.#hashedAt ?? 0) >= HASH_STEPS) this.flush();
      return undefined;
    }
    const composed = this.#compositor.compose(clocks);
    this.#writer.add({ type: "picture", ...clocks });
    this.#last = { clocks, picture: composed.picture, isHashed: false };
    this.#seens = [composed.picture.seen, ...this.#seens.slice(0, MAX_INPUT_AGE)];
    this.#hasNews = false;
    this.#hashedAt ??= clocks.time;
    if (clocks.time - this.#hashedAt >= HASH_STEPS) this.flush();
    return composed;
  }

  /** Notes the value of an input that this session's recording may lack. */
  noteLost(seq: number, input: Input): void {
    this.#writer.add({ type: "lost", seq, json: encode(input) });
  }

  /** Has the next picture hand over the track, since it may be the last for a while. */
  flushSoon(): void {
    this.#hashedAt = -Infinity;
    this.#hasNews = true;
  }

  /** Hands over the track so far, with the last picture's hash. One that has had no picture waits. */
  flush(): void {
    const last = this.#last;
    if (!last) return;
    if (!last.isHashed) this.#writer.add({ type: "hash", hash: hashPicture(last.picture) });
    last.isHashed = true;
    this.#hashedAt = last.clocks.time;
    const text = this.#writer.take();
    for (let at = 0; at < text.length; at += MAX_SEEN_PART_LENGTH) {
      const part = text.slice(at, at + MAX_SEEN_PART_LENGTH);
      this.#onPart({ version: TRACK_VERSION, take: this.#id, at: this.#written + at, text: part });
    }
    this.#written += text.length;
  }
}
