/* Where a replay begins: finds a keyframe and its seed, and opens a simulation there. */

import type { Seed } from "../abi/seed.ts";
import type { Script } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import { readSegments, type Stream, type Stretch } from "../recording/stream.ts";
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

/** Where a stretch of a session begins. */
export async function startAt(
  stream: Stream,
  { segments, fromTick }: Pick<Stretch, "segments" | "fromTick">,
): Promise<Start> {
  const { keyframe, seed } = (segments[0] && (await stream.segment(segments[0].seq))) ?? {};
  if (keyframe) return { keyframe, seed };
  const message = `the keyframe at tick ${fromTick} of session ${stream.header.session} is unreadable`;
  throw new TickreelError("out-of-range", message);
}

/** How the build `hash` treats a session's `fault` cues. They belong to the recorded code; any other is tried anew. */
export function retryFaultsOn(hash: string, { header }: Stream, seed?: Seed): Script["retryFaults"] {
  return hash === header.build ? undefined : { seed: typeof seed === "number" ? seed : 0 };
}

/** A new simulation at a start. */
export function openAt(sandbox: Sandbox, { keyframe, seed }: Start): Promise<RemoteSimulation> {
  return seed === undefined ? sandbox.restore(keyframe) : sandbox.create(seed);
}

/** When a tick was played, in milliseconds since 1970, had the room never paused. */
export function startedAtOf({ header }: Pick<Stream, "header">, tick: number): number {
  return Math.round(header.startedAt + ((tick - (header.firstTick ?? 0)) * 1000) / header.tickRate);
}
