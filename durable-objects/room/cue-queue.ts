import type { Cue } from "../../room/abi/cue.ts";
import type { TunableValue } from "../../room/abi/description.ts";
import { TickreelError } from "../../room/errors.ts";
import { MAX_WAITING_BYTES, MAX_WAITING_INPUTS } from "../limits.ts";

type Untimed<C> = C extends Cue ? Omit<C, "tick"> : never;

/** A cue whose tick is not known yet. */
export type WaitingCue = Untimed<Cue>;

/** How an input came. */
export interface Receipt {
  /** The size of its message. */
  bytes?: number;
  /** The tick that is to play it, unless that has passed. */
  dueTick?: number | undefined;
  /** The seat's `seq` before it, which stays the `ack` while this input waits. */
  seqBefore?: number | undefined;
}

interface Waiting extends Receipt {
  cue: WaitingCue;
  dueTick: number;
}

function isInputOf(player: string, cue: WaitingCue): boolean {
  return cue.type === "input" && cue.player === player;
}

/** The cues that wait for a tick. They leave only once that tick is recorded, so a lost sandbox loses none. */
export class CueQueue {
  #waiting: Waiting[] = [];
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

  /** Adds a cue for the next tick, or an early input for its own. A player's cues stay in order. */
  add(cue: WaitingCue, { bytes = 0, dueTick = 0, seqBefore }: Receipt = {}): void {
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
    if (cue.type === "input" || cue.type === "leave") {
      for (const earlier of this.#waiting)
        if (earlier.dueTick > dueTick && isInputOf(cue.player, earlier.cue)) earlier.dueTick = dueTick;
    }
    this.#waiting.push({ cue, bytes, dueTick, seqBefore });
  }

  /** Puts a cue ahead of the others. */
  addFirst(cue: WaitingCue): void {
    this.#waiting.unshift({ cue, dueTick: 0 });
  }

  /** Takes back what `at` gave. */
  restore(cues: Cue[]): void {
    for (const { tick: dueTick, ...cue } of cues)
      this.add(cue, { dueTick, seqBefore: cue.type === "input" && cue.seq ? cue.seq - 1 : undefined });
  }

  /** Every waiting cue, stamped with the tick that is to play it, where this one is the next. */
  at(tick: number): Cue[] {
    return this.#waiting.map(({ cue, dueTick }) => ({ tick: Math.max(tick, dueTick), ...cue }));
  }

  /** The cues that the next tick plays, and the function that forgets them. */
  dueAt(tick: number): { cues: Cue[]; drop(): void } {
    const due = this.#waiting.filter(({ dueTick }) => dueTick <= tick);
    return { cues: due.map(({ cue }) => ({ tick, ...cue })), drop: () => this.#drop(new Set(due)) };
  }

  /** The first tick after this one for which an input waits. */
  dueTickAfter(tick: number): number {
    return this.#waiting.reduce(
      (first, { dueTick }) => (dueTick > tick ? Math.min(first, dueTick) : first),
      Infinity,
    );
  }

  /** A player's first input that still waits once this tick has been played. */
  firstInputAfter(player: string, tick: number): Receipt | undefined {
    return this.#waiting.find(({ cue, dueTick }) => dueTick > tick && isInputOf(player, cue));
  }

  clear(): void {
    this.#waiting = [];
    this.#loads.clear();
  }

  #drop(played: Set<Waiting>): void {
    this.#waiting = this.#waiting.filter((waiting) => !played.has(waiting));
    for (const { cue, bytes = 0 } of played) {
      const load = cue.type === "input" && this.#loads.get(cue.player);
      if (!load) continue;
      load.inputs -= 1;
      load.bytes -= bytes;
      if (load.inputs === 0) this.#loads.delete(cue.player);
    }
  }
}
