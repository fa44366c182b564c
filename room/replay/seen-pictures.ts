import type { InputCue } from "../abi/cue.ts";
import type { Entry } from "../abi/entry.ts";
import { isSameSeen, type Picture } from "../picture/picture.ts";
import type { Rebuilt } from "../picture/rebuilder.ts";
import { type RebuildOptions, rebuildTake, type SeenTake } from "./takes.ts";

/** Pictures are kept this far back. Going further draws their take again from its start. */
const KEPT_SECONDS = 10;
/** A picture that is older than this no longer stands for what was on the screen. */
const STALE_SECONDS = 1;

/** One picture of a player's, drawn again. */
export interface Still {
  picture: Picture;
  /** Of the hashes on both sides of it. With `unhashed`, the track ends before the next one. */
  verdict: "verified" | "differs" | "unhashed";
  /** The `seq` of each input that was aimed by it. */
  aimed: number[];
}

/** A tick, or an input at the tick that played it. */
export type SeenMoment = { tick: number } & Pick<InputCue, "seq" | "seen">;

interface Reading {
  take: SeenTake;
  steps: AsyncGenerator<Rebuilt>;
  /** The take reads its `picturesFrom` as it goes. */
  options: RebuildOptions & { picturesFrom: number };
  stills: Still[];
  /** Every picture up to this tick has been read, and has its verdict. */
  doneTick: number;
  lastMatched: boolean;
}

/** One player's pictures, looked up by moment. It reads on from where it is, and holds a few seconds of them. */
export class SeenPictures {
  readonly #takes: SeenTake[];
  readonly #source: Pick<RebuildOptions, "stream" | "sandbox">;
  readonly #tickRate: number;
  #reading: Reading | undefined;

  /** The takes are one player's, in order. */
  constructor(takes: SeenTake[], { stream, sandbox }: Pick<RebuildOptions, "stream" | "sandbox">) {
    this.#takes = takes;
    this.#source = { stream, sandbox };
    this.#tickRate = stream.header.tickRate;
  }

  /**
   * What the player saw of a tick, or was looking at as they sent an input. Gives nothing if they had no picture,
   * or once `isWanted` says no. Calls must not overlap.
   */
  async find(moment: SeenMoment, isWanted = (): boolean => true): Promise<Still | undefined> {
    const { tick, seq, seen } = moment;
    const reading = await this.#readingFor(tick);
    if (!reading) return undefined;
    while (reading.doneTick < tick) {
      if (!isWanted()) return undefined;
      const { value } = await reading.steps.next().catch((error: unknown) => {
        this.#reading = undefined;
        throw error;
      });
      if (value) this.#add(reading, value);
      else reading.doneTick = Infinity;
    }
    const { stills } = reading;
    if (seq !== undefined) return stills.find(({ aimed }) => aimed.includes(seq));
    if (seen) return stills.find(({ picture }) => isSameSeen(picture.seen, seen));
    const still = stills.findLast(({ picture }) => picture.tick <= tick);
    return still && tick - still.picture.tick <= Math.ceil(STALE_SECONDS * this.#tickRate)
      ? still
      : undefined;
  }

  /** The events of the pictures after one, up to a later one. After a jump, only the later one's. */
  eventsBetween(from: Still | undefined, to: Still): Entry[] {
    const stills = this.#reading?.stills ?? [];
    const [after, last] = [from ? stills.indexOf(from) : -1, stills.indexOf(to)];
    const passed = after >= 0 && after <= last ? stills.slice(after + 1, last + 1) : [to];
    return passed.flatMap(({ picture }) => picture.events);
  }

  async close(): Promise<void> {
    const reading = this.#reading;
    this.#reading = undefined;
    await reading?.steps.return(undefined);
  }

  async #readingFor(tick: number): Promise<Reading | undefined> {
    const take = this.#takes.findLast(({ fromTick }) => fromTick <= tick);
    if (!take) return undefined;
    const before = (seconds: number): number => Math.max(0, tick - Math.ceil(seconds * this.#tickRate));
    // The picture of a tick, and that of a late input, may be from somewhat earlier.
    const isHeld = (this.#reading?.options.picturesFrom ?? 0) <= before(3 * STALE_SECONDS);
    if (this.#reading?.take !== take || !isHeld) await this.close();
    if (!this.#reading) {
      const options = { ...this.#source, picturesFrom: 0 };
      const steps = rebuildTake(take, options);
      this.#reading = { take, steps, options, stills: [], doneTick: -1, lastMatched: true };
    }
    const { options, stills } = this.#reading;
    options.picturesFrom = Math.max(options.picturesFrom, before(KEPT_SECONDS));
    this.#reading.stills = stills.filter(({ picture }) => picture.tick >= options.picturesFrom);
    return this.#reading;
  }

  #add(reading: Reading, step: Rebuilt): void {
    const { stills } = reading;
    if (step.type === "input") stills.at(-1 - step.age)?.aimed.push(step.seq);
    else if (step.type === "picture") {
      if (step.picture) stills.push({ picture: step.picture, verdict: "unhashed", aimed: [] });
    } else {
      const verdict = step.matches && reading.lastMatched ? "verified" : "differs";
      for (const still of stills) if (still.verdict === "unhashed") still.verdict = verdict;
      reading.lastMatched = step.matches;
      // An input was sent before the frame of the tick that played it arrived.
      reading.doneTick = Math.min(stills.at(-1)?.picture.tick ?? 0, step.tick) - 1;
    }
  }
}
