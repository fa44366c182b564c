import { expect, test } from "vitest";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { loadInNode } from "../../cli/sandbox/node.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import { input, join, leave, recordSession } from "../support/engine.ts";
import { copyGame } from "../support/game-copy.ts";
import { apiOf, refused } from "../support/ingest.ts";
import { startTestPlatform } from "../support/platform.ts";

const platform = await startTestPlatform({ access: "lan" });

const market = (...edits) => buildGame(copyGame("market", ...edits));
const FIX = ["&& me.ordered)", "&& me.ordered && me.gold >= SWORD)"];
const UNCHECKED = ["invariants: {\n    noDebt(world) {", "systems: {\n    idle(world) {"];
const [buggy, stillBuggy, fixed, halfFixed, stingy, unchecked] = await Promise.all([
  market(),
  market(["const SWORD", "\n\nconst SWORD"], ["trader: {", "trader: { hat: field.int(),"]),
  market(FIX),
  market([FIX[0], "&& me.ordered && me.gold !== 4)"]),
  market(["field.int(10)", "field.int(5)"]),
  market(UNCHECKED),
]);

/** Long enough after the start for a change there to count as early. Each `work` adds 2 gold before the last step. */
const DEBT_TICK = 400;
async function debtOn(build, { work = 0 } = {}) {
  const types = ["order", "feast", ...Array(work).fill("work"), "collect"];
  const cues = types.map((type, n) => input(DEBT_TICK - types.length + 1 + n, "ann", { type }));
  const sandbox = localSandbox(loadInNode(build), build.info);
  return (await recordSession(sandbox, { ticks: 420, cues: [join(1, "ann"), ...cues] })).segments;
}

/** Segments with an entry of the room's added to the last. */
function withEntry(segments, kind, facts) {
  const entry = { tick: 410, kind, severity: "error", by: "room", source: "room", entity: null };
  const last = segments.at(-1);
  return segments.with(-1, { ...last, log: [...last.log, { ...entry, facts: JSON.stringify(facts) }] });
}

function gameAt(slug: string) {
  const api = apiOf(platform, slug);
  const bugs = async () => {
    const list = await api.get(`/games/${slug}/bugs?wait=25`);
    expect(list.pending).toBe(false);
    return list.bugs;
  };
  return {
    ...api,
    bugs,
    async publish(build) {
      await platform.client.publish(build, slug);
      return bugs();
    },
    async play(segments, session: string, startedAt = Date.now()) {
      await api.store(segments, `${slug}-${session}`, { header: { startedAt }, query: "?import=true" });
      return bugs();
    },
  };
}

test("each publish replays the example, and claims no more than that shows", async () => {
  const game = gameAt("statuses");
  await game.publish(buggy);
  const example = { session: "statuses-a", tick: DEBT_TICK };
  const [bug] = await game.play(await debtOn(buggy), "a");
  expect(bug).toMatchObject({
    kind: "invariant",
    status: "open",
    example,
    file: "game.ts",
    fixedBuild: null,
  });
  const steps = [
    [stillBuggy, { status: "open" }],
    [stingy, { status: "unproven", unproven: { tick: 1 } }],
    [unchecked, { status: "unproven", unproven: { reason: "its invariant was removed" } }],
    [buggy, { status: "open", unproven: null }],
    [fixed, { status: "fixed", fixedBuild: fixed.info.hash }],
    [halfFixed, { status: "fixed", fixedBuild: fixed.info.hash }],
    [buggy, { status: "regressed" }],
    [stillBuggy, { status: "regressed" }],
    [halfFixed, { status: "fixed", fixedBuild: halfFixed.info.hash }],
  ];
  for (const [build, expected] of steps)
    expect(await game.publish(build)).toMatchObject([{ id: bug.id, sessions: 1, example, ...expected }]);
});

test.each([
  ["a system", "systems: { tax(world) { if (world.tick === 400) THROW } }, invariants: {"],
  ["a hook", "onLeave() { THROW }, invariants: {"],
])("a fault in %s stays open when it is only moved and reworded", async (_name, code) => {
  const variant = (thrown) => market(["invariants: {", code.replace("THROW", thrown)]);
  const [broken, reworded, mended] = await Promise.all(
    ["throw new Error('no ledger');", "\n\nthrow new Error('tax office closed');", "{}"].map(variant),
  );
  const game = gameAt(code.startsWith("systems") ? "fatal" : "hook");
  await game.publish(broken);
  const sandbox = localSandbox(loadInNode(broken), broken.info);
  const { segments } = await recordSession(sandbox, {
    ticks: 420,
    cues: [join(1, "ann"), leave(400, "ann")],
  });
  expect(await game.play(segments, "a")).toMatchObject([{ kind: "fault", example: { tick: 400 } }]);
  expect(await game.publish(reworded)).toMatchObject([{ status: "open" }]);
  expect(await game.publish(mended)).toMatchObject([{ status: "fixed" }]);
  expect(await game.publish(broken)).toMatchObject([{ status: "regressed" }]);
});

test("play on an earlier build leaves a fix standing, and play on the fix's own undoes it", async () => {
  const game = gameAt("live");
  await game.publish(buggy);
  await game.play(await debtOn(buggy), "a");
  await game.publish(halfFixed);
  expect(await game.play(await debtOn(buggy), "b")).toMatchObject([{ status: "fixed", sessions: 2 }]);
  expect(await game.play(await debtOn(halfFixed, { work: 1 }), "c")).toMatchObject([
    {
      ...{ status: "regressed", sessions: 3, title: "noDebt: trader 1 has -2 gold" },
      ...{ firstBuild: buggy.info.hash, lastBuild: halfFixed.info.hash, example: { session: "live-c" } },
    },
  ]);
  expect(await game.publish(fixed)).toMatchObject([{ status: "fixed" }]);
});

test("a session of a build that was never published waits for the next publish", async () => {
  const game = gameAt("imported");
  await game.publish(fixed);
  await platform.client.storeBuild(stillBuggy);
  expect(await game.play(await debtOn(stillBuggy), "a")).toMatchObject([{ status: "open" }]);
  expect(await game.publish(fixed)).toMatchObject([{ status: "fixed" }]);
});

test("a report is fixed by an invariant and its fix in one publish, but a new bug explains no old report", async () => {
  const game = gameAt("reports");
  await game.publish(unchecked);
  const report = { player: "ann", text: "in debt", at: 405 };
  await game.play(withEntry(await debtOn(unchecked), "report", report), "a");
  expect(await game.publish(fixed)).toMatchObject([
    { kind: "invariant", status: "fixed", example: { session: "reports-a", tick: DEBT_TICK } },
    { kind: "report", status: "fixed", title: "in debt", example: { tick: 405 } },
  ]);

  await game.play(withEntry(await debtOn(fixed), "report", { ...report, text: "no sword" }), "b");
  expect((await game.publish(buggy)).find(({ title }) => title === "no sword")).toMatchObject({
    status: "open",
    cause: null,
  });
});

test("the sweep keeps a failure's example outside the caps, and none of a client's error", async () => {
  const game = gameAt("swept");
  await game.publish(buggy);
  const [debt, sound] = [await debtOn(buggy), await debtOn(buggy, { work: 2 })];
  const error = { player: "ann", message: "x".repeat(5000), stack: "at view.ts:7", at: 300 };
  await game.call("PUT", "/games/swept/retention", { maxSessions: 1, maxAgeDays: 1 });
  await game.play(debt, "example", 1000);
  await game.play(debt, "again", 2000);
  await game.play(withEntry(sound, "view-error", error), "view", 3000);
  await game.play(sound, "newest");
  expect((await game.call("POST", "/sweep?game=swept")).games).toMatchObject([
    { remaining: { sessions: 1 } },
  ]);
  expect(await game.ids("game=swept")).toEqual(["swept-newest", "swept-example"]);
  const [failure, viewError] = await game.bugs();
  expect(failure).toMatchObject({ sessions: 2, example: { session: "swept-example" } });
  expect(viewError).toMatchObject({ kind: "view-error", title: "x".repeat(1000), line: 7, example: null });

  expect((await game.play(debt, "again", 2000))[0]).toMatchObject({ sessions: 2 });
  await game.call("DELETE", "/sessions/swept-example");
  expect((await game.bugs())[0]).toMatchObject({ example: { session: "swept-again" } });
  expect(await game.call("DELETE", `/bugs/${failure.id}`)).toMatchObject({ deleted: true });
  expect(await game.bugs()).toMatchObject([{ kind: "view-error" }]);
});

test("an agent gets the list in pages, and a player on the LAN gets none of it", async () => {
  const call = { name: "list_bugs", arguments: { game: "reports", limit: 2 } };
  const answer = await platform.fetch("/mcp", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: call }),
  });
  const { result } = JSON.parse(/\{.*\}/s.exec(await answer.text())[0]);
  const bugs = (await gameAt("reports").bugs()).slice(0, 2);
  expect(result.structuredContent).toEqual({ bugs, pending: false, cursor: "2" });

  const stranger = apiOf({ fetch: (path, init) => fetch(platform.url + path, init) });
  for (const path of ["/bugs", "/games/reports/bugs", "/games/reports/webhook"])
    expect(await stranger.get(path)).toEqual(refused(401, "unauthorized"));
  const owner = apiOf(platform);
  expect(await owner.get("/games/nonesuch/bugs")).toEqual(refused(404, "not-found", "nonesuch"));
  expect(await owner.call("PUT", "/games/reports/webhook", { url: "chat" })).toEqual(
    refused(400, "invalid-request", "http"),
  );
});
