import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, field } from "../../../room/engine/index.ts";
import { KB, MB } from "../../../room/limits.ts";
import { openRecording } from "../../../room/recording/file.ts";
import { decodeBuild, encodeBuild } from "../../../room/sandbox/build.ts";
import { MIGRATIONS } from "../../../worker/store/migrate.ts";
import { Cloud } from "../../support/cloud/cloud.ts";
import { build, recordTally, startCloud, tally } from "../../support/cloud/tally.ts";
import { plainSandbox } from "../../support/engine.ts";
import { apiOf, refused } from "../../support/ingest.ts";

const HOUR = 3_600_000;
const segments = await recordTally(20);
const { hash: _, ...manifest } = build.info;

const noise = (bytes) => randomBytes(bytes).toString("base64");
const buildOf = (code, files = {}) =>
  encodeBuild({ manifest, code, wasm: {}, view: null, assets: {}, ...files });
const put = (api, { info, bytes }) => api.bytes(`/builds/${info.hash}`, { method: "PUT", body: bytes });
async function publish(api, each) {
  await put(api, each);
  await api.call("PUT", "/games/tally", { build: each.info.hash });
}
const storedBytes = (cloud) =>
  [...cloud.bucket.keys("builds/"), ...cloud.bucket.keys("packs/")].reduce(
    (sum, key) => sum + cloud.bucket.objects.get(key).length,
    0,
  );
const isServed = async (api, { info, bytes }) =>
  Buffer.from(bytes).equals(await api.bytes(`/builds/${info.hash}`));
const sprites = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`sprite${n}.png`, noise(5 * KB)]));
const files = { assets: { ...sprites, "song.ogg": noise(MB) }, wasm: { "physics.wasm": noise(200 * KB) } };

test("a build comes back byte for byte, whatever its files and its spelling", async () => {
  const { api } = await startCloud();
  const sizes = fc.array(fc.constantFrom(0, 3, 200, 9 * KB, 96 * KB, 384 * KB, 400 * KB), { maxLength: 5 });
  const spelling = fc.constantFrom(
    (text) => text,
    (text) => `\ufeff${JSON.stringify(JSON.parse(text), null, 1)}\r\n`,
    (text) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).reverse())),
    (text) => text.replaceAll("/", "\\/"),
  );
  const filesOf = (lengths) =>
    Object.fromEntries(lengths.map((length, n) => [`é${n}`, Buffer.alloc(length, "a?").toString("base64")]));
  const property = fc.asyncProperty(sizes, sizes, spelling, async (assets, wasm, respell) => {
    const plain = await buildOf("'é'", { assets: filesOf(assets), wasm: filesOf(wasm) });
    const each = await decodeBuild(new TextEncoder().encode(respell(new TextDecoder().decode(plain.bytes))));
    await put(api, each);
    expect(await isServed(api, each)).toBe(true);
    expect((await api.get(`/builds/${each.info.hash}/view`)).assets).toEqual(plain.assets);
  });
  await fc.assert(property, { seed: 1, numRuns: 16 });
});

test("saves share their assets and wasm, and one changed sprite adds little", async () => {
  const { cloud, api } = await startCloud();
  const first = await buildOf("0", files);
  await publish(api, first);
  for (let save = 1; save < 5; save++) await publish(api, await buildOf(`${save}`, files));
  await publish(api, await buildOf("0", { ...files, assets: { ...files.assets, "sprite9.png": noise(KB) } }));
  expect(storedBytes(cloud)).toBeLessThan(1.25 * first.bytes.length);
  expect((await api.get("/games")).games[0].builds).toEqual({ count: 7, bytes: storedBytes(cloud) });
});

test("a build stays while it is current, new, or named by a session or a live room", async () => {
  const { cloud, api } = await startCloud();
  const [recorded, running, unused, current, fresh] = await Promise.all(
    ["a", "b", "c", "d", "e"].map((code) =>
      buildOf(code, { assets: { shared: files.wasm["physics.wasm"], own: noise(200 * KB) } }),
    ),
  );
  for (const each of [recorded, running, unused, current]) await publish(api, each);
  await api.store(segments, "s", { header: { build: recorded.info.hash } });
  cloud.rooms.set("tally/r", { build: running.info.hash });
  await cloud.passWithCron(HOUR - 60_000);
  expect((await api.call("POST", "/sweep")).removedBuilds).toBe(0);
  await put(api, fresh);
  await cloud.passWithCron(HOUR / 2);
  expect(await api.get(`/builds/${unused.info.hash}/view`)).toEqual(refused(404, "not-found"));
  for (const each of [recorded, running, current, fresh]) expect(await isServed(api, each)).toBe(true);

  cloud.rooms.clear();
  await api.call("DELETE", "/sessions/s");
  expect((await api.call("POST", "/sweep")).removedBuilds).toBe(2);
  await cloud.passWithCron(HOUR);
  expect(await isServed(api, current)).toBe(true);
  expect(storedBytes(cloud)).toBeLessThan(current.bytes.length + KB);
});

test("a build that is sent again outlives the purge of its swept copy", async () => {
  const { cloud, api } = await startCloud();
  const each = await buildOf("a", files);
  await put(api, each);
  cloud.deliveries = () => [];
  await cloud.time.pass(HOUR);
  expect((await api.call("POST", "/sweep")).removedBuilds).toBe(1);
  await publish(api, each);
  cloud.deliveries = () => [0];
  await cloud.passWithCron(2 * HOUR);
  expect(await isServed(api, each)).toBe(true);
});

test.each(["packs/", "builds/"])(
  "a build that is damaged under %s is mended by sending it again",
  async (prefix) => {
    const { cloud, api } = await startCloud();
    const each = await buildOf("a", { wasm: files.wasm });
    await put(api, each);
    await api.store(segments, "s", { header: { build: each.info.hash } });
    const recorded = async () =>
      (await openRecording(await api.bytes("/sessions/s/recording"))).build?.info.hash;
    const [key] = cloud.bucket.keys(prefix === "builds/" ? `builds/${each.info.hash}` : prefix);
    cloud.bucket.objects.get(key).fill(65, 5, 9);
    expect(await recorded()).toBeUndefined();
    expect(JSON.parse(Buffer.from(await put(api, each)))).toMatchObject({ mended: true });
    expect(await recorded()).toBe(each.info.hash);
  },
);

const riddle = defineGame({
  name: "riddle",
  tickRate: 30,
  entities: {
    card: { x: field.int(7), face: field.string("SECRET-face", { visible: "owner" }) },
  },
  globals: {
    round: field.int(3),
    SECRETanswer: field.string("SECRET-answer", { visible: "none" }),
    pin: field.int(424242, { visible: "owner", min: 424242, max: 424242, was: "SECRETpin" }),
  },
  inputs: { guess: { word: field.string("what") } },
  systems: { SECRETsystem() {} },
  invariants: { SECRETinvariant: () => true },
});

function manifestOf(game) {
  const { hash: _, ...rest } = plainSandbox(game).info;
  return rest;
}

test("a player's view of a build holds nothing that the game hides", async () => {
  const { api } = await startCloud();
  const viewOf = async (game) => {
    const each = await buildOf("'SECRET-code'", { manifest: manifestOf(game), wasm: { SECRET: noise(KB) } });
    await put(api, each);
    return api.get(`/builds/${each.info.hash}/view`);
  };
  const view = await viewOf(riddle);
  expect(JSON.stringify(view)).not.toMatch(/SECRET|424242/);
  expect(view.description).toMatchObject({
    entities: { card: { x: { type: "int", default: 7 }, face: { type: "string", visible: "owner" } } },
    globals: { round: { default: 3 } },
    inputs: { guess: { word: { default: "what" } } },
  });
  const fogged = defineGame({
    name: "fogged",
    tickRate: 30,
    entities: { treasure: { x: field.int(424242) } },
    inputs: {},
    systems: {},
    visible: () => false,
  });
  expect(JSON.stringify(await viewOf(fogged))).not.toMatch("424242");
});

test("builds that version 0.1.0 stored hide their secrets at once, and come to share their files", async ({
  onTestFinished,
}) => {
  const cloud = new Cloud(tally);
  onTestFinished(() => cloud.close());
  const { sqlite } = cloud.database;
  sqlite.run("create table d1_migrations (id integer primary key, name text unique, applied_at text)");
  for (const [name, script] of Object.entries(MIGRATIONS).slice(0, 2)) {
    sqlite.run(`${script}; insert into d1_migrations (name) values ('${name}')`);
  }
  const old = await Promise.all(
    ["a", "b"].map((code) => buildOf(code, { ...files, manifest: manifestOf(riddle) })),
  );
  for (const { info, bytes } of old) {
    sqlite.run("insert into builds values (?, ?)", [info.hash, JSON.stringify(manifestOf(riddle))]);
    sqlite.run("insert into games (slug, build) values (?, ?)", [info.hash, info.hash]);
    for (const file of ["whole", "line", "view"])
      cloud.bucket.objects.set(`builds/${info.hash}/${file}`, bytes);
  }
  const api = apiOf(cloud);
  expect(JSON.stringify(await api.get(`/builds/${old[0].info.hash}/view`))).not.toMatch("SECRET");
  await cloud.passWithCron(10 * 60_000);
  for (const each of old) expect(await isServed(api, each)).toBe(true);
  expect(storedBytes(cloud)).toBeLessThan(1.1 * old[0].bytes.length);
});
