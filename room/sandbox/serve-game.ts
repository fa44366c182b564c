import type { PredictorFactory } from "../abi/predictor.ts";
import type { LoadedGame, Simulation } from "../abi/simulation.ts";
import { TickreelError } from "../errors.ts";
import { Rebuilder } from "../picture/rebuilder.ts";
import { errorReply } from "../reply.ts";
import { withLatestAbi } from "./abi-1.ts";
import { errorFromBuild } from "./build-error.ts";
import type { Opening, PortReply, PortRequest } from "./port.ts";

/** A simulation that the guest holds for a caller. */
interface Held {
  simulation: Simulation;
  usedAt: number;
  rebuilder?: Rebuilder;
}

export interface GuestOptions {
  /** Simulations unused for this long are dropped when another opens: their callers may have died. */
  idleMs?: number;
  /** The build's, if it declares `predict`. */
  predictors?: PredictorFactory | undefined;
}

/** The guest's end of a port. `load` runs at the first call, so that its error is a reply like any other. */
export function serveGame(
  load: () => LoadedGame,
  { idleMs = Infinity, predictors }: GuestOptions = {},
): (request: PortRequest) => PortReply {
  const held = new Map<string, Held>();
  let loaded: LoadedGame | undefined;

  function game(): LoadedGame {
    loaded ??= withLatestAbi(load());
    return loaded;
  }

  function open(name: string, opening: Opening): void {
    for (const [other, { usedAt }] of held) if (Date.now() - usedAt > idleMs) held.delete(other);
    const simulation =
      opening.method === "create" ? game().create(opening.seed) : game().restore(opening.snapshot);
    held.set(name, { simulation, usedAt: Date.now() });
  }

  function answer(request: PortRequest): unknown {
    if (request.method === "create" || request.method === "restore") return open(request.simulation, request);
    if (request.method === "traceSetup") return game().traceSetup(request.seed);
    if (request.method === "close") return void held.delete(request.simulation);
    const found = held.get(request.simulation);
    if (!found) throw new TickreelError("simulation-lost", "the sandbox no longer holds this simulation");
    found.usedAt = Date.now();
    if (request.method === "rebuild") {
      found.rebuilder ??= new Rebuilder(found.simulation, game().describe(), predictors, request.batch);
      return found.rebuilder.take(request.batch);
    }
    return Reflect.apply(found.simulation[request.method], found.simulation, request.args);
  }

  return (request) => {
    try {
      return { value: answer(request) };
    } catch (thrown) {
      return errorReply(errorFromBuild(thrown));
    }
  };
}
