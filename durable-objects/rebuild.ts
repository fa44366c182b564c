import type { Outcome } from "../room/abi/simulation.ts";
import type { Snapshot } from "../room/abi/snapshot.ts";
import { TickreelError } from "../room/errors.ts";
import type { Segment } from "../room/recording/segment.ts";
import type { RemoteSimulation, Sandbox } from "../room/sandbox/sandbox.ts";

export interface Rebuilt {
  simulation: RemoteSimulation;
  keyframe: Snapshot;
  /** Whether every checksum came out as it had in play. */
  exact: boolean;
}

async function replay(simulation: RemoteSimulation, { header, cues, checksums }: Segment): Promise<boolean> {
  const recorded = new Map(checksums.map(({ tick, checksum }) => [tick, checksum]));
  const script = { toTick: header.endTick, cues, checksumTicks: [...recorded.keys()] };
  let exact = true;
  let outcome: Outcome;
  do {
    outcome = await simulation.run(script);
    exact &&= outcome.checksums.every(({ tick, checksum }) => recorded.get(tick) === checksum);
  } while (outcome.tick < header.endTick && !outcome.ended);
  if (outcome.ended) {
    throw new TickreelError(
      "game-fault",
      `the game ended at tick ${outcome.tick} when it was restored, as it had not in play; "tickreel verify ${header.session}" says why`,
    );
  }
  return exact;
}

/** The world after these segments, of which the first holds a keyframe. */
export async function rebuild(sandbox: Sandbox, segments: Iterable<Segment>): Promise<Rebuilt> {
  let simulation: RemoteSimulation | undefined;
  let exact = true;
  try {
    for (const segment of segments) {
      const { seed, keyframe } = segment;
      if (keyframe)
        simulation ??= await (seed === undefined ? sandbox.restore(keyframe) : sandbox.create(seed));
      if (simulation && !(await replay(simulation, segment))) exact = false;
    }
    if (!simulation) throw new TickreelError("internal", "the room's storage holds no keyframe to restore");
    return { simulation, keyframe: await simulation.snapshot(), exact };
  } catch (error) {
    await simulation?.close();
    throw error;
  }
}
