import fc from "fast-check";
import { expect, test } from "vitest";
import { ingestFromRoom } from "../../../worker/routes/ingest.ts";
import { sleep } from "../../../worker/sleep.ts";
import { recordTally, startCloud } from "../../support/cloud/tally.ts";
import { answerOf, linesOf, moved, refused, trackOf } from "../../support/ingest.ts";

/** Fifteen minutes, in segments of five seconds. */
const segments = await recordTally(1800);
const short = await recordTally(60);
const PLAYERS = ["a", "b", "c", "d"];

const piecesOf = async (api, id) =>
  linesOf(await api.bytes(`/sessions/${id}/recording`)).filter(({ header }) => header);

function fromRoom(cloud, pieces) {
  const texts = pieces.map((piece) => JSON.stringify(piece));
  return cloud.time.run(ingestFromRoom(cloud.env, { game: "tally", room: "r" }, texts));
}

/** The nth half minute of a four-player room. */
const halfMinute = (n) => [
  ...segments.slice(6 * n, 6 * n + 6).map((segment) => moved(segment, "s")),
  ...PLAYERS.map((producer) => trackOf("s", { producer, seq: n, startTick: 60 * n })),
];

test("half a minute of a room is one object, one read and one transaction of a few rows", async () => {
  const { cloud, api } = await startCloud();
  await fromRoom(cloud, halfMinute(0));
  const calls = [];
  cloud.interfere = async (service, perform) => calls.push(service) && perform();
  cloud.database.history = [];
  const changes = () => cloud.database.rows("select total_changes() as n")[0].n;
  const before = changes();
  await fromRoom(cloud, halfMinute(1));
  expect(calls).toEqual(["D1", "R2", "D1"]);
  expect(cloud.database.history.length).toBeLessThanOrEqual(7);
  // The batch and the session. A track's row is written only when it begins.
  expect(changes() - before).toBe(2);
  expect(await api.get("/sessions/s")).toMatchObject({ segments: 12, trackSegments: 8, endTick: 120 });
});

test("a quarter of an hour that is not stitched yet is read several objects at a time, each once", async () => {
  const { cloud, api } = await startCloud();
  for (let n = 0; n < 29; n++) await fromRoom(cloud, halfMinute(n));
  let reads = 0;
  cloud.interfere = (service, perform) => sleep(service === "R2" && ++reads ? 1000 : 0).then(perform);
  const startedAt = Date.now();
  expect(await piecesOf(api, "s")).toHaveLength(29 * 10);
  // The build and its source are read too.
  expect(reads).toBeLessThanOrEqual(29 + 4);
  expect(Date.now() - startedAt).toBeLessThanOrEqual(10_000);
});

test("pieces give the same session however they are grouped, ordered and repeated", async () => {
  const { cloud, api } = await startCloud();
  let runs = 0;
  const groups = fc.array(fc.array(fc.nat(8), { minLength: 1, maxLength: 6 }), { maxLength: 5 });
  const property = fc.asyncProperty(groups, async (picks) => {
    const id = `s${runs++}`;
    const tracks = [trackOf(id), trackOf(id, { seq: 1 }), trackOf(id, { producer: "b" })];
    const pieces = [...short.map((segment) => moved(segment, id)), ...tracks];
    for (const batch of [...picks.map((pick) => pick.map((index) => pieces[index])), pieces]) {
      expect((await api.postBatch(batch)).answers).toEqual(
        batch.map(({ header }) => ({ stored: true, session: id, seq: header.seq })),
      );
      await cloud.time.pass(1100);
    }
    expect(await piecesOf(api, id)).toEqual(pieces);
    expect(await api.get(`/sessions/${id}`)).toMatchObject({
      ...{ segments: 6, trackSegments: 3, inputs: 8, complete: true },
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test("a batch with one bad piece stores none, and names the cause", async () => {
  const { cloud, api } = await startCloud();
  const [first, second, third] = short.map((segment) => moved(segment, "s"));
  await api.post(first);
  const cases = [
    [[second, { ...first, cues: [] }], refused(409, "conflict", "segment 0 of s is already stored")],
    [[second, { ...second, cues: [] }], refused(409, "conflict", "segment 1 of s is sent twice")],
    [[second, moved(third, "s", { tickRate: 3 })], refused(409, "conflict", "tick rate 2, not 3")],
    [[second, moved(third, "other")], refused(400, "invalid-request", "has s and other")],
    [[second, moved(third, "s", { seq: -1 })], refused(400, "invalid-segment", "header.seq")],
    [[], refused(400, "invalid-request", "segments")],
    [Array(501).fill(second), refused(400, "invalid-request", "500")],
  ];
  for (const [batch, answer] of cases) expect(await api.postBatch(batch)).toEqual(answer);
  expect([await piecesOf(api, "s"), cloud.bucket.keys("sessions/").length]).toEqual([[first], 1]);
});

async function startWithToken() {
  const { cloud, api } = await startCloud();
  const { token } = await api.call("POST", "/games/tally/token");
  const withToken = (segment) =>
    answerOf(
      cloud.fetch("/sessions/ingest", {
        method: "POST",
        headers: { Authorization: `Bearer ${token}` },
        body: JSON.stringify({ game: "tally", room: "r", segment }),
      }),
    );
  return { cloud, api, withToken };
}

test("an ingest token cannot add to a room's session, or to an imported copy of one", async () => {
  const { cloud, api, withToken } = await startWithToken();
  await fromRoom(cloud, [moved(short[0], "s")]);
  await api.store([short[0]], "copy", { query: "?import" });
  for (const id of ["s", "copy"]) {
    for (const piece of [moved(short[1], id), trackOf(id)])
      expect(await withToken(piece)).toEqual(refused(403, "forbidden", "recorded by a room"));
    expect(await piecesOf(api, id)).toEqual([moved(short[0], id)]);
  }
  expect(await withToken(moved(short[1], "own"))).toMatchObject({ stored: true });
});

test("an ingest token that takes a room's session id first loses it to the room", async () => {
  const { cloud, api, withToken } = await startWithToken();
  expect(await withToken({ ...moved(short[1], "s"), cues: [] })).toMatchObject({ stored: true });
  const real = short.map((segment) => moved(segment, "s"));
  await fromRoom(cloud, real.slice(0, 1));
  await fromRoom(cloud, real.slice(1));
  await cloud.passWithCron(30 * 60_000);
  expect(await piecesOf(api, "s")).toEqual(real);
  expect(cloud.bucket.keys("sessions/s/0/")).toEqual([]);
});
