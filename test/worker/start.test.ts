import { expect, test } from "vitest";
import { encodeBuild } from "../../room/sandbox/build.ts";
import { roomServices } from "../../worker/rooms/services.ts";
import { ensureStarted } from "../../worker/start.ts";
import { MIGRATIONS } from "../../worker/store/migrate.ts";
import { Cloud } from "../support/cloud/cloud.ts";
import { build, startCloud, tally } from "../support/cloud/tally.ts";

/** Starts the Worker afresh, with another version of the examples among its assets. */
async function upgrade(cloud, version: string) {
  const { hash: _, ...manifest } = build.info;
  const example = await encodeBuild({ manifest, code: version, wasm: {}, view: null, assets: {} });
  const files = {
    "/examples/index.json": JSON.stringify(
      ["demo", "tally"].map((game) => ({ game, build: example.info.hash })),
    ),
    [`/examples/${example.info.hash}.json`]: example.bytes,
  };
  cloud.restart();
  cloud.env.ASSETS.fetch = async ({ pathname }) => new Response(files[pathname]);
  return example.info.hash;
}

test("the examples are published on first use and after an upgrade, but never over the owner's game", async () => {
  const { cloud, api } = await startCloud({ access: "local" });
  for (const version of ["1", "2"]) {
    const example = await upgrade(cloud, version);
    expect((await api.get("/games")).games).toMatchObject([
      { game: "demo", build: example },
      { game: "tally", build: build.info.hash },
    ]);
  }
});

test("a deployed platform has the examples only while it is asked to", async () => {
  const { cloud, api } = await startCloud();
  for (const asked of [undefined, "true", undefined]) {
    const example = await upgrade(cloud, "1");
    cloud.env.TICKREEL_EXAMPLES = asked;
    const published = (await api.get("/games")).games.flatMap(({ build }) => build ?? []);
    expect(published).toEqual(asked ? [example, build.info.hash] : [build.info.hash]);
  }
});

test("isolates that start at once apply each migration once", async ({ onTestFinished }) => {
  const cloud = new Cloud(tally);
  onTestFinished(() => cloud.close());
  await cloud.time.run(Promise.all([1, 2, 3].map(() => ensureStarted({ ...cloud.env }))));
  expect(cloud.database.rows("select name from d1_migrations").map(({ name }) => name)).toEqual(
    Object.keys(MIGRATIONS),
  );
  expect(cloud.printed).toEqual([]);
});

test("a local room that wakes before any request finds the database migrated", async ({ onTestFinished }) => {
  const cloud = new Cloud(tally, { access: "local" });
  onTestFinished(() => cloud.close());
  await expect(cloud.time.run(roomServices(cloud.env).heartbeat("k3x9"))).resolves.toBeUndefined();
});

test.each([
  ["private", 20, 401],
  ["Local", 10_000, 401],
  ["local", 20, 200],
])(
  "under TICKREEL_ACCESS=%s the cap is %i, and a stranger's read gets %i",
  async (access, maxSessions, status) => {
    const { cloud, api } = await startCloud({ access });
    expect(await api.get("/games/tally/retention")).toMatchObject({ maxSessions });
    expect((await cloud.fetch("/sessions", { headers: { Authorization: "" } })).status).toBe(status);
  },
);
