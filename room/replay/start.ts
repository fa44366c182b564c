import type { Seed } from "../abi/seed.ts";
import type { Outcome, Script } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import type { RemoteSimulation, Sandbox } from "../sandbox/sandbox.ts";

/** Where a run begins. With a seed it runs `setup` again, which a keyframe would skip. */
export interface Start {
  keyframe: Snapshot;
  seed?: Seed;
}

/** The earliest place from which a session can be played. */
export async function firstStart(stream: Stream): Promise<Start> {
  for await (const { keyframe, seed } of readSegments(stream)) if (keyframe) return { keyframe, seed };
  throw new TickreelError("not-watchable", `session ${stream.header.session} has no keyframe to start from`);
}

/** How the build `hash` treats a session's `fault` cues. They belong to the recorded code; any other is tried anew. */
export function retryFaultsOn(hash: string, { header }: Stream, seed?: Seed): Script["retryFaults"] {
  return hash === header.build ? undefined : { seed: typeof seed === "number" ? seed : 0 };
}

export function openAt(sandbox: Sandbox, { keyframe, seed }: Start): Promise<RemoteSimulation> {
  return seed === undefined ? sandbox.restore(keyframe) : sandbox.create(seed);
}

export type Findings = Pick<Outcome, "tick" | "ended" | "checksums" | "failures" | "unsupported">;

/** Runs a whole script, however often the simulation stops to hand over its log. */
export async function runScript(simulation: RemoteSimulation, script: Script): Promise<Findings> {
  const all: Findings = { tick: 0, ended: null, checksums: [], failures: [], unsupported: [] };
  let stopped: boolean;
  do {
    const { tick, ended, checksums, failures, unsupported } = await simulation.run(script);
    all.tick = tick;
    all.ended = ended;
    all.checksums = all.checksums.concat(checksums);
    all.failures = all.failures.concat(failures);
    all.unsupported = all.unsupported.concat(unsupported);
    stopped = ended !== null || (script.stopAtFailure === true && failures.length > 0);
  } while (!stopped && all.tick < script.toTick);
  return all;
}

/** When a tick was played, in milliseconds since 1970, had the room never paused. */
export function startedAtOf({ header }: Pick<Stream, "header">, tick: number): number {
  return Math.round(header.startedAt + ((tick - (header.firstTick ?? 0)) * 1000) / header.tickRate);
}
