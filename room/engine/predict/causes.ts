import type { Cue } from "../../abi/cue.ts";
import type { Description } from "../../abi/description.ts";
import { SPECTATOR } from "../../abi/frame.ts";
import type { Row } from "../row.ts";

/** Why predicted code spawned an entity. A room and a client that run the same code give it the same `text`. */
interface Cause {
  text: string;
  tick: number;
  /** The only player who can have predicted it, if an input spawned it. */
  player: string | undefined;
}

/** The tick in a system's cause, and the rest of it. An input's cause has no tick. */
export function splitCause(text: string): { tick: number; what: string } | undefined {
  const [, tick, what] = /^tick (\d+) (.*)$/s.exec(text) ?? [];
  return what === undefined ? undefined : { tick: Number(tick), what };
}

/** Names each spawn of predicted code by its cause, so that a client can tell which of the room's entities is its own. */
export class SpawnCauses {
  readonly #description: Description;
  readonly #causes = new WeakMap<Row, Cause>();
  /** The running call, if clients run it too. */
  #call: { system: string; tick: number; input: { seq: number; player: string } | undefined } | undefined;
  /** Spawns in that call, by kind and owner, so that one which a client could not predict shifts few others. */
  readonly #counts = new Map<string, number>();

  constructor(description: Description) {
    this.#description = description;
  }

  /** A hook or a system is about to run. */
  begin(system: string, cue: Cue | null, tick: number): void {
    if (this.#counts.size > 0) this.#counts.clear();
    const input =
      cue?.type === "input" && cue.seq !== undefined ? { seq: cue.seq, player: cue.player } : undefined;
    const isPredicted = cue ? input !== undefined : this.#description.predict?.includes(system);
    this.#call = isPredicted ? { system, tick, input } : undefined;
  }

  /** Runs code that clients leave out. Its spawns have no cause, and are not counted. */
  without<T>(work: () => T): T {
    const call = this.#call;
    this.#call = undefined;
    try {
      return work();
    } finally {
      this.#call = call;
    }
  }

  noteSpawn(row: Row): void {
    if (!this.#call) return;
    const { system, tick, input } = this.#call;
    const group = row.owner === null ? row.layout.def : `${row.layout.def} of ${row.owner}`;
    const count = (this.#counts.get(group) ?? 0) + 1;
    this.#counts.set(group, count);
    const call = input ? `input ${input.seq}` : `tick ${tick} ${system}`;
    this.#causes.set(row, { text: `${call}: ${group} #${count}`, tick, player: input?.player });
  }

  /** An entity's cause, if this viewer may still hold a prediction of it. None reaches further than a second. */
  shownTo(viewer: string | null, row: Row, tick: number): string | undefined {
    const cause = viewer === null || viewer === SPECTATOR ? undefined : this.#causes.get(row);
    if (!cause || tick - cause.tick > this.#description.tickRate) return undefined;
    return cause.player === undefined || cause.player === viewer ? cause.text : undefined;
  }

  of(row: Row): string | undefined {
    return this.#causes.get(row)?.text;
  }
}
