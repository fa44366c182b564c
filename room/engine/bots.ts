import type { Cue } from "../abi/cue.ts";
import type { BotOrders } from "../abi/simulation.ts";
import { messageOf } from "../errors.ts";
import { readInput } from "./input.ts";
import type { Instance } from "./instance.ts";
import { factsText } from "./log.ts";
import { showValue } from "./values.ts";

/** Asks the game's bot what each of its players sends. */
export class Bots {
  readonly #instance: Instance;
  readonly #warned = new Set<string>();
  /** Players whose bot threw. It stays off until the host has stopped asking for it, and asks anew. */
  readonly #disabled = new Set<string>();

  constructor(instance: Instance) {
    this.#instance = instance;
  }

  /** The cues for the next tick: the bots' inputs, and a fault where one threw. */
  cues({ players, seed = 0, disableOnFault = false }: BotOrders): Cue[] {
    const instance = this.#instance;
    const { state, game, world } = instance;
    const tick = state.tick + 1;
    const cues: Cue[] = [];
    for (const player of this.#disabled) if (!players.includes(player)) this.#disabled.delete(player);
    for (const [seat, { id: player }] of state.players.entries()) {
      if (!players.includes(player) || this.#disabled.has(player)) continue;
      try {
        const ask = (): unknown => game.bot?.(world, player, world.random) ?? [];
        const sent = instance.read("a bot only reads the world", "bot", ask, [seed, seat]);
        if (!Array.isArray(sent))
          throw new TypeError(`a bot returns an array of inputs, but got ${showValue(sent)}`);
        for (const input of sent) cues.push(...this.#accept(tick, player, input));
      } catch (thrown) {
        const failure = { ...instance.faultOf("bot", thrown, game.bot, !disableOnFault), tick };
        if (!disableOnFault) return [...cues, { tick, type: "fault", failure }];
        this.#disabled.add(player);
        cues.push({ tick, type: "fault", failure, player });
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
