import type { Description } from "../abi/description.ts";
import type { Seed } from "../abi/seed.ts";
import { ABI_VERSION, type LoadedGame, type Stage } from "../abi/simulation.ts";
import { messageOf, TickreelError } from "../errors.ts";
import { describeGame } from "./declaration.ts";
import { Instance } from "./instance.ts";
import { sizeFault } from "./keyframe-size.ts";
import { migrateSnapshot } from "./migration.ts";
import { loadRandom } from "./random.ts";
import { createResources, loadResources, saveResources } from "./resources.ts";
import type { Ambient, GameRuntime } from "./runtime.ts";
import { GameSimulation } from "./simulation.ts";
import { restoreSnapshot, takeSnapshot } from "./snapshot.ts";
import { type Blueprint, blueprintOf, type Genesis, genesisOf } from "./state.ts";
import { recordHistory } from "./tick.ts";
import { sameValue } from "./values.ts";

/** How often `describe` loads the game anew, to see whether its declaration varies. */
const TRIAL_LOADS = 4;
/** The trials' start times are this far apart: over 18 years, and no whole number of days or seconds. */
const TRIAL_STEP_MS = 587_654_321_987;

interface Trial {
  description: Description;
  /** Whether the modules drew a random number or read the date. */
  mayVary: boolean;
}

/** Loads the game to read its declaration. An odd trial mirrors the draws of the one before, so a coin falls both ways. */
function loadTrial(runtime: GameRuntime, trial: number): Trial {
  const generator = loadRandom(String(trial >> 1).repeat(64));
  let mayVary = false;
  const ambient: Ambient = {
    random() {
      mayVary = true;
      return trial % 2 === 0 ? generator.next() : 1 - 2 ** -53 - generator.next();
    },
    now: () => 0,
    get startTime() {
      mayVary = true;
      return (trial + 1) * TRIAL_STEP_MS;
    },
  };
  try {
    const description = describeGame(runtime.pinned(() => runtime.instantiate(ambient)));
    return { description, mayVary };
  } catch (cause) {
    if (cause instanceof TickreelError && cause.code === "game-stuck") throw cause;
    const place = cause instanceof Error ? runtime.locate(cause) : null;
    const where = place?.file ? `${place.file}:${place.line}: ` : "";
    throw new TickreelError("invalid-game", where + messageOf(cause), { cause });
  }
}

/** The names that lead to where two unequal parts of a description differ. */
function pathToDifference(a: unknown, b: unknown): string[] {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b || Array.isArray(a)) return [];
  const key = Object.keys({ ...a, ...b }).find((key) => !sameValue(Reflect.get(a, key), Reflect.get(b, key)));
  return key === undefined ? [] : [key, ...pathToDifference(Reflect.get(a, key), Reflect.get(b, key))];
}

/** A build has one description, so a default that each load draws anew would be the same in every room. */
function requireSameDeclaration(expected: Description, found: Description): void {
  if (sameValue(expected, found)) return;
  const part = pathToDifference(expected, found).join(".") || "the declaration";
  throw new TickreelError(
    "invalid-game",
    `${part} differs each time the game loads, but a declaration may not depend on random numbers or the time; declare a constant, and draw the value in setup or when you spawn`,
  );
}

/** A session must begin with a keyframe, so a world that `setup` made too large ends at once, and is emptied. */
function endIfTooLarge(instance: Instance): void {
  const { state } = instance;
  // A `save` that throws is reported when the first keyframe is taken.
  const fault = sizeFault(
    takeSnapshot(
      state,
      saveResources(instance, () => {}),
    ),
  );
  if (!fault) return;
  instance.fail(fault);
  state.empty();
}

/** The engine's side of the build interface, for the game that `runtime` holds. */
export function loadGame(runtime: GameRuntime): LoadedGame {
  let cached: (Trial & { blueprint: Blueprint }) | undefined;

  function declared(): Trial & { blueprint: Blueprint } {
    if (cached) return cached;
    const trial = loadTrial(runtime, 0);
    cached = { ...trial, blueprint: blueprintOf(trial.description) };
    return cached;
  }

  function describe(): Description {
    const { description, mayVary } = declared();
    for (let trial = 1; mayVary && trial < TRIAL_LOADS; trial++) {
      requireSameDeclaration(description, loadTrial(runtime, trial).description);
    }
    return description;
  }

  function instantiate(genesis: Genesis): Instance {
    const { blueprint, description, mayVary } = declared();
    const instance = new Instance(runtime, blueprint, genesis);
    // The trials can miss a rare draw.
    if (mayVary) requireSameDeclaration(description, describeGame(instance.game));
    return instance;
  }

  const setUp = (seed: Seed, stages: Stage[] | null): Instance =>
    runtime.pinned(() => {
      const instance = instantiate(genesisOf(seed));
      const { game, world, state } = instance;
      instance.stages = stages;
      createResources(instance);
      if (!state.ended) instance.write("setup", game.setup, null, () => game.setup?.(world));
      recordHistory(instance);
      return instance;
    });

  return {
    abi: ABI_VERSION,
    describe,
    create(seed) {
      const instance = setUp(seed, null);
      runtime.pinned(() => endIfTooLarge(instance));
      return new GameSimulation(instance, runtime);
    },
    restore: (stored) =>
      runtime.pinned(() => {
        const { snapshot } = migrateSnapshot(declared().description, stored);
        const instance = instantiate(snapshot);
        restoreSnapshot(instance.state, snapshot, instance.warnOfReset);
        loadResources(instance, snapshot);
        if (instance.state.history?.isEmpty) recordHistory(instance);
        return new GameSimulation(instance, runtime);
      }),
    traceSetup(seed) {
      const stages: Stage[] = [];
      setUp(seed, stages);
      return stages;
    },
  };
}
