import { expect, test } from "vitest";
import { recordTally, startCloud } from "../../support/cloud/tally.ts";

const [played] = await recordTally(10);
const entry = (kind, by = "room") => ({ ...played.log[0], kind, by, facts: "{}" });
const failure = {
  tick: 2,
  kind: "invariant",
  system: "s",
  message: "no",
  file: null,
  line: null,
  fatal: false,
};
const empty = { ...played, cues: [] };
const KINDS = {
  empty,
  bots: { ...played, cues: played.cues.map((cue) => ({ ...cue, bot: true })) },
  played,
  broken: { ...played, failures: [failure] },
  report: { ...empty, log: [entry("report")] },
  garbled: { ...empty, log: [entry("view-error")] },
  restarted: { ...played, log: [entry("reload")] },
  gun: { ...played, log: [entry("reload", "game")] },
};
const times = (count, name) => Array.from({ length: count }, (_, n) => `${name}-${n}`);

/** Sessions are named `<kind>` or `<kind>-<anything>`. Their builds are not here, so no check flags them. */
async function startWithCap(maxSessions) {
  const { cloud, api } = await startCloud();
  await api.call("PUT", "/games/tally/retention", { maxSessions });
  async function add(id, header = {}, room = id) {
    const segment = KINDS[id.split("-")[0]];
    await api.store([segment], id, { room, header: { build: "one", startedAt: Date.now(), ...header } });
    await cloud.time.pass(1000);
  }
  return { api, add, left: async () => (await api.ids()).toReversed() };
}

test("the sweep takes empty sessions, then bots', then play, then failures, and reports last", async () => {
  const { api, add } = await startWithCap(100);
  await add("broken-example");
  const arrivals = ["report", "broken", "played-0", "bots", "played-1", "empty-0", "empty-1", "empty-newest"];
  for (const id of arrivals) await add(id);
  const removed = [];
  for (let cap = arrivals.length - 1; cap > 0; cap--) {
    await api.call("PUT", "/games/tally/retention", { maxSessions: cap });
    removed.push(...(await api.call("POST", "/sweep")).removed);
  }
  // The latest play is held over a failure until the cap is too small to have a share for it.
  expect(removed).toEqual(["empty-0", "empty-1", "bots", "played-0", "broken", "played-1", "report"]);
});

test("a view's error flags a session, but does not hold it", async () => {
  const { api, add, left } = await startWithCap(2);
  await add("garbled");
  expect(await api.ids("flagged")).toEqual(["garbled"]);
  for (const id of ["played", "empty-newest"]) await add(id);
  expect(await left()).toEqual(["played", "empty-newest"]);
});

test("the cap on bytes takes them in the same order", async () => {
  const { api, add } = await startWithCap(100);
  for (const id of ["report", "played", "empty", "empty-newest"]) await add(id);
  const { bytes } = (await api.get("/games")).games[0].usage;
  await api.call("PUT", "/games/tally/retention", { maxBytes: bytes - 1 });
  expect((await api.call("POST", "/sweep")).removed).toEqual(["empty"]);
  await api.call("PUT", "/games/tally/retention", {
    maxBytes: bytes - (await api.get("/sessions/played")).bytes - 1,
  });
  expect((await api.call("POST", "/sweep")).removed).toEqual(["played"]);
});

test.each(["empty", "bots", "played", "broken"])(
  "a report outlives any number of %s sessions",
  async (kind) => {
    const { add, left } = await startWithCap(4);
    for (const id of ["report", ...times(6, kind)]) await add(id);
    const example = kind === "broken" ? ["broken-0"] : [];
    expect(await left()).toEqual(["report", ...example, ...times(6, kind).slice(-3)]);
  },
);

test("flags leave a quarter of the cap to the latest play", async () => {
  const { add, left } = await startWithCap(8);
  for (const id of [...times(4, "played"), ...times(9, "report")]) await add(id);
  expect(await left()).toEqual([...times(4, "played").slice(-2), ...times(9, "report").slice(-6)]);
});

test("a chain of reloads counts as one session, and goes as one", async () => {
  const { api, add, left } = await startWithCap(2);
  await add("played-before");
  const chain = ["played-0", "played-1", "restarted-2", "played-3"];
  for (const [n, id] of chain.entries()) {
    const continues = id.startsWith("restarted") ? undefined : chain[n - 1];
    await add(id, { build: `save-${n}`, continues }, "dev");
  }
  expect(await left()).toEqual(["played-before", ...chain]);
  expect((await api.get("/games")).games[0].usage.sessions).toBe(2);
  for (const id of times(2, "played-after")) await add(id);
  expect(await left()).toEqual(times(2, "played-after"));
});

test("neither the hourly rollover nor a game's own entry named reload makes a chain", async () => {
  const { add, left } = await startWithCap(2);
  await add("played-0", {}, "r");
  await add("played-1", { continues: "played-0" }, "r");
  await add("gun", {}, "r");
  expect(await left()).toEqual(["played-1", "gun"]);
});
