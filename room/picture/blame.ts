import type { Description } from "../abi/description.ts";
import type { Notice, Predictor } from "../abi/predictor.ts";
import type { Stage } from "../abi/simulation.ts";
import type { Correction } from "./corrections.ts";

/** Why a prediction was wrong. docs/netcode.md explains each. */
export type CorrectionCause =
  "late-input" | "other-player" | "hidden-field" | "random" | "server-code" | "resource" | "unknown";

/** No prediction reaches further than this from its frame. */
const KEEP_SECONDS = 4;

/** A hook or a system that changed the room's world at one tick. */
interface RoomAction extends Pick<Stage, "system" | "changes"> {
  tick: number;
  /** What kept the client from doing the same, unless it ran the same code. */
  cause: CorrectionCause | undefined;
}

/** Follows what the room did and what one player's predictor lacked, to say why each of its corrections came about. */
export class Blame {
  readonly #description: Description;
  readonly #player: string;
  readonly #predictor: Predictor;
  #actions: RoomAction[] = [];
  /** By `seq`, the tick that each input was predicted for, until the room has dealt with it. */
  readonly #pending = new Map<number, number>();
  /** The ticks at which the room's inputs of this player were not the predicted ones. */
  #mistimed: number[] = [];
  /** By system or hook. */
  readonly #lacks = new Map<string, CorrectionCause>();

  constructor(description: Description, player: string, predictor: Predictor) {
    this.#description = description;
    this.#player = player;
    this.#predictor = predictor;
  }

  noteInput(seq: number, tick: number): void {
    this.#pending.set(seq, tick);
  }

  noteAck(ack: number): void {
    for (const seq of this.#pending.keys()) if (seq <= ack) this.#pending.delete(seq);
  }

  noteNotice({ kind, system }: Notice): void {
    if (!this.#lacks.has(system)) this.#lacks.set(system, kind === "hidden-read" ? "hidden-field" : "random");
  }

  noteTick(tick: number, stages: Stage[]): void {
    const oldest = tick - KEEP_SECONDS * this.#description.tickRate;
    this.#actions = this.#actions.filter((action) => action.tick > oldest);
    this.#mistimed = this.#mistimed.filter((other) => other > oldest);
    for (const stage of stages) {
      const { system, changes, cue } = stage;
      const cause = this.#causeOfStage(stage, tick);
      if (changes.length > 0) this.#actions.push({ tick, system, changes, cause });
      if (cue?.type === "input" && cue.player === this.#player) this.#pending.delete(cue.seq ?? -1);
    }
    if ([...this.#pending.values()].some((meant) => meant <= tick)) this.#mistimed.push(tick);
  }

  /** The nearest explanation for a prediction made from `fromTick`: in what wrote the field, its entity, or anything. */
  causeOf({ tick, id, field }: Correction, fromTick: number): CorrectionCause {
    const isBetween = (other: number): boolean => other > fromTick && other <= tick;
    const all = this.#actions.filter((action) => isBetween(action.tick));
    const onEntity = all.filter(({ changes }) => changes.some((change) => change.id === id));
    const onField = onEntity.filter(({ changes }) =>
      changes.some((one) => one.id === id && one.field === field),
    );
    const lackOf = (actions: RoomAction[]): CorrectionCause | undefined =>
      actions.map(({ system }) => this.#lacks.get(system)).find(Boolean);
    const relianceOf = (actions: RoomAction[]): CorrectionCause | undefined =>
      actions.map(({ system }) => this.#predictor.reliances?.get(system)).find(Boolean);
    const unforeseen = (actions: RoomAction[]): CorrectionCause | undefined =>
      actions.find(({ cause }) => cause)?.cause;
    return (
      unforeseen(onField) ??
      (this.#mistimed.some(isBetween) ? "late-input" : undefined) ??
      lackOf(onField) ??
      unforeseen(onEntity) ??
      lackOf(onEntity) ??
      unforeseen(all.filter(({ cause }) => cause === "other-player")) ??
      lackOf(all) ??
      relianceOf(onField) ??
      unforeseen(all) ??
      relianceOf(onEntity) ??
      "unknown"
    );
  }

  #causeOfStage({ system, cue }: Stage, tick: number): CorrectionCause | undefined {
    if (!cue) return this.#description.predict?.includes(system) ? undefined : "server-code";
    if (cue.type !== "input" && cue.type !== "join" && cue.type !== "leave") return "server-code";
    if (cue.player !== this.#player) return "other-player";
    // One with no number came from autoplay.
    if (cue.type !== "input" || cue.seq === undefined) return "server-code";
    return (this.#pending.get(cue.seq) ?? Infinity) <= tick ? undefined : "late-input";
  }
}
