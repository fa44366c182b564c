import { readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MB } from "../../room/limits.ts";
import { MIGRATIONS } from "../../worker/store/migrate.ts";
import { putChunks } from "../../worker/store/objects.ts";
import { applySaves, rankPlayers, readSaved } from "../../worker/store/saved-data.ts";
import { recordTally, startCloud } from "../support/cloud/tally.ts";
import { linesOf, moved, trackOf } from "../support/ingest.ts";

// Every test here also fails if the Worker passes one of the limits that `Cloud` enforces.

const [first, second] = await recordTally(20);
const range = (length) => Array.from({ length }, (_, index) => index);

test("the stand-ins refuse what production refuses", async () => {
  const { cloud } = await startCloud();
  const { database, bucket } = cloud;
  const upload = await bucket.createMultipartUpload("uneven");
  const parts = await Promise.all(
    [5, 6].map((size, index) => upload.uploadPart(index + 1, new Uint8Array(size * MB))),
  );
  const attempts = [
    () => database.prepare("select 1", range(101)).all(),
    () => database.batch(range(1001).map(() => database.prepare("select 1"))),
    () => upload.complete(parts),
    () => bucket.put("twice", "a").then(() => bucket.put("twice", "a")),
    () => bucket.delete(range(1001)),
  ];
  for (const attempt of attempts) await expect(cloud.invoke(attempt)).rejects.toThrow();
  expect(cloud.violations.splice(0)).toHaveLength(attempts.length);
});

test("the Worker carries every migration", () => {
  expect(Object.keys(MIGRATIONS)).toEqual(readdirSync("migrations").filter((name) => name.endsWith(".sql")));
});

test("a room full of players saves the most that each may in one tick, and keeps it through a rename", async () => {
  const { cloud } = await startCloud();
  const players = range(16).map((index) => `guest-${index}`);
  const text = '"'.repeat(60_000);
  const save = (tick, fields, changes) => {
    const operations = players.map((player) => ({ tick, player, ...changes }));
    return cloud.invoke(() =>
      applySaves(cloud.env, "tally", { session: "s", fields, names: {}, operations }),
    );
  };
  await save(1, { farm: { type: "string", default: "" } }, { set: { farm: text } });
  const renamed = { land: { type: "string", default: "", was: ["farm"] }, wins: { type: "int", default: 0 } };
  await save(2, renamed, { add: { wins: 1 } });

  const { values } = await cloud.invoke(() => readSaved(cloud.env, "tally", { players, sessions: [] }));
  expect(players.map((player) => values.get(player))).toEqual(players.map(() => ({ land: text, wins: 1 })));
});

test("a player is ranked once, though a room on an older build has saved under the field's old name", async () => {
  const { cloud } = await startCloud();
  const int = { type: "int", default: 0 };
  const win = (session, player, field, count) => {
    const fields = { [field]: field === "wins" ? { ...int, was: ["won"] } : int };
    const operations = [{ tick: 1, player, add: { [field]: count } }];
    return cloud.invoke(() => applySaves(cloud.env, "tally", { session, fields, names: {}, operations }));
  };
  await win("a", "ann", "wins", 5);
  await win("b", "ann", "won", 1);
  await win("c", "bob", "won", 3);
  const page = { names: ["wins", "won"], order: "desc", limit: 10 };
  expect(await cloud.invoke(() => rankPlayers(cloud.env, "tally", page))).toMatchObject([
    { player: "ann", value: 5 },
    { player: "bob", value: 3 },
  ]);
});

describe("bytes of unknown length", () => {
  test("reach R2 whole, in parts of one size, however they are cut", async () => {
    const { cloud } = await startCloud();
    const source = Buffer.alloc(16 * MB, "a pattern of 23 letters");
    const size = fc.oneof(fc.nat(4 * MB), fc.constantFrom(0, 1, 5 * MB, 5 * MB - 1));
    const property = fc.asyncProperty(fc.array(size, { maxLength: 3 }), async (sizes) => {
      let total = 0;
      const chunks = sizes.map((length) => {
        total += length;
        return source.subarray(total - length, total);
      });
      expect(await putChunks(cloud.env, "key", chunks)).toBe(total);
      expect(source.subarray(0, total).equals(cloud.bucket.objects.get("key"))).toBe(true);
      cloud.bucket.objects.delete("key");
    });
    await fc.assert(property, {
      seed: 1,
      numRuns: 15,
      examples: [[[5 * MB]], [[5 * MB, 5 * MB]], [[1, 11 * MB]]],
    });
  });

  test("leave no upload behind when their source fails", async () => {
    const { cloud } = await startCloud();
    async function* failing() {
      yield new Uint8Array(6 * MB);
      throw new Error("the replay failed");
    }
    await expect(putChunks(cloud.env, "key", failing())).rejects.toThrow("the replay failed");
    expect([cloud.bucket.uploads.size, cloud.bucket.keys("key")]).toEqual([0, []]);
  });
});

test("a segment with thousands of players, kinds and flags fits D1's limits", async () => {
  const { api } = await startCloud();
  const wide = (index) => `${index}`.padEnd(300, "\u0001");
  const cues = range(2000).map((index) => ({
    tick: 1,
    type: "join",
    player: `p${index}`,
    name: wide(index),
  }));
  const log = range(2000).map((index) => ({ ...first.log[0], kind: index === 900 ? "rare" : wide(index) }));
  const failure = {
    kind: "fault",
    system: "s",
    message: "\u0001".repeat(2000),
    file: null,
    line: null,
    fatal: false,
  };
  await api.store([{ ...first, cues, log, failures: range(300).map(() => ({ ...failure, tick: 2 })) }], "s");
  const { players, flags } = await api.get("/sessions/s");
  expect([players.length, flags.length]).toEqual([100, 100]);
  expect(await api.ids("player=p900&event=rare")).toEqual(["s"]);
});

test("a session of more pieces than an invocation has subrequests is stitched, served and purged", async () => {
  const { cloud, api } = await startCloud();
  await api.store([first], "s");
  // Copies of one stored track segment stand for hours of them.
  await api.post(trackOf("s"));
  const [{ key }] = cloud.database.rows("select key from batches order by arrival desc");
  cloud.database.rows(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 10499)
    insert into batches (session, key, pieces)
    select session, key || i, json_set(pieces, '$[0].seq', i) from batches, n where key = '${key}'`);
  for (let copy = 1; copy < 10_500; copy++)
    cloud.bucket.objects.set(key + copy, cloud.bucket.objects.get(key));
  cloud.bucket.pageSize = 700;
  await api.store([second], "s");
  await cloud.time.pass(5000);
  expect(cloud.bucket.keys("sessions/")).toHaveLength(2);
  expect(linesOf(await api.bytes("/sessions/s/recording"))).toHaveLength(2 + 2 + 10_500);
  await api.call("DELETE", "/sessions/s");
  expect(cloud.bucket.keys("sessions/")).toEqual([]);
});

test("a session's tracks stop at their budget, and the cuts of 16 producers are remembered", async () => {
  const { cloud, api } = await startCloud();
  await api.store([first], "s");
  const size = JSON.stringify(trackOf("s")).length;
  cloud.database.rows(`update sessions set trackBytes = ${512 * MB - size}`);
  const rivals = await Promise.all([0, 1].map((seq) => api.post(trackOf("s", { seq }))));
  expect(rivals.map(({ reason }) => reason).sort()).toEqual(["budget", undefined]);
  for (const index of range(20)) await api.post(trackOf("s", { producer: `p${index}`, startTick: 50 }));
  await api.post(trackOf("s", { producer: "p3", seq: 1, startTick: 40 }));
  const { tracks } = await api.get("/sessions/s");
  expect(tracks).toHaveLength(16);
  expect(tracks).toContainEqual({ kind: "perf", producer: "p3", cut: { tick: 40, reason: "budget" } });
  expect(await api.post(moved(second, "s"))).toMatchObject({ stored: true });
  expect(cloud.bucket.keys("sessions/")).toHaveLength(3);
});

test("a sweep of more games than one request can do is finished by the queue", async () => {
  const { cloud, api } = await startCloud();
  cloud.database.rows(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 110)
    insert into games (slug, maxSessions, maxAgeDays) select 'g' || i, 1, 1 from n`);
  cloud.database.rows(`insert into sessions (id, game, room, header, startedAt)
    select slug || value, slug, 'r', '{}', 0 from games, json_each('["a","b"]') where slug != 'tally'`);
  const { removed, games } = await api.call("POST", "/sweep");
  expect(removed.length + games.filter(({ unfinished }) => unfinished).length).toBe(110);
  await cloud.time.pass(1000);
  expect(cloud.database.rows("select count(*) as left from sessions")).toEqual([{ left: 110 }]);
});

test("100,000 sessions are listed and swept by indexes, in bounded queries", async () => {
  const { cloud, api } = await startCloud();
  const { database } = cloud;
  await api.store([first, second], "s0", { header: { startedAt: 0 } });
  await cloud.time.pass(5000);
  database.rows(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 99999)
    insert into sessions (id, game, room, header, build, startedAt, segments, bytes, hasKeyframe, ended, kept, flagged)
    select 's' || i, game, 'r' || (i % 5000), '{"tickRate":2}', build, i, 1, 100, 1, 1, i = 7, i = 9 from sessions, n`);
  database.rows("insert into flags select arrival, 1, 'fault', 'it threw', null from sessions where flagged");
  database.rows(
    "insert into labels select arrival, 'event', 'join', startedAt from sessions where id != 's0'",
  );

  /** The steps of the statements that ran which read a whole large table, or sort what an index should give in order. */
  const slowSteps = () =>
    [...new Map(database.history.splice(0).map((each) => [each.sql, each])).values()].flatMap(
      ({ sql, params }) => {
        const isBounded = / limit \?$/.test(sql);
        const slow = isBounded
          ? /^SCAN (?!builds|games)\w+$|TEMP B-TREE/
          : /^SCAN (sessions|labels|purges|jobs)\b(?!.*doomed)/;
        const steps = database.rows(`explain query plan ${sql}`, params).map(({ detail }) => detail);
        return steps.filter((step) => slow.test(step)).map((step) => `${step} in ${sql}`);
      },
    );
  database.history = [];
  const pages = {
    "": ["s99999", "s99998"],
    "game=tally&cursor=500-501": ["s499", "s498"],
    "game=tally&room=r1": ["s95001", "s90001"],
    "game=tally&flagged": ["s9"],
    "game=tally&kept": ["s7"],
    "game=tally&player=a": ["s0"],
    "event=join&until=300": ["s300", "s299"],
    "game=tally&since=5&until=6": ["s6", "s5"],
    "game=tally&build=none": [],
    "game=tally&build=00000000": [],
    "game=none": [],
  };
  for (const [query, ids] of Object.entries(pages)) {
    expect(await api.ids(`limit=2&${query}`), query).toEqual(ids);
    const [{ sql, params }] = database.history;
    const [{ detail }] = database.rows(`explain query plan ${sql}`, params);
    // The index of the game alone would walk all of its sessions to find a rare one.
    if (/room|flagged|kept|build/.test(query)) expect(detail, query).not.toMatch("sessions_by_game");
    expect(slowSteps()).toEqual([]);
  }
  expect((await api.get("/sessions/last?game=tally")).id).toBe("s99999");
  expect((await api.get("/sessions?limit=100000")).sessions).toHaveLength(500);

  cloud.deliveries = () => [];
  await api.call("PUT", "/games/tally/retention", { maxSessions: 90_000 });
  const { removed, games } = await api.call("POST", "/sweep?game=tally");
  expect(removed).toEqual(
    range(10_003)
      // One has inputs, one is kept and one is flagged.
      .filter((index) => ![0, 7, 9].includes(index))
      .map((index) => `s${index}`),
  );
  expect(games).toMatchObject([{ remaining: { sessions: 90_000 }, unfinished: null }]);
  expect(slowSteps()).toEqual([]);
});
