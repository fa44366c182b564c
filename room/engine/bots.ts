import type { Cue } from "../abi/cue.ts";
import type { Turn } from "../abi/simulation.ts";
import { messageOf } from "../errors.ts";
import { readInput } from "./input.ts";
import type { Instance } from "./instance.ts";
import { factsText } from "./log.ts";
import { showValue } from "./values.ts";

/** Asks the game's bot what each of its players sends. */
export class Bots {
  readonly #instance: Instance;
  readonly #warned = new Set<string>();

  constructor(instance: Instance) {
    this.#instance = instance;
  }

  /** The cues for the next tick: the bots' inputs, then a fault if the bot threw. */
  cues({ players, seed = 0 }: NonNullable<Turn["bots"]>): Cue[] {
    const instance = this.#instance;
    const { state, game, world } = instance;
    const tick = state.tick + 1;
    const cues: Cue[] = [];
    for (const [seat, { id: player }] of state.players.entries()) {
      if (!players.includes(player)) continue;
      try {
        const ask = (): unknown => game.bot?.(world, player, world.random) ?? [];
        const sent = instance.read("a bot only reads the world", "bot", ask, [seed, seat]);
        if (!Array.isArray(sent))
          throw new TypeError(`a bot returns an array of inputs, but got ${showValue(sent)}`);
        for (const input of sent) cues.push(...this.#accept(tick, player, input));
      } catch (thrown) {
        return [
          ...cues,
          { tick, type: "fault", failure: { ...instance.faultOf("bot", thrown, game.bot), tick } },
        ];
      }
    }
    return cues;
  }

  #accept(tick: number, player: string, sent: unknown): Cue[] {
    const { state, outcome } = this.#instance;
    try {
      return [{ tick, type: "input", player, input: readInput(state.description, sent), bot: true }];
    } catch (error) {
      // A bot has no socket to be told on. It is likely to repeat itself every tick, so the log says it once.
      if (!this.#warned.has(player)) {
        const facts = factsText({ player, message: messageOf(error) });
        outcome.add({
          tick,
          kind: "input-refused",
          severity: "warning",
          by: "room",
          source: "bot",
          entity: null,
          facts,
        });
      }
      this.#warned.add(player);
      return [];
    }
  }
}
