import type { Frame } from "../abi/frame.ts";
import { unzigzag, zigzag } from "../zigzag.ts";
import type { AimedInput } from "./compositor.ts";
import type { Clocks } from "./picture.ts";

/*
 * The steps of a compositor as text, less what a recording has already: frames' contents and inputs' values. It is a
 * run of whole numbers, each a code or its argument. The usual picture takes one character. See docs/formats.md.
 */

/** Of the text, and of the pictures that follow from it. A take of another version is not rebuilt. */
export const TRACK_VERSION = 1;

/** A step as a track has it, the hash of the picture before, or an earlier input that never reached the room. */
export type TrackStep =
  | ({ type: "frame" } & Pick<Frame, "tick" | "ack" | "whole">)
  | ({ type: "input" } & Omit<AimedInput, "input">)
  | ({ type: "picture" } & Clocks)
  | { type: "hash"; hash: number }
  | { type: "lost"; seq: number; json: string };

const CODES = { frames: 0, skip: 1, whole: 2, ack: 3, input: 4, seq: 5, age: 6, hash: 7, lost: 12 };
const CLOCKS = [
  { name: "past", rate: 8, shift: 9 },
  { name: "present", rate: 10, shift: 11 },
] as const;
/** From here up a code is a picture, with the change of its interval and the frames that came before it. */
const PICTURE = 13;
const FRAMES_IN_PICTURE = 3;

/** A number's last digit is from "#" to "[", and its others from "]" to "~". JSON escapes none of them. */
const [LAST_DIGIT, LAST_BASE, DIGIT, BASE] = [35, 57, 93, 34];

function spell(value: number): string {
  let text = String.fromCharCode(LAST_DIGIT + (value % LAST_BASE));
  for (let rest = Math.floor(value / LAST_BASE); rest > 0; rest = Math.floor(rest / BASE))
    text = String.fromCharCode(DIGIT + (rest % BASE)) + text;
  return text;
}

function* numbersIn(text: string): Generator<number, undefined> {
  let rest = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= DIGIT) rest = rest * BASE + code - DIGIT;
    else {
      const value = rest * LAST_BASE + code - LAST_DIGIT;
      if (!Number.isSafeInteger(value) || value < 0) return;
      yield value;
      rest = 0;
    }
  }
}

/** What both ends know from the steps so far. Each clock is taken to run on at its rate. */
class Context {
  tick = 0;
  ack = 0;
  seq = 0;
  interval = 0;
  clocks: Clocks = { time: 0, past: 0, present: 0 };
  readonly rates = { past: 0, present: 0 };
}

/** Writes one take's steps. */
export class TrackWriter {
  readonly #known = new Context();
  #text = "";
  /** Frames that are not written yet. */
  #frames = 0;

  /** Of the text that waits to be taken. */
  get length(): number {
    return this.#text.length;
  }

  add(step: TrackStep): void {
    const known = this.#known;
    if (step.type === "frame") {
      const { tick, ack = known.ack, whole } = step;
      if (tick !== known.tick + 1) this.#write(CODES.skip, zigzag(tick - known.tick - 1));
      if (ack !== known.ack) this.#write(CODES.ack, zigzag(ack - known.ack));
      if (whole) this.#write(CODES.whole);
      Object.assign(known, { tick, ack });
      this.#frames += 1;
    } else if (step.type === "input") {
      if (step.seq !== known.seq + 1) this.#write(CODES.seq, zigzag(step.seq - known.seq - 1));
      if (step.age > 0) this.#write(CODES.age, step.age);
      this.#write(CODES.input, zigzag(step.tick - known.tick));
      known.seq = step.seq;
    } else if (step.type === "hash") this.#write(CODES.hash, step.hash);
    else if (step.type === "lost") {
      this.#write(CODES.lost, step.seq, step.json.length);
      for (let at = 0; at < step.json.length; at++) this.#write(step.json.charCodeAt(at));
    } else this.#addPicture(step);
  }

  /** The text since the last call. */
  take(): string {
    const text = this.#text;
    this.#text = "";
    return text;
  }

  #addPicture(clocks: Clocks): void {
    const known = this.#known;
    const interval = clocks.time - known.clocks.time;
    const frames = this.#frames < FRAMES_IN_PICTURE ? this.#frames : 0;
    this.#frames -= frames;
    for (const { name, rate, shift } of CLOCKS) {
      const moved = clocks[name] - known.clocks[name];
      const unexpected = moved - known.rates[name] * interval;
      if (unexpected === 0) continue;
      if (moved >= 0 && moved % interval === 0) {
        this.#write(rate, zigzag(unexpected / interval));
        known.rates[name] = moved / interval;
      } else this.#write(shift, zigzag(unexpected));
    }
    this.#write(PICTURE + zigzag(interval - known.interval) * FRAMES_IN_PICTURE + frames);
    Object.assign(known, { interval, clocks });
  }

  #write(...numbers: number[]): void {
    if (this.#frames > 0) this.#text += spell(CODES.frames) + spell(this.#frames);
    this.#frames = 0;
    this.#text += numbers.map(spell).join("");
  }
}

/** The steps of one take. The text is a client's claim: any text gives steps, and they need not make sense. */
export function* readTrack(text: string): Generator<TrackStep> {
  const numbers = numbersIn(text);
  let isAtEnd = false;
  const argument = (): number => {
    const { value } = numbers.next();
    isAtEnd = value === undefined;
    return value ?? 0;
  };
  const known = new Context();
  let [isWhole, age] = [false, 0];
  function* frames(count: number): Generator<TrackStep> {
    for (let left = count; left > 0; left--, isWhole = false)
      yield { type: "frame", tick: ++known.tick, ack: known.ack, ...(isWhole && { whole: true }) };
  }
  for (const code of numbers) {
    const clock = CLOCKS.find(({ rate, shift }) => code === rate || code === shift);
    if (code >= PICTURE) {
      yield* frames((code - PICTURE) % FRAMES_IN_PICTURE);
      known.interval += unzigzag(Math.floor((code - PICTURE) / FRAMES_IN_PICTURE));
      known.clocks.time += known.interval;
      for (const { name } of CLOCKS) known.clocks[name] += known.rates[name] * known.interval;
      yield { type: "picture", ...known.clocks };
    } else if (clock) (code === clock.rate ? known.rates : known.clocks)[clock.name] += unzigzag(argument());
    else if (code === CODES.frames) yield* frames(argument());
    else if (code === CODES.skip) known.tick += unzigzag(argument());
    else if (code === CODES.whole) isWhole = true;
    else if (code === CODES.ack) known.ack += unzigzag(argument());
    else if (code === CODES.seq) known.seq += unzigzag(argument());
    else if (code === CODES.age) age = argument();
    else if (code === CODES.hash) {
      const hash = argument();
      // A take may be cut anywhere.
      if (!isAtEnd) yield { type: "hash", hash };
    } else if (code === CODES.lost) {
      const seq = argument();
      let json = "";
      for (let left = argument(); left > 0 && !isAtEnd; left--) json += String.fromCharCode(argument());
      yield { type: "lost", seq, json };
    } else {
      yield { type: "input", seq: ++known.seq, tick: known.tick + unzigzag(argument()), age };
      age = 0;
    }
  }
}
