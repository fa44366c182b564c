import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { saveTables } from "../cli/export/session.ts";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import { loadInNode } from "../cli/sandbox/node.ts";
import { loadOwnBuild, loadOwnGame } from "../cli/sources/own-game.ts";
import { useSource } from "../cli/sources/source.ts";
import { verifyFile } from "../cli/sources/verify-source.ts";
import { randomOrigin } from "../room/engine/origin.ts";
import { parseExact } from "../room/exact-json.ts";
import { openRecording } from "../room/recording/file.ts";
import { reviewTake } from "../room/replay/review-take.ts";
import { readTakes } from "../room/replay/takes.ts";
import { verify } from "../room/replay/verify.ts";
import { listWrites } from "../room/replay/writes.ts";
import { localSandbox } from "../room/sandbox/local.ts";
import { fixtureGame, scratchFolder } from "./support/cli.ts";
import { query } from "./support/duckdb.ts";
import { recordSession } from "./support/engine.ts";
import { folderWith } from "./support/game-folder.ts";
import { startTestPlatform, type TestPlatform } from "./support/platform.ts";
import { connectPlayer } from "./support/player.ts";

/* `npm run freeze` made each folder here. When one of these tests fails, mend the code, never the fixture. */
const FROZEN = join(PACKAGE_ROOT, "test", "fixtures", "frozen");

const linesOf = (bytes) => String(bytes).trimEnd().split("\n").map(parseExact);
const segmentsOf = (recording) =>
  linesOf(gunzipSync(recording)).filter(({ header }) => header?.format.startsWith("tickreel-segment/"));

/** Holds a session's tables to the live rows that were kept, and to its recording as zlib reads it. */
async function expectWhole(tables, recording, rowsFile) {
  const live = linesOf(readFileSync(rowsFile));
  const ticks = [...new Set(live.map(({ tick }) => tick))];
  expect(ticks.length).toBeGreaterThan(3);
  const byId = (a, b) => a.tick - b.tick || a.id - b.id;
  const sampled = await query(`FROM state WHERE tick IN (${ticks})`, tables);
  expect(sampled.sort(byId)).toMatchObject(live.sort(byId));

  const segments = segmentsOf(recording);
  const { endTick } = segments.at(-1).header;
  const covered = await query("SELECT count(DISTINCT tick)::INT AS ticks FROM state WHERE tick > 0", tables);
  expect(covered).toEqual([{ ticks: endTick }]);
  const inputs = segments.flatMap(({ cues }) => cues).filter(({ type }) => type === "input");
  expect(await query("FROM inputs", tables)).toMatchObject(
    inputs.map(({ tick, player, input }) => ({ tick, player, ...input })),
  );
  expect(await query("SELECT tick, kind, facts FROM events", tables)).toEqual(
    segments.flatMap(({ log }) => log).map(({ tick, kind, facts }) => ({ tick, kind, facts })),
  );
}

describe.each(readdirSync(FROZEN))("what %s stored", (release) => {
  const file = (name) => join(FROZEN, release, name);
  const recordings = readdirSync(file("")).filter((name) => name.endsWith(".tickreel"));

  test.each(recordings)("%s verifies, and its tables hold what was played", async (name) => {
    const saved = await useSource(file(name), {}, async ({ stream, sandbox }) => {
      expect(await verify({ stream, sandbox })).toMatchObject({ ok: true, cause: null });
      const tables = ["state", "inputs", "events"];
      return saveTables({ stream, sandbox, tables, out: scratchFolder(), onOutlook() {}, onProgress() {} });
    });
    expect(saved[0].report.faithful).toBe(true);
    const tables = Object.fromEntries(saved.map(({ table, path }) => [table, path]));
    await expectWhole(tables, readFileSync(file(name)), file(name.replace(".tickreel", ".jsonl")));
  });

  /** A game's folder as that release had it, since the examples go on changing. Recordings hold it from 0.2.0 on. */
  function sourcesOf(game) {
    const source = linesOf(gunzipSync(readFileSync(file(`${game}.tickreel`)))).find((line) => line.source);
    if (!source) return join(fixtureGame(release), game);
    const { "view.ts": _view, ...files } = source.contents.files;
    const folder = folderWith(files);
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(folder, "node_modules"));
    return folder;
  }

  const games = recordings.map((name) => name.replace(".tickreel", "")).filter((name) => name !== "observed");
  test.each(games)("%s plays alike when built with today's engine", async (game) => {
    const { sandbox } = await loadOwnGame(sourcesOf(game));
    const recording = { path: file(`${game}.tickreel`), name: game, live: false };
    expect(await verifyFile(recording, { other: sandbox })).toMatchObject({ ok: true, cause: null });
  });

  test("a build of that release takes today's seeds, cues and keyframes, and its recording plays on new code", async () => {
    const { build } = await openRecording(readFileSync(file("sumo.tickreel")));
    const sandbox = localSandbox(loadInNode(build), build.info);
    const { sandbox: other } = await loadOwnGame(sourcesOf("sumo"));
    const cues = [
      { tick: 1, type: "join", player: "a", name: "Ann" },
      { tick: 2, type: "wake", seconds: 9 },
    ];
    const { stream } = await recordSession(sandbox, { ticks: 60, cues, bots: ["a"], seed: randomOrigin(0) });
    expect(await verify({ stream, sandbox, other })).toMatchObject({ ok: true });

    const carried = await sandbox.restore(await (await other.create(randomOrigin(0))).snapshot());
    const played = await carried.play({ toTick: 5, cues, viewers: [{ player: "a", ack: 7 }] });
    expect(played).toMatchObject({ tick: 5, wakeIn: null, saves: [], failures: [] });
    expect(parseExact(played.frames[0])).toMatchObject({ tick: 5, ack: 7 });
  });

  test("the writes to a value of its recording lead to what was played", async () => {
    const { build, stream } = await openRecording(readFileSync(file("sumo.tickreel")));
    const sandbox = localSandbox(loadInNode(build), build.info);
    const live = linesOf(readFileSync(file("sumo.jsonl"))).filter(({ id }) => id === 1);
    const { writes, warnings } = await listWrites({
      stream,
      sandbox,
      id: 1,
      field: "pos_x",
      tick: live.at(-1).tick,
    });
    const valueAt = ({ tick }) => writes.findLast((write) => write.tick <= tick).after;
    expect(live.map(valueAt)).toEqual(live.map(({ pos_x }) => pos_x));
    expect(warnings).toEqual([]);
  });

  describe("on a platform", () => {
    const kept = JSON.parse(readFileSync(file("platform.json"), "utf8"));
    let platform: TestPlatform;
    const get = (path) => platform.client.json("GET", path);
    const fetchFile = (session, name) => platform.client.bytes(`/sessions/${session}/${name}`);

    async function expectStoredWhole(session, rowsFile) {
      const tables = {
        state: await fetchFile(session, "export.parquet"),
        inputs: await fetchFile(session, "inputs.parquet"),
        events: await fetchFile(session, "events.parquet"),
      };
      await expectWhole(tables, await fetchFile(session, "recording"), file(rowsFile));
      expect((await get(`/sessions/${session}/export`)).report).toMatchObject({ faithful: true, gaps: [] });
    }

    beforeAll(async () => {
      const state = folderWith(unzipSync(readFileSync(file("platform.zip"))));
      platform = await startTestPlatform({ state, token: kept.token });
    });

    // First, since the seat waits only so long after the start.
    test("the room that was killed resumes, and its session ends whole", async () => {
      const { session, player, resume, build, tick } = kept.cutOff;
      const ann = await connectPlayer(platform.url, "sumo", "cut-off", { resume });
      expect(ann.welcome).toMatchObject({ session, player, build });
      expect(ann.welcome.tick).toBeGreaterThanOrEqual(tick);
      await ann.until(() => ann.own && ann.tick > ann.welcome.tick + 5);
      ann.close(1000);
      await expect.poll(() => get(`/sessions/${session}`)).toMatchObject({ complete: true, gaps: [] });
      await expectStoredWhole(session, "platform-cut-off.jsonl");
    });

    test("the finished session has its pin, its flag, its track and its tables", async () => {
      const { id } = kept.finished;
      expect(await get(`/sessions/${id}`)).toMatchObject(kept.finished);
      expect((await get("/sessions?flagged&kept&player=Ann&event=report")).sessions).toMatchObject([{ id }]);
      await expectStoredWhole(id, "platform-finished.jsonl");
      const perf = await fetchFile(id, "perf.parquet");
      expect(await query("FROM perf", { perf })).toMatchObject([{ tick: 5, frameMs: 16.5, rttMs: 38 }]);
    });

    test("its report is in the bug list", async () => {
      const { id, build, flags } = kept.finished;
      const example = { session: id, tick: flags[0].tick };
      expect(await get("/games/sumo/bugs?wait=25")).toMatchObject({
        bugs: [
          { kind: "report", title: "I fell through the floor", sessions: 1, firstBuild: build, example },
        ],
      });
    });

    if (kept.matches) {
      // By now the sleeping match may have outlasted its `keepDays`. Its session is whole either way.
      test("the guest's token and win still hold, and the sleeping match has its move", async () => {
        const { guest, sleeping } = kept.matches;
        const { player, token } = guest;
        expect(await get("/games/duel/leaderboard?by=wins")).toEqual({
          players: [{ player, name: "Ann", value: 1 }],
        });
        const ann = await connectPlayer(platform.url, "duel", "again", { player: token });
        await ann.until(() => ann.own);
        expect(ann.own).toMatchObject({ owner: player, wins: 1 });
        const state = await fetchFile(sleeping, "export.parquet");
        expect(
          await query("SELECT owner, max(points) AS points FROM state WHERE def = 'duellist' GROUP BY ALL", {
            state,
          }),
        ).toEqual([{ owner: player, points: 1 }]);
      });

      test("today's code draws the very pictures that its player saw", async () => {
        const { build, stream } = await openRecording(await fetchFile(kept.seen, "recording"));
        const { sandbox } = loadOwnBuild(build);
        const matches = [];
        for (const take of await readTakes(stream))
          for await (const review of reviewTake(take, { stream, sandbox })) matches.push(review.matches);
        expect(matches.length).toBeGreaterThan(2);
        expect(matches).not.toContain(false);
      });
    }

    test("the caps and the ingest token still hold, and the deleted session stays deleted", async () => {
      expect(await get("/games/sumo/retention")).toEqual(kept.retention);
      const lines = String(gunzipSync(await fetchFile(kept.finished.id, "recording"))).split("\n");
      const segment = lines.find((line) => line.includes('"format":"tickreel-segment/'));
      const resend = (room, session, token) =>
        platform.fetch("/sessions/ingest", {
          method: "POST",
          headers: { Authorization: `Bearer ${token}` },
          body: `{"game":"sumo","room":"${room}","segment":${segment.replaceAll(kept.finished.id, session)}}`,
        });
      expect((await resend("finished", kept.finished.id, platform.token)).status).toBe(200);
      expect((await resend("elsewhere", "a0new0id", kept.ingestToken)).status).toBe(200);
      expect((await resend("deleted", kept.deleted, kept.ingestToken)).status).toBe(410);
      // A room recorded it, so it is closed to ingest tokens.
      expect((await resend("finished", kept.finished.id, kept.ingestToken)).status).toBe(403);
    });
  });
});
