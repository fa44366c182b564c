import { deepStrictEqual } from "node:assert/strict";
import type { EntityData } from "../room/abi/snapshot.ts";
import { Playback } from "../room/replay/playback.ts";
import narrow from "./games/narrow/game.ts";
import reference from "./games/reference/game.ts";
import { medians, type Row, timed } from "./measure.ts";
import { NARROW, REFERENCE, recordScenario, type Scenario, type Session } from "./session.ts";

type Systems = Record<string, (world: never) => void>;

/** The game's systems on plain objects, with no engine. Gives the entities as they end. */
function loop(systems: Systems, { segments, ticks, build }: Session): EntityData[] {
  // A literal's worth of properties, as an author would write it: `JSON.parse` gives objects of one fast shape.
  const entities: EntityData[] = JSON.parse(JSON.stringify(segments[0]?.keyframe?.entities));
  const { entities: kinds, tickRate } = build.info.description;
  const byDef = new Map(
    Object.keys(kinds).map((def) => [def, entities.filter((entity) => entity.def === def)]),
  );
  // The benchmark's systems use no more of the world than this.
  const world = { dt: 1 / tickRate, all: (def: string) => byDef.get(def) } as never;
  const steps = Object.values(systems);
  for (let tick = 1; tick <= ticks; tick++) for (const step of steps) step(world);
  return entities;
}

async function replay({ stream, sandbox }: Session): Promise<EntityData[]> {
  const playback = new Playback(stream, sandbox);
  for await (const _step of playback.play());
  const { entities } = await playback.simulation.snapshot();
  await playback.close();
  deepStrictEqual(playback.fidelity.divergences, []);
  return entities;
}

async function compare(name: string, scenario: Scenario, systems: Systems = {}): Promise<Row> {
  const session = await recordScenario(scenario);
  deepStrictEqual(await replay(session), loop(systems, session));
  const { ours, baseline } = await medians(5, {
    ours: () => timed(() => replay(session)),
    baseline: () => timed(() => loop(systems, session)),
  });
  const what = `Replay with checksums, ${name} (in Node)`;
  return {
    what,
    ours,
    against: "its systems on plain objects",
    baseline,
    unit: "ms",
    target: { atMost: 1.5 },
  };
}

export async function* measure(): AsyncGenerator<Row> {
  yield compare("reference shape", REFERENCE, reference.systems);
  yield compare("narrow game", NARROW, narrow.systems);
}
