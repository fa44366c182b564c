/* Steps a simulation through recorded cues, with no regard for recorded checksums. Runs are compared with each other. */

import type { Outcome, Script } from "../abi/simulation.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import type { RemoteSimulation, Sandbox } from "../sandbox/sandbox.ts";
import { openAt, type Start } from "./start.ts";

/** All that is needed to repeat a run: its code, and where it starts. */
export interface RunSpec extends Start {
  sandbox: Sandbox;
}

/** Runs a whole script, however often the simulation stops to hand over its log. */
export async function runScript(
  simulation: RemoteSimulation,
  script: Script,
): Promise<Pick<Outcome, "checksums" | "failures">> {
  const outcomes: Outcome[] = [];
  let last: Outcome;
  do {
    last = await simulation.run({ ...script, quiet: true });
    outcomes.push(last);
  } while (last.ended === null && last.tick < script.toTick);
  return {
    checksums: outcomes.flatMap(({ checksums }) => checksums),
    failures: outcomes.flatMap(({ failures }) => failures),
  };
}

/** Starts a run, and plays the session's cues up to a tick. */
export async function openRunAt(stream: Stream, spec: RunSpec, tick: number): Promise<RemoteSimulation> {
  const simulation = await openAt(spec.sandbox, spec);
  const fromTick = spec.keyframe.tick;
  if (tick <= fromTick) return simulation;
  try {
    for await (const { header, cues } of readSegments(stream, { fromTick, toTick: tick }))
      await runScript(simulation, { toTick: Math.min(tick, header.endTick), cues });
    return simulation;
  } catch (error) {
    await simulation.close();
    throw error;
  }
}
