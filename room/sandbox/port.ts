import pLimit from "p-limit";
import type { Seed } from "../abi/seed.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { randomName } from "../names.ts";
import type { RebuildBatch } from "../picture/rebuilder.ts";
import { fromReply, type Reply } from "../reply.ts";
import type { BuildInfo } from "./build.ts";
import type { RemoteSimulation, Sandbox, SimulationMethod } from "./sandbox.ts";

/** How a simulation starts. */
export type Opening = { method: "create"; seed: Seed } | { method: "restore"; snapshot: Snapshot };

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
