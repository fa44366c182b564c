import type { LoadedGame, Stage } from "../abi/simulation.ts";
import { messageOf, TickreelError } from "../errors.ts";
import { describeGame } from "./declaration.ts";
import { Instance } from "./instance.ts";
import { Random } from "./random.ts";
import { createResources, loadResources } from "./resources.ts";
import type { GameRuntime } from "./runtime.ts";
import { GameSimulation } from "./simulation.ts";
import { restoreSnapshot } from "./snapshot.ts";
import { type Blueprint, blueprintOf } from "./state.ts";

function readBlueprint(runtime: GameRuntime): Blueprint {
  const random = Random.seeded(0);
  try {
    const ambient = { random: (): number => random.next(), now: (): number => 0 };
    return blueprintOf(describeGame(runtime.pinned(() => runtime.instantiate(ambient))));
  } catch (cause) {
    if (cause instanceof TickreelError && cause.code === "game-stuck") throw cause;
    const place = cause instanceof Error ? runtime.locate(cause) : null;
    const where = place?.file ? `${place.file}:${place.line}: ` : "";
    throw new TickreelError("invalid-game", where + messageOf(cause), { cause });
  }
}

/** The engine's side of the build interface, for the game that `runtime` holds. */
export function loadGame(runtime: GameRuntime): LoadedGame {
  let blueprint: Blueprint | undefined;
  const plan = (): Blueprint => {
    blueprint ??= readBlueprint(runtime);
    return blueprint;
  };

  const setUp = (seed: number, stages: Stage[] | null): Instance =>
    runtime.pinned(() => {
      const instance = new Instance(runtime, plan(), seed);
      const { game, world, state } = instance;
      instance.stages = stages;
      createResources(instance);
      if (!state.ended) instance.write("setup", game.setup, null, () => game.setup?.(world));
      return instance;
    });

  return {
    describe: () => plan().description,
    create: (seed) => new GameSimulation(setUp(seed, null), runtime),
    restore: (snapshot) =>
      runtime.pinned(() => {
        const instance = new Instance(runtime, plan(), 0);
        restoreSnapshot(instance.state, snapshot);
        loadResources(instance, snapshot);
        return new GameSimulation(instance, runtime);
      }),
    traceSetup(seed) {
      const stages: Stage[] = [];
      setUp(seed, stages);
      return stages;
    },
  };
}
