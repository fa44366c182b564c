import type { Failure } from "../abi/entry.ts";
import type { Checksum } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { sameValue } from "../engine/values.ts";
import { TickreelError } from "../errors.ts";
import { parseExact, stringifyExact } from "../exact-json.ts";
import type { Segment } from "../recording/segment.ts";
import { readSegments, type Stream } from "../recording/stream.ts";
import type { RemoteSimulation, Sandbox } from "../sandbox/sandbox.ts";
import type { Pair } from "./difference.ts";
import type { Recipe } from "./pinpoint.ts";
import { openAt, runScript } from "./start.ts";

/** Restored runs that go on beside the first, so that each passes the keyframe after its own. */
const LATEST_RUNS = 2;

/** The first tick at which a run's checksum differed from the straight run's. */
export interface Parting {
  tick: number;
  recipes: Pair<Recipe>;
  /** A fault that it had in that tick, and the straight run had not. */
  fault?: Failure;
}

/** How runs of one session differed from the straight run: the recorded build's, from the start. */
export interface Partings {
  /** A second run just like it. */
  twin?: Parting;
  /** A run from a keyframe. */
  restored?: Parting;
  /** A keyframe that a resource's `load` could not read. */
  unloadable?: { tick: number; message: string };
  /** A run of other code. */
  other?: Parting;
  /** The recording itself. `fromKeyframe`: live play may have started from a keyframe, and so lost what they lose. */
  recorded?: { tick: number; lastGoodTick: number | null; fromKeyframe: boolean };
}

interface Run {
  role: "twin" | "restored" | "other";
  recipe: Recipe;
  simulation: RemoteSimulation;
}

type Checksums = Map<number, string>;

interface Leg {
  checksums: Checksums;
  faults: Failure[];
}

/** A checksum of every tick, since a field may differ for one tick alone. */
async function playLeg(simulation: RemoteSimulation, { header, cues }: Segment): Promise<Leg> {
  const { startTick, endTick } = header;
  const first = await simulation.checksum();
  const checksumTicks = Array.from({ length: endTick - startTick }, (_, index) => startTick + 1 + index);
  const { checksums, failures } = await runScript(simulation, { toTick: endTick, cues, checksumTicks });
  return {
    checksums: new Map([
      [startTick, first],
      ...checksums.map(({ tick, checksum }) => [tick, checksum] as const),
    ]),
    faults: failures.filter(({ kind }) => kind === "fault"),
  };
}

/** Cuts a segment in two at its middle tick. */
function halve(segment: Segment): Segment[] {
  const { header, checksums } = segment;
  const middle = Math.floor((header.startTick + header.endTick) / 2);
  const half = (startTick: number, endTick: number): Segment => ({
    ...segment,
    header: { ...header, startTick, endTick },
    checksums: checksums.filter(({ tick }) => tick >= startTick && tick <= endTick),
  });
  return [half(header.startTick, middle), { ...half(middle, header.endTick), keyframe: undefined }];
}

/** The segments, each with whether to restore a run at its start. A session with one keyframe is also tried from its middle. */
async function* legsOf(stream: Stream): AsyncGenerator<[Segment, boolean]> {
  const { index } = stream;
  const middle = index.slice(1).some(({ keyframe }) => keyframe) ? undefined : index[(index.length - 1) >> 1];
  for await (const segment of readSegments(stream)) {
    const legs = segment.header.seq === middle?.seq ? halve(segment) : [segment];
    for (const [half, leg] of legs.entries()) yield [leg, half > 0 || leg.keyframe !== undefined];
  }
}

/** Plays an undamaged session several ways side by side, and says where each way first parts from the straight run. */
export async function runInLockstep(
  stream: Stream,
  recipe: Recipe,
  other: Sandbox | undefined,
  onTick: (tick: number) => unknown,
): Promise<Partings> {
  const partings: Partings = {};
  const runs: Run[] = [];
  const straight = await openAt(recipe.sandbox, recipe);
  let lastGoodTick: number | null = null;

  async function addRun(role: Run["role"], from: Recipe): Promise<void> {
    runs.push({ role, recipe: from, simulation: await openAt(from.sandbox, from) });
  }

  /**
   * Ends the runs in between, for which the one from this keyframe can stand in. It cannot for a run whose
   * resources now save differently: that drift may reach a field much later, so the oldest such run goes on.
   */
  async function retireRuns({ resources }: Snapshot): Promise<void> {
    let keptOne = false;
    for (const run of runs.filter(({ role }) => role === "restored").slice(1, -LATEST_RUNS)) {
      const canDrift = !keptOne && Object.keys(resources).length > 0;
      if (canDrift && !sameValue((await run.simulation.snapshot()).resources, resources)) keptOne = true;
      else await removeRun(run);
    }
  }

  async function restoreAt(keyframe: Snapshot): Promise<void> {
    try {
      await addRun("restored", { sandbox: recipe.sandbox, keyframe });
    } catch (error) {
      if (!(error instanceof TickreelError && error.code === "game-fault")) throw error;
      partings.unloadable ??= { tick: keyframe.tick, message: error.message };
      return;
    }
    await retireRuns(keyframe);
  }

  async function removeRun(run: Run): Promise<void> {
    runs.splice(runs.indexOf(run), 1);
    await run.simulation.close();
  }

  // Once the straight run has left the recording, the recording's keyframes no longer lie on its way.
  async function keyframeAt({ keyframe }: Segment): Promise<Snapshot> {
    if (keyframe && !partings.recorded && keyframe.checksum === (await straight.checksum())) return keyframe;
    // Exact JSON gives back what went in, and is what a real keyframe passes through.
    return parseExact(stringifyExact(await straight.snapshot())) as Snapshot;
  }

  function compareWithRecording(recorded: Checksum[], expected: Checksums, restored: Checksums[]): void {
    for (const { tick, checksum } of recorded) {
      if (expected.get(tick) !== checksum) {
        const fromKeyframe = recipe.seed === undefined || restored.some((run) => run.get(tick) === checksum);
        partings.recorded ??= { tick, lastGoodTick, fromKeyframe };
      }
      lastGoodTick = tick;
    }
  }

  try {
    await addRun("twin", recipe);
    if (other) await addRun("other", { ...recipe, sandbox: other });
    for await (const [segment, restores] of legsOf(stream)) {
      if (restores) await restoreAt(await keyframeAt(segment));
      const [{ checksums: expected, faults: known }, results] = await Promise.all([
        playLeg(straight, segment),
        Promise.all(runs.map(async (run) => ({ run, ...(await playLeg(run.simulation, segment)) }))),
      ]);
      const restored: Checksums[] = [];
      for (const { run, checksums: actual, faults } of results) {
        if (run.role === "restored") restored.push(actual);
        const tick = [...expected.keys()].find((at) => expected.get(at) !== actual.get(at));
        if (tick === undefined || tick >= (partings[run.role]?.tick ?? Infinity)) continue;
        const isNow = (fault: Failure): boolean => fault.tick === tick;
        const fault = known.some(isNow) ? undefined : faults.find(isNow);
        partings[run.role] = { tick, recipes: { expected: recipe, actual: run.recipe }, fault };
        if (run.role === "other") await removeRun(run);
      }
      compareWithRecording(
        [...(segment.keyframe ? [segment.keyframe] : []), ...segment.checksums],
        expected,
        restored,
      );
      if (partings.twin) break;
      await onTick(segment.header.endTick);
    }
    return partings;
  } finally {
    await Promise.all(
      [straight, ...runs.map((run) => run.simulation)].map((simulation) => simulation.close()),
    );
  }
}
