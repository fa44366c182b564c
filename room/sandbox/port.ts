import pLimit from "p-limit";
import type { PredictorFactory } from "../abi/predictor.ts";
import type { Seed } from "../abi/seed.ts";
import type { LoadedGame, Simulation } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { randomName } from "../names.ts";
import { type RebuildBatch, Rebuilder } from "../picture/rebuilder.ts";
import { errorReply, fromReply, type Reply } from "../reply.ts";
import { withLatestAbi } from "./abi-1.ts";
import type { BuildInfo } from "./build.ts";
import { errorFromBuild } from "./build-error.ts";
import type { RemoteSimulation, Sandbox, SimulationMethod } from "./sandbox.ts";

type Opening = { method: "create"; seed: Seed } | { method: "restore"; snapshot: Snapshot };

/** One call into a sandbox. The caller names the simulation, so that a guest that restarts cannot reuse a name. */
export type PortRequest = { simulation: string } & (
  | Opening
  | { method: SimulationMethod; args: unknown[] }
  | { method: "rebuild"; batch: RebuildBatch }
  | { method: "close" }
  | { method: "traceSetup"; seed: Seed }
);

/** The result of one call into a sandbox, or its error. */
export type PortReply = Reply<unknown>;

/** Carries a request to `serveGame` and its reply back. Both survive structured cloning. */
export type Port = (request: PortRequest) => PortReply | Promise<PortReply>;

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

async function ask<T>(port: Port, request: PortRequest): Promise<T> {
  // The guest ran the method whose result is a T.
  return (await fromReply(port(request))) as T;
}

async function openSimulation(port: Port, opening: Opening): Promise<RemoteSimulation> {
  const simulation = randomName();
  // A port need not keep order, so each call waits for the one before.
  const inOrder = pLimit(1);
  const send = <T>(request: PortRequest): Promise<T> => inOrder(() => ask<T>(port, request));

  const forward =
    (method: SimulationMethod) =>
    <T>(...args: unknown[]): Promise<T> =>
      send({ simulation, method, args });

  await send({ simulation, ...opening });
  return {
    play: forward("play"),
    run: forward("run"),
    trace: forward("trace"),
    snapshot: forward("snapshot"),
    keyframe: forward("keyframe"),
    checksum: forward("checksum"),
    collect: forward("collect"),
    columns: forward("columns"),
    visibleTo: forward("visibleTo"),
    rebuild: (batch) => send({ simulation, method: "rebuild", batch }),
    // A guest that cannot be reached holds nothing, and an error here would hide the one that came first.
    close: () => send<void>({ simulation, method: "close" }).catch(() => {}),
  };
}

/** The host's end of a port. */
export function portSandbox(port: Port, info: BuildInfo): Sandbox {
  return {
    info,
    create: (seed) => openSimulation(port, { method: "create", seed }),
    restore: (snapshot) => openSimulation(port, { method: "restore", snapshot }),
    traceSetup: (seed) => ask(port, { simulation: randomName(), method: "traceSetup", seed }),
  };
}
