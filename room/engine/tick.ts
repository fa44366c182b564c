import type { Cue } from "../abi/cue.ts";
import { applyCue, wakeIfDue } from "./apply-cue.ts";
import type { Entity, Game } from "./game.ts";
import type { Instance } from "./instance.ts";
import { showValue } from "./values.ts";
import { VISIBLE_READS } from "./visibility.ts";

type Invariant = NonNullable<Game["invariants"]>[string];

function checkInvariant(instance: Instance, name: string, invariant: Invariant): void {
  const { state, world } = instance;
  try {
    const message: unknown = instance.read("an invariant only reads the world", name, () => invariant(world));
    if (!message) {
      if (state.broken.size > 0) state.broken.delete(name);
    } else if (typeof message !== "string") {
      throw new TypeError(`an invariant returns a message or nothing, but got ${showValue(message)}`);
    } else if (!state.broken.has(name)) {
      state.broken.add(name);
      instance.fail(instance.failureAt("invariant", name, message, invariant));
    }
  } catch (thrown) {
    instance.fail(instance.faultOf(name, thrown, invariant));
  }
}

/** Adds the tick that has just ended to the history, if the game keeps one. A replay runs `visible` for this too. */
export function recordHistory(instance: Instance): void {
  const { state, game, world } = instance;
  if (!state.history || state.ended === "fault") return;
  // Every id of the history's newest tick is of a living entity.
  const isHidden = (player: string, id: number): boolean =>
    !game.visible?.(world, player, world.get(id) as Entity);
  state.history.record(state.tick, (ids) => {
    if (!game.visible) return undefined;
    try {
      return instance.read(VISIBLE_READS, null, () =>
        state.players.map(({ id: player }) => ({ player, hidden: ids.filter((id) => isHidden(player, id)) })),
      );
    } catch (thrown) {
      instance.fail(instance.faultOf("visible", thrown, game.visible));
      return [];
    }
  });
}

/**
 * Gives the function that plays an instance's next tick: its cues in order, `onWake`, the systems, then the invariants.
 * The cues that were applied are added to `applied`.
 */
export function ticker(instance: Instance): (cues: readonly Cue[], applied?: Cue[]) => void {
  const { state, game, world, outcome } = instance;
  const invariants = Object.entries(game.invariants ?? {}).map(([name, invariant]) => ({ name, invariant }));
  const systems = Object.entries(game.systems ?? {}).map(([name, system]) => ({
    name,
    system,
    work: (): void => system.call(game.systems, world),
  }));
  return (cues, applied) => {
    state.tick += 1;
    for (const cue of cues) {
      if (state.ended === "fault") return;
      const result = applyCue(instance, cue);
      if (typeof result === "string") outcome.lists.unsupported.push({ cue, reason: result });
      else applied?.push(result);
    }
    wakeIfDue(instance);
    for (const { name, system, work } of systems) {
      if (state.ended !== "fault") instance.write(name, system, null, work);
    }
    for (const { name, invariant } of invariants) {
      if (state.ended !== "fault") checkInvariant(instance, name, invariant);
    }
    recordHistory(instance);
  };
}
