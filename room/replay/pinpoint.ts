/* Repeats two runs that differ, to name the first tick, entity, field, system and line where they do. */

import type { Cue } from "../abi/cue.ts";
import type { Stage } from "../abi/simulation.ts";
import { readSegments, type Stream, type TickRange } from "../recording/stream.ts";
import type { RemoteSimulation } from "../sandbox/sandbox.ts";
import { findUnequalWindow } from "./compare-rows.ts";
import {
  affectsPlay,
  blame,
  type Difference,
  differenceAt,
  fieldMismatches,
  mapPair,
  type Pair,
  partMismatch,
  savedMismatch,
} from "./difference.ts";
import { openRunAt, type RunSpec } from "./run.ts";
import { type SharedFields, sharedFieldsOf } from "./shared-fields.ts";

/** How far to either side a difference is looked for when it does not come back at the same tick. */
const NEARBY_TICKS = 100;

function sharedBy({ expected, actual }: Pair<RunSpec>): SharedFields {
  return sharedFieldsOf(expected.sandbox.info.description, actual.sandbox.info.description);
}

async function* cuesByTick(stream: Stream, range: TickRange): AsyncGenerator<[number, Cue[]]> {
  for await (const { header, cues } of readSegments(stream, range)) {
    const last = Math.min(header.endTick, range.toTick);
    for (let tick = Math.max(header.startTick + 1, range.fromTick); tick <= last; tick++) {
      yield [tick, cues.filter((cue) => cue.tick === tick)];
    }
  }
}

async function withBothAt<T>(
  stream: Stream,
  specs: Pair<RunSpec>,
  tick: number,
  work: (simulations: Pair<RemoteSimulation>) => Promise<T>,
): Promise<T> {
  const expected = await openRunAt(stream, specs.expected, tick);
  let actual: RemoteSimulation | undefined;
  try {
    actual = await openRunAt(stream, specs.actual, tick);
    return await work({ expected, actual });
  } finally {
    await Promise.all([expected.close(), actual?.close()]);
  }
}

/**
 * Compares both worlds after every tick of a range. Gives the first field that differs or, failing that, another
 * part of the world. Only a traced search, which is slower, names the system and the line.
 */
function search(
  stream: Stream,
  specs: Pair<RunSpec>,
  range: TickRange,
  traced: boolean,
): Promise<Difference | undefined> {
  const startTick = Math.max(specs.expected.keyframe.tick, specs.actual.keyframe.tick, range.fromTick - 1);
  const shared = sharedBy(specs);
  let part: Difference | undefined;

  return withBothAt(stream, specs, startTick, async (simulations) => {
    async function compare(tick: number, stages: Pair<Stage[]>): Promise<Difference | undefined> {
      const worlds = await mapPair(simulations, (simulation) => simulation.snapshot());
      const at = differenceAt(tick, null);
      const mismatches = fieldMismatches(worlds, shared);
      if (mismatches.length > 0) return { ...at, ...blame(mismatches, stages, shared) };
      const mismatch = savedMismatch(worlds, shared) ?? partMismatch(worlds);
      if (!mismatch) return undefined;
      const stage = stages.actual.find(
        ({ checksum }, index) => checksum !== stages.expected[index]?.checksum,
      );
      const difference = { ...at, ...mismatch, system: stage?.system ?? null };
      part ??= difference;
      return affectsPlay(difference) ? difference : undefined;
    }

    const setup = await mapPair(specs, async ({ sandbox, keyframe, seed }) =>
      seed !== undefined && startTick === keyframe.tick ? sandbox.traceSetup(seed) : [],
    );
    const atStart = await compare(startTick, setup);
    if (atStart) return atStart;
    for await (const [tick, cues] of cuesByTick(stream, { ...range, fromTick: startTick + 1 })) {
      const stages = await mapPair(simulations, async (simulation) => {
        if (traced) return (await simulation.trace(cues)).stages;
        await simulation.run({ toTick: tick, cues });
        return [];
      });
      const found = await compare(tick, stages);
      if (found) return found;
    }
    return part;
  });
}

function traceAround(
  stream: Stream,
  specs: Pair<RunSpec>,
  tick: number,
  reach = 0,
): Promise<Difference | undefined> {
  return search(stream, specs, { fromTick: tick - reach, toTick: tick + reach }, true);
}

/** The difference, with the tick before `firstBadTick` as the last at which the runs agree. */
export function withLastGoodTick(
  difference: Difference,
  specs: Pair<RunSpec>,
  firstBadTick: number,
): Difference {
  return {
    ...difference,
    lastGoodTick: firstBadTick > specs.expected.keyframe.tick ? firstBadTick - 1 : null,
  };
}

/** The first difference within a range in a field that both builds have, in their entities, or in the game's end. */
export async function findFieldDifference(
  stream: Stream,
  specs: Pair<RunSpec>,
  range: TickRange,
): Promise<Difference | undefined> {
  const fromTick = await withBothAt(stream, specs, range.fromTick, (simulations) =>
    findUnequalWindow(stream, simulations, sharedBy(specs), range),
  );
  if (fromTick === undefined) return undefined;
  const found = await search(stream, specs, { ...range, fromTick }, false);
  if (!found || !affectsPlay(found)) return undefined;
  const traced = await traceAround(stream, specs, found.tick);
  return withLastGoodTick(traced && affectsPlay(traced) ? traced : found, specs, found.tick);
}

/** Explains why the checksums of two runs of one build first differed at `tick`. */
export async function pinpoint(stream: Stream, specs: Pair<RunSpec>, tick: number): Promise<Difference> {
  let found = await traceAround(stream, specs, tick);
  // A nondeterministic game may differ at another tick this time.
  if (found?.tick !== tick || found.system === null)
    found = (await traceAround(stream, specs, tick, NEARBY_TICKS)) ?? found;
  // Random numbers or phases may differ long before any field does.
  if (!affectsPlay(found))
    found = (await findFieldDifference(stream, specs, { fromTick: tick, toTick: Infinity })) ?? found;
  return withLastGoodTick(found ?? differenceAt(tick, null), specs, Math.min(tick, found?.tick ?? tick));
}
