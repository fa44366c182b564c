import type { Cue } from "../abi/cue.ts";
import type { Stage } from "../abi/simulation.ts";
import { readSegments, type Stream, type TickRange } from "../recording/stream.ts";
import type { RemoteSimulation, Sandbox } from "../sandbox/sandbox.ts";
import {
  blame,
  type Difference,
  differenceAt,
  fieldMismatches,
  isInTable,
  type Pair,
  partMismatch,
} from "./difference.ts";
import { openAt, runScript, type Start } from "./start.ts";
import { lastEqualTick } from "./unequal-rows.ts";

/** How far to either side a difference is looked for when it does not come back at the same tick. */
const NEARBY_TICKS = 100;

/** All that is needed to make a run again. */
export interface Recipe extends Start {
  sandbox: Sandbox;
}

async function stagesOfStart({ sandbox, keyframe, seed }: Recipe, tick: number): Promise<Stage[]> {
  return seed !== undefined && tick === keyframe.tick ? sandbox.traceSetup(seed) : [];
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
  { expected, actual }: Pair<Recipe>,
  tick: number,
  work: (simulations: RemoteSimulation[]) => Promise<T>,
): Promise<T> {
  const simulations: RemoteSimulation[] = [];
  try {
    for (const recipe of [expected, actual]) {
      const simulation = await openAt(recipe.sandbox, recipe);
      simulations.push(simulation);
      for await (const { header, cues } of readSegments(stream, {
        fromTick: recipe.keyframe.tick,
        toTick: tick,
      })) {
        await runScript(simulation, { toTick: Math.min(tick, header.endTick), cues });
      }
    }
    return await work(simulations);
  } finally {
    await Promise.all(simulations.map((simulation) => simulation.close()));
  }
}

/** Plays both runs through the range. Gives the first field that differs or, failing that, another part of the world. */
async function search(
  stream: Stream,
  recipes: Pair<Recipe>,
  range: TickRange,
  traced: boolean,
): Promise<Difference | undefined> {
  const firstTick = Math.max(recipes.expected.keyframe.tick, recipes.actual.keyframe.tick);
  const startTick = Math.max(firstTick, range.fromTick - 1);
  let part: Difference | undefined;

  async function compare(
    simulations: RemoteSimulation[],
    tick: number,
    stages: Pair<Stage[]>,
  ): Promise<Difference | undefined> {
    const [expected, actual] = await Promise.all(simulations.map((simulation) => simulation.snapshot()));
    if (!expected || !actual) return undefined;
    const parted = stages.actual.find((stage, index) => stage.checksum !== stages.expected[index]?.checksum);
    const at = differenceAt(tick, null);
    const mismatches = fieldMismatches({ expected, actual });
    if (mismatches.length > 0) return { ...at, ...blame(mismatches, stages) };
    const mismatch = part ? undefined : partMismatch({ expected, actual });
    if (mismatch) part = { ...at, ...mismatch, system: parted?.system ?? null };
    // A run that has ended has no more ticks to differ in.
    return mismatch?.field === "ended" ? part : undefined;
  }

  return withBothAt(stream, recipes, startTick, async (simulations) => {
    const atStart = await compare(simulations, startTick, {
      expected: await stagesOfStart(recipes.expected, startTick),
      actual: await stagesOfStart(recipes.actual, startTick),
    });
    if (atStart) return atStart;
    for await (const [tick, cues] of cuesByTick(stream, { ...range, fromTick: startTick + 1 })) {
      const [expected = [], actual = []] = await Promise.all(
        simulations.map(async (simulation) => {
          if (traced) return (await simulation.trace(cues)).stages;
          await simulation.run({ toTick: tick, cues });
          return [];
        }),
      );
      const found = await compare(simulations, tick, { expected, actual });
      if (found) return found;
    }
    return part;
  });
}

/** Repeats two runs whose checksums first differed at `tick`, to name the entity, the field, the system and the line. */
export async function pinpoint(stream: Stream, recipes: Pair<Recipe>, tick: number): Promise<Difference> {
  const around = (center: number, reach: number): Promise<Difference | undefined> =>
    search(stream, recipes, { fromTick: center - reach, toTick: center + reach }, true);

  let found = await around(tick, 0);
  // Chance may strike at another tick this time.
  if (found?.tick !== tick || found.system === null) found = (await around(tick, NEARBY_TICKS)) ?? found;
  // Random numbers or phases may differ long before any field does.
  if (!isInTable(found)) {
    const fromTick = await withBothAt(stream, recipes, tick, (both) => lastEqualTick(stream, both, tick));
    const later =
      fromTick === undefined
        ? undefined
        : await search(stream, recipes, { fromTick, toTick: Infinity }, false);
    if (later && isInTable(later)) found = (await around(later.tick, 0)) ?? later;
  }
  const lastGoodTick = Math.min(tick, found?.tick ?? tick) - 1;
  const firstTick = recipes.expected.keyframe.tick;
  return {
    ...(found ?? differenceAt(tick, null)),
    lastGoodTick: lastGoodTick < firstTick ? null : lastGoodTick,
  };
}
