/* Plays a session several ways side by side, and finds the first tick at which each way's checksum differs. */

import type { Failure } from "../abi/entry.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { sameValue } from "../engine/values.ts";
import { TickreelError } from "../errors.ts";
import { parseExact, stringifyExact } from "../exact-json.ts";
import type { Stream } from "../recording/stream.ts";
import type { RemoteSimulation, Sandbox } from "../sandbox/sandbox.ts";
import type { Pair } from "./difference.ts";
import { openRunAt, type RunSpec, runScript } from "./run.ts";
import { type Span, spansOf } from "./spans.ts";

/** Restored runs that go on beside the first, so that each passes the keyframe after its own. */
const LATEST_RUNS = 2;

/** The first tick at which a run's checksum differed from the straight run's. */
export interface Divergence {
  tick: number;
  specs: Pair<RunSpec>;
  /** A fault that it had in that tick, and the straight run had not. */
  fault?: Failure;
}

/** How runs of one session differed from the straight run: the recorded build's, from the start. */
export interface Divergences {
  /** A second run just like it. */
  twin?: Divergence;
  /** A run from a keyframe. */
  restored?: Divergence;
  /** A keyframe that a resource's `load` could not read. */
  unloadable?: { tick: number; message: string };
  /** A run of other code. */
  other?: Divergence;
  /** The recording itself. With `fromKeyframe`, live play may have been restored, and so lost what keyframes lose. */
  recorded?: { tick: number; lastGoodTick: number | null; fromKeyframe: boolean };
}

/** A simulation that is played span by span. */
interface Run {
  spec: RunSpec;
  simulation: RemoteSimulation;
  /** Of each tick of the latest span, from its `startTick`. They stop short where the game ended. */
  checksums: string[];
  faults: Failure[];
}

/** Takes a checksum of every tick, since a field may differ for one tick alone. */
async function playSpan(run: Run, { startTick, endTick, cues }: Span): Promise<void> {
  const checksumTicks = Array.from({ length: endTick - startTick }, (_, index) => startTick + 1 + index);
  const { checksums, failures } = await runScript(run.simulation, { toTick: endTick, cues, checksumTicks });
  run.checksums = [...run.checksums.slice(-1), ...checksums.map(({ checksum }) => checksum)];
  run.faults = failures.filter(({ kind }) => kind === "fault");
}

function divergenceOf(straight: Run, run: Run, { startTick }: Span): Divergence | undefined {
  const index = straight.checksums.findIndex((checksum, at) => checksum !== run.checksums[at]);
  if (index < 0) return undefined;
  const tick = startTick + index;
  const isNow = (fault: Failure): boolean => fault.tick === tick;
  const fault = straight.faults.some(isNow) ? undefined : run.faults.find(isNow);
  return { tick, specs: { expected: straight.spec, actual: run.spec }, fault };
}

/** Plays an undamaged session from its start, from each keyframe and on any other code. */
export async function runInLockstep(
  stream: Stream,
  spec: RunSpec,
  otherCode: Sandbox | undefined,
  onTick: (tick: number) => unknown,
): Promise<Divergences> {
  const found: Divergences = {};
  const running = new Set<Run>();
  let restored: Run[] = [];
  let lastGoodTick: number | null = null;

  async function start(from: RunSpec, tick = from.keyframe.tick): Promise<Run> {
    const run: Run = {
      spec: from,
      simulation: await openRunAt(stream, from, tick),
      checksums: [],
      faults: [],
    };
    running.add(run);
    run.checksums.push(await run.simulation.checksum());
    return run;
  }

  async function stop(run: Run): Promise<void> {
    running.delete(run);
    restored = restored.filter((other) => other !== run);
    await run.simulation.close();
  }

  /**
   * Stops the restored runs between the first and the latest, since the newest covers what they would find.
   * A run whose resources now save differently may reach a field much later, so the oldest such run goes on.
   */
  async function retireRuns({ resources }: Snapshot): Promise<void> {
    let keptOne = false;
    for (const run of restored.slice(1, -LATEST_RUNS)) {
      const canDrift = !keptOne && Object.keys(resources).length > 0;
      if (canDrift && !sameValue((await run.simulation.snapshot()).resources, resources)) keptOne = true;
      else await stop(run);
    }
  }

  async function restoreAt(straight: Run, { keyframe: recorded }: Span): Promise<void> {
    // Once the straight run has left the recording, its own state takes the place of the recorded keyframes.
    const usable = recorded && !found.recorded && recorded.checksum === straight.checksums.at(-1);
    // Exact JSON gives back what went in, and is what a real keyframe passes through.
    const keyframe = usable
      ? recorded
      : (parseExact(stringifyExact(await straight.simulation.snapshot())) as Snapshot);
    try {
      restored.push(await start({ sandbox: spec.sandbox, keyframe }));
    } catch (error) {
      if (!(error instanceof TickreelError && error.code === "game-fault")) throw error;
      found.unloadable ??= { tick: keyframe.tick, message: error.message };
      return;
    }
    await retireRuns(keyframe);
  }

  function compareWithRecording(straight: Run, { startTick, checksums }: Span): void {
    for (const { tick, checksum } of checksums) {
      const matches = (run: Run): boolean => run.checksums[tick - startTick] === checksum;
      if (!matches(straight)) {
        const fromKeyframe = spec.seed === undefined || restored.some(matches);
        found.recorded ??= { tick, lastGoodTick, fromKeyframe };
      }
      lastGoodTick = tick;
    }
  }

  try {
    const straight = await start(spec);
    const other = otherCode && (await start({ ...spec, sandbox: otherCode }));
    let twin: Run | undefined;
    for await (const span of spansOf(stream)) {
      if (span.restores) await restoreAt(straight, span);
      await Promise.all(Array.from(running, (run) => playSpan(run, span)));
      const divergences = restored.flatMap((run) => divergenceOf(straight, run, span) ?? []);
      found.restored ??= divergences.sort((a, b) => a.tick - b.tick)[0];
      compareWithRecording(straight, span);
      if (other && !found.other) {
        found.other = divergenceOf(straight, other, span);
        if (found.other) await stop(other);
      }
      // While the restored runs agree, they show that the game is deterministic. Only a twin can tell why they do not.
      if (!twin && (found.restored || found.recorded || found.unloadable)) {
        twin = await start(spec, span.startTick);
        await playSpan(twin, span);
      }
      found.twin = twin && divergenceOf(straight, twin, span);
      if (found.twin) break;
      await onTick(span.endTick);
    }
    return found;
  } finally {
    await Promise.all(Array.from(running, stop));
  }
}
