import type { Cue, InputCue } from "../abi/cue.ts";
import { SPECTATOR } from "../abi/frame.ts";
import { messageOf } from "../errors.ts";
import type { Input } from "./game.ts";
import { copyInput, readInput } from "./input.ts";
import type { Instance } from "./instance.ts";
import { renameFields } from "./migration.ts";
import { applyNumbers } from "./packed-numbers.ts";
import { applyPatch } from "./snapshot.ts";

/**
 * Applies one cue. It is the only way into a simulation, for the live room and for every replay.
 * Gives the cue as it should be recorded, or the reason that this game cannot apply it.
 */
export function applyCue(instance: Instance, cue: Cue): Cue | string {
  const { state, game, world, outcome } = instance;
  switch (cue.type) {
    case "join": {
      const { player, name, bot = false } = cue;
      if (state.hasPlayer(player)) return `player ${player} has already joined`;
      if (player === SPECTATOR) return `${SPECTATOR} is the id of spectators, and no player may have it`;
      state.players = [...state.players, { id: player, name, bot }];
      state.saved.add(player, bot, cue.saved, instance.warnOfReset);
      outcome.note(cue.tick, "onJoin", "join", { player, name, bot });
      instance.write("onJoin", game.onJoin, cue, () => game.onJoin?.(world, player, { name }));
      return cue;
    }
    case "leave": {
      const { player } = cue;
      if (!state.hasPlayer(player)) return `player ${player} has not joined`;
      state.players = state.players.filter(({ id }) => id !== player);
      outcome.note(cue.tick, "onLeave", "leave", { player });
      instance.write("onLeave", game.onLeave, cue, () => game.onLeave?.(world, player));
      state.saved.retire(player, (other) => state.hasPlayer(other));
      state.history?.forget(player);
      return cue;
    }
    case "input":
      return state.hasPlayer(cue.player) ? applyInput(instance, cue) : `player ${cue.player} has not joined`;
    case "tune": {
      const { name, value } = cue;
      if (!state.canTune(name, value)) return `the game has no ${typeof value} tunable called ${name}`;
      outcome.note(cue.tick, "tune", "tune", { name, value });
      instance.write("tune", undefined, cue, () => state.tune(name, value));
      return cue;
    }
    case "wake":
      state.sleptMs += cue.seconds * 1000;
      // A timer that ran out during the sleep comes before the input that ended it.
      wakeIfDue(instance, cue);
      return cue;
    case "fault":
      instance.fail({ ...cue.failure, tick: cue.tick });
      return cue;
    case "patch":
      for (const id of cue.gone) state.remove(id);
      for (const patch of cue.set) applyPatch(state, patch);
      if (cue.numbers) applyNumbers(state, cue.numbers);
      for (const phase of cue.phases ?? []) state.phases.set(phase.type, { ...phase });
      return cue;
  }
}

/** Calls `onWake` if the time that `world.wakeIn` set has come. */
export function wakeIfDue(instance: Instance, cue: Cue | null = null): void {
  const { state, game, world } = instance;
  if (state.wakeIn !== 0 || state.ended) return;
  state.wakeAtMs = undefined;
  instance.write("onWake", game.onWake, cue, () => game.onWake?.(world));
}

function applyInput(instance: Instance, cue: InputCue): Cue | string {
  const { state, game, world, outcome } = instance;
  const { tick, player, seen } = cue;
  const fields = state.description.inputs[cue.input.type] ?? {};
  let recorded: InputCue;
  try {
    recorded = { ...cue, input: readInput(state.description, renameFields(cue.input, fields)) };
  } catch (error) {
    return messageOf(error);
  }
  const clamped = state.history?.claim(player, seen);
  if (seen && clamped) recorded.seen = clamped;
  else if ("seen" in recorded) delete recorded.seen;
  // The game gets a copy, so that nothing it does to the input reaches the recording.
  const input: Input = copyInput(state.description, recorded.input);
  const reason = instance.write("onInput", game.onInput, recorded, () =>
    game.onInput?.(world, player, input),
  );
  if (typeof reason === "string") outcome.lists.refusals.push({ tick, player, reason });
  return recorded;
}
