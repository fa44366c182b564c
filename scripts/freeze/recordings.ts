import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { field, observe } from "../../recorder/index.ts";
import { GLOBALS, GLOBALS_ID } from "../../room/engine/schema.ts";
import { fileSink, simulate } from "../../testing/index.ts";
import { type Row, rowsOf, saveRows } from "./rows.ts";

const GAMES = join(PACKAGE_ROOT, "games");
/** Past a second keyframe. */
const SECONDS = 36;
const SAMPLE_SECONDS = 4;

/** Bots play each example game. One of them leaves, and a tunable changes, so that every type of cue is there. */
export async function freezeExamples(folder: string): Promise<void> {
  for (const name of await readdir(GAMES)) {
    const { description } = (await buildGame(join(GAMES, name))).info;
    const sim = await simulate(join(GAMES, name), { sink: fileSink(join(folder, `${name}.tickreel`)) });
    const rows: Row[] = [];
    for (const player of ["ann", "bo", "cy"]) sim.join(player, { bot: true });
    for (let second = 0; second < SECONDS; second += SAMPLE_SECONDS) {
      if (second === SAMPLE_SECONDS) {
        sim.leave("cy");
        for (const [tunable, value] of Object.entries(description.tunables).slice(0, 1))
          sim.tune(tunable, Number(value) + 1);
      }
      sim.step(SAMPLE_SECONDS * description.tickRate);
      const globals = { ...sim.world.globals, def: GLOBALS, id: GLOBALS_ID, owner: null };
      const entities = Object.keys(description.entities).flatMap((def) => sim.world.all(def));
      rows.push(...rowsOf(description, sim.tick, [globals, ...entities]));
    }
    assert.deepEqual(sim.failures, []);
    await sim.save("frozen");
    await saveRows(join(folder, `${name}.jsonl`), rows);
  }
}

/** A session from another server, with every type of field, and the numbers that JSON lacks. */
export async function freezeObserved(folder: string): Promise<void> {
  const car = {
    pos: field.vec3(),
    odd: field.number(),
    lap: field.int(),
    account: field.bigint(),
    braking: field.boolean(),
    label: field.string(),
    cargo: field.json<number[]>([]),
  };
  const sink = fileSink(join(folder, "observed.tickreel"));
  const recorder = observe({ name: "rally", tickRate: 2, entities: { car }, sink });
  const rows: Row[] = [];
  for (let tick = 1; tick <= SECONDS * 2; tick++) {
    const lap = Math.floor(tick / 30);
    const plain = {
      def: "car" as const,
      id: 1 + lap,
      owner: "ann",
      odd: [NaN, -0, Infinity, -Infinity, 0.1][tick % 5],
      lap,
      account: 76561198000000001n,
      braking: tick % 3 === 0,
      label: `$ü${lap}`,
    };
    recorder.frame([{ ...plain, pos: { x: tick / 3, y: -tick, z: 1 }, cargo: [lap] }]);
    if (tick % 30 === 1) recorder.beginPhase("lap");
    if (tick === 40) recorder.log("skid", { depth: 2 }, { severity: "warning", entity: plain.id });
    if (tick % 6 === 0)
      rows.push({ tick, ...plain, pos_x: tick / 3, pos_y: -tick, pos_z: 1, cargo: `[${lap}]` });
  }
  await recorder.close();
  await saveRows(join(folder, "observed.jsonl"), rows);
}
