import type { Cue } from "../../room/abi/cue.ts";
import type { TunableValue } from "../../room/abi/description.ts";
import { TickreelError } from "../../room/errors.ts";
import { MAX_WAITING_BYTES, MAX_WAITING_INPUTS } from "../limits.ts";

type Untimed<C> = C extends Cue ? Omit<C, "tick"> : never;

/** A cue whose tick is not known yet. */
export type WaitingCue = Untimed<Cue>;

interface Waiting {
  cue: WaitingCue;
  bytes: number;
}

/** The cues that wait for the next tick. They leave only once that tick is recorded, so a lost sandbox loses none. */
export class CueQueue {
  readonly #waiting: Waiting[] = [];
  readonly #loads = new Map<string, { inputs: number; bytes: number }>();

  get length(): number {
    return this.#waiting.length;
  }

  /** The players that have a seat, but are not in the world yet. */
  get joining(): string[] {
    return this.#waiting.flatMap(({ cue }) => (cue.type === "join" ? cue.player : []));
  }

  /** Whether a join or a leave waits. */
  get changesPlayers(): boolean {
    return this.#waiting.some(({ cue }) => cue.type === "join" || cue.type === "leave");
  }

  /** The values that the waiting tunes will set. */
  get tunes(): [name: string, value: TunableValue][] {
    return this.#waiting.flatMap(({ cue }) => (cue.type === "tune" ? [[cue.name, cue.value]] : []));
  }

  /** `bytes` is the size of the message that brought an input. */
  add(cue: WaitingCue, bytes = 0): void {
    if (cue.type === "input") {
      const load = this.#loads.get(cue.player) ?? { inputs: 0, bytes: 0 };
      if (load.inputs >= MAX_WAITING_INPUTS || load.bytes + bytes > MAX_WAITING_BYTES) {
        throw new TickreelError(
          "too-many",
          `${load.inputs} of your inputs already wait for the next tick; send more once it is played`,
        );
      }
      this.#loads.set(cue.player, { inputs: load.inputs + 1, bytes: load.bytes + bytes });
    }
    this.#waiting.push({ cue, bytes });
  }

  /** Puts a cue ahead of the others. Must not be called while a tick is being played. */
  addFirst(cue: WaitingCue): void {
    this.#waiting.unshift({ cue, bytes: 0 });
  }

  /** The waiting cues, stamped with the tick that is to play them. */
  at(tick: number): Cue[] {
    return this.#waiting.map(({ cue }) => ({ tick, ...cue }));
  }

  /** Forgets the first `count`, or all. */
  drop(count = this.#waiting.length): void {
    const rest = this.#waiting.splice(0).slice(count);
    this.#loads.clear();
    for (const { cue, bytes } of rest) this.add(cue, bytes);
  }
}
