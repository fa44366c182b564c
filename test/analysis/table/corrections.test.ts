import { expect, test } from "vitest";
import { correctionsTable } from "../../../analysis/table/corrections.ts";
import { buildGame } from "../../../cli/bundler/build-game.ts";
import { readTrack, TrackWriter } from "../../../room/picture/track.ts";
import { fixtureGame } from "../../support/cli.ts";
import { folderWith } from "../../support/game-folder.ts";
import { Link } from "../../support/link.ts";

async function read(...source) {
  const table = correctionsTable(...source);
  const rows = [];
  for await (const part of table.rows) rows.push(...part);
  return { rows, warnings: table.warnings() };
}

test("an input that the network held up is the cause, and a track whose hashes fail gives no rows", async () => {
  const link = new Link(await buildGame(fixtureGame("stray")));
  const ann = await link.join();
  await link.pass(1000);
  link.lagMs = 500;
  ann.room.send({ type: "walk", speed: 4 });
  link.lagMs = 150;
  await link.pass(1000);
  const meant = ann.sent.find(({ type }) => type === "input").tick;
  const { stream, sandbox, takes } = await link.end();

  const { rows, warnings } = await read(stream, sandbox);
  expect(warnings).toEqual([]);
  expect(rows).toContainEqual([
    stream.header.session,
    meant,
    ann.room.me,
    "walker",
    1,
    "speed",
    "4",
    "1",
    "late-input",
  ]);
  expect(new Set(rows.map((row) => row.at(-1)))).toEqual(new Set(["late-input"]));
  expect((await read(stream, sandbox, { toTick: meant - 1 })).rows).toEqual([]);

  const forger = new TrackWriter();
  for (const step of readTrack(takes[0].text)) forger.add(step.type === "hash" ? { ...step, hash: 1 } : step);
  const parts = [{ version: 1, take: 0, at: 0, text: forger.take() }];
  const tracks = () => [{ header: { kind: "seen", producer: ann.room.me }, parts }];
  expect(await read({ ...stream, tracks }, sandbox)).toEqual({
    rows: [],
    warnings: [expect.stringContaining(ann.room.me)],
  });
});

test("state that a resource keeps and sync does not set is the cause", async () => {
  const source = `import { defineGame, field } from "tickreel";
    export default defineGame({ name: "wheel", tickRate: 20, predict: true, entities: {}, globals: { turns: field.int() },
      resources: { wheel: { create: () => ({ turns: 0 }), save: JSON.stringify, load: JSON.parse, sync() {} } },
      systems: { spin(world) { world.globals.turns = ++world.resources.wheel.turns; } } });`;
  const link = new Link(await buildGame(folderWith({ "game.ts": source })));
  await link.join();
  await link.pass(600);
  const { takes } = await link.end();
  expect(new Set(takes[0].corrections.map(({ cause }) => cause))).toEqual(new Set(["resource"]));
});
