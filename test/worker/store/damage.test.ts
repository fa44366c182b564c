import { expect, test } from "vitest";
import { recordTally, startCloud } from "../../support/cloud/tally.ts";
import { linesOf, moved, trackOf } from "../../support/ingest.ts";

const segments = (await recordTally(60)).map((segment) => moved(segment, "s"));
const pieces = [...segments, trackOf("s")];
const SETTLE_MS = 10 * 60_000;

async function startWithStitched() {
  const { cloud, api } = await startCloud();
  await api.postBatch(pieces);
  await cloud.passWithCron(SETTLE_MS, 1);
  const [file, index] = cloud.bucket.keys("sessions/s/0/pieces/");
  const stored = async () => linesOf(await api.bytes("/sessions/s/recording")).slice(2);
  async function isFaithful() {
    await api.bytes("/sessions/s/export.parquet");
    return (await api.get("/sessions/s/export")).report.faithful;
  }
  return { cloud, api, objects: cloud.bucket.objects, file, index, stored, isFaithful };
}

const edit = (bytes, from, to) => new TextEncoder().encode(new TextDecoder().decode(bytes).replace(from, to));

test.each([
  ["gone", ({ objects, index }) => objects.delete(index)],
  ["cut", ({ objects, index }) => objects.set(index, objects.get(index).slice(0, 200))],
  [
    "wrong in one digit",
    ({ objects, index }) => objects.set(index, edit(objects.get(index), '"seq":2', '"seq":7')),
  ],
])("an index that is %s costs nothing, and is written again", async (_, damage) => {
  const setting = await startWithStitched();
  const { cloud, api, objects, index, stored } = setting;
  const entriesAt = (key) => JSON.parse(new TextDecoder().decode(objects.get(key)));
  const good = entriesAt(index);
  damage(setting);
  expect(await stored()).toEqual(pieces);
  await cloud.passWithCron(SETTLE_MS, 1);
  expect(entriesAt(cloud.bucket.keys("sessions/s/0/pieces/")[1])).toEqual(good);
  expect(await api.get("/sessions/s")).toMatchObject({ complete: true, segments: 6, flagged: false });
});

test.each([
  ["has bad bytes", ({ objects, file }) => objects.get(file).fill(7, 600, 620)],
  ["is cut", ({ objects, file }) => objects.set(file, objects.get(file).slice(0, 700))],
  ["is gone", ({ objects, file }) => objects.delete(file)],
  [
    "has bad bytes and no index",
    ({ objects, file, index }) => objects.delete(index) && objects.get(file).fill(7, 600, 620),
  ],
])("importing a good copy mends a session whose file %s, and its tables", async (_, damage) => {
  const setting = await startWithStitched();
  const { cloud, api, stored, isFaithful } = setting;
  const before = await api.get("/sessions/s");
  damage(setting);
  await cloud.fetch("/sessions/s/export.parquet");
  await cloud.passWithCron(SETTLE_MS, 1);
  expect((await api.get("/sessions/s/export")).report?.faithful).not.toBe(true);

  await api.postBatch(pieces, { query: "?import" });
  expect(await stored()).toEqual(pieces);
  await cloud.passWithCron(SETTLE_MS, 1);
  expect([await stored(), await isFaithful(), await api.get("/sessions/s")]).toEqual([pieces, true, before]);
  expect(cloud.bucket.keys("sessions/s/0/pieces/")).toHaveLength(2);
});

test("an import says which pieces it mended, and writes nothing where none is damaged", async () => {
  const { api, objects, file } = await startWithStitched();
  const mended = async () =>
    (await api.postBatch(pieces, { query: "?import" })).answers.filter((answer) => answer.mended);
  const keys = [...objects.keys()];
  expect([await mended(), [...objects.keys()]]).toEqual([[], keys]);
  objects.get(file).fill(7, 30, 40);
  expect(await mended()).toEqual([{ stored: true, session: "s", seq: 0, mended: true }]);
});

test("after D1 is restored to a time before a stitch, the session's pieces are still found", async () => {
  const { cloud, api } = await startCloud();
  await api.postBatch(segments.slice(0, 3));
  const tables = ["sessions", "batches", "jobs"];
  for (const table of tables) cloud.database.rows(`create table old_${table} as select * from ${table}`);
  await api.postBatch(segments.slice(3));
  await cloud.passWithCron(SETTLE_MS, 1);
  cloud.database.rows("delete from sessions");
  for (const table of tables)
    cloud.database.rows(`insert or replace into ${table} select * from old_${table}`);
  await cloud.passWithCron(3 * SETTLE_MS);
  expect(linesOf(await api.bytes("/sessions/s/recording")).slice(2)).toEqual(segments.slice(0, 3));
});
