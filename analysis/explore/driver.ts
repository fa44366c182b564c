/* Decides what the players press during one branch of play. */

import type { Cue, Input } from "../../room/abi/cue.ts";
import type { Order } from "./branch.ts";
import type { Chance } from "./chance.ts";
import type { RandomInputs } from "./random-input.ts";

/** A way to play. */
export interface Style {
  /** The game's own bot plays, in place of random inputs. */
  bot: boolean;
  /** The ticks between two looks at the world. */
  stepTicks: number;
  /** How likely a player is to go on as before at each look. */
  persistence: number;
  /** An input is sent every tick, for games where it moves by one step, and not only once. */
  repeats: boolean;
  /** The length of a branch, in a young search. */
  ticks: number;
}

/** From a key press a tick to a direction held for seconds. */
const PACES = [
  { stepTicks: 1, persistence: 0.3, ticks: 8 },
  { stepTicks: 2, persistence: 0.55, ticks: 16 },
  { stepTicks: 3, persistence: 0.7, ticks: 30 },
  { stepTicks: 4, persistence: 0.82, ticks: 60 },
  { stepTicks: 12, persistence: 0.7, ticks: 180 },
];

/** The styles to try on a game. */
export function stylesFor(hasBot: boolean): Style[] {
  const random = PACES.flatMap((pace) => [false, true].map((repeats) => ({ ...pace, bot: false, repeats })));
  const bots = PACES.filter((_, index) => index % 2 === 0).map((pace) => ({
    ...pace,
    bot: true,
    repeats: false,
  }));
  return hasBot ? [...random, ...bots] : random;
}

/** Sends random inputs for the players of one branch. */
export class Driver {
  /** The players that act. The others stand still, as one must on a pressure plate. */
  readonly active: string[];
  readonly #style: Style;
  readonly #chance: Chance;
  readonly #inputs: RandomInputs;
  readonly #hints: Input[];
  readonly #held: Map<string, Input | undefined>;
  #resting: string[];

  /** `hints` are inputs that have led somewhere new before. */
  constructor({ from, style, held }: Order, chance: Chance, inputs: RandomInputs, hints: Input[]) {
    const players = from.players.map(({ id }) => id);
    const alone = chance.flip(0.6) ? chance.pick(players) : undefined;
    this.active = alone === undefined ? players : [alone];
    this.#resting = chance.flip(0.5) ? players.filter((player) => !this.active.includes(player)) : [];
    this.#held = new Map([...held].filter(([player]) => this.active.includes(player)));
    this.#style = style;
    this.#chance = chance;
    this.#inputs = inputs;
    this.#hints = hints;
  }

  /** The cues of the ticks after `fromTick`, up to `toTick`. */
  cues(fromTick: number, toTick: number): Cue[] {
    const cues: Cue[] = [];
    const send = (tick: number, player: string, input: Input | undefined): void => {
      if (input) cues.push({ tick, type: "input", player, input });
    };
    for (const player of this.#resting) send(fromTick + 1, player, this.#release());
    this.#resting = [];
    if (this.#style.bot) return cues;
    for (const player of this.active) {
      const persists = this.#held.has(player) && this.#chance.flip(this.#style.persistence);
      if (!persists) this.#held.set(player, this.#choose());
      if (!persists && this.#chance.flip(0.05)) send(fromTick + 1, player, this.#choose());
      if (!persists || this.#style.repeats) send(fromTick + 1, player, this.#held.get(player));
    }
    for (let tick = fromTick + 2; this.#style.repeats && tick <= toTick; tick++)
      for (const [player, input] of this.#held) send(tick, player, input);
    return cues;
  }

  #choose(): Input | undefined {
    const chance = this.#chance;
    if (chance.flip(0.08)) return chance.flip(0.5) ? this.#release() : undefined;
    const hint = chance.flip(0.6) ? chance.pick(this.#hints) : undefined;
    return hint && chance.flip(0.7) ? hint : this.#inputs.next(hint);
  }

  #release(): Input | undefined {
    const hint = this.#chance.pick(this.#hints);
    return hint && this.#inputs.release(hint.type);
  }
}
