import { afterAll, expect, test } from "vitest";
import { seedsOr } from "./faults.ts";
import { simulate } from "./simulate.ts";

const SEEDS = seedsOr("1-12");
const [first] = SEEDS;
const SEEDS_TO_FIND_A_BUG = 40;

const totals = {};
/** By seed, so that no test plays a run that another has played. */
const played = new Map();
afterAll(() => {
  if (process.env.TICKREEL_SEEDS) console.log(totals);
});

test.each(SEEDS)(
  "through faults and restarts, nothing is lost and nothing deleted returns (seed %i)",
  async (seed) => {
    const counts = await simulate(seed);
    played.set(seed, counts);
    expect(counts.acknowledged).toBeGreaterThan(0);
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
  },
);

test("a seed gives the same run again", async () => {
  expect(await simulate(first)).toEqual(played.get(first) ?? (await simulate(first)));
});

const rewriting = (from, to) => (cloud) => {
  cloud.database.rewrite = (sql) => sql.replace(from, to);
};

test.each([
  ["the sweep ignores a keep", rewriting('not "sessions"."kept"', "true"), "a kept session was swept"],
  [
    "a delete leaves no tombstone",
    rewriting("life from sessions where doomed", "life from sessions where false"),
    "a deleted session returned",
  ],
  [
    "a stitch drops the rows that arrived while it ran",
    rewriting('"batches"."arrival" <= ?', "?"),
    "a segment was lost",
  ],
  ["two batches take one address", rewriting("batches.arrival > ?", "0 > ?"), "segments"],
  [
    "the sweep takes the oldest",
    rewriting(/order by worth, latest/g, "order by latest"),
    "took the wrong session",
  ],
  [
    "the sweep of builds purges what another build shares",
    rewriting("where key = released.key", "where false"),
    "a build was lost",
  ],
])("it catches a planted bug: %s", async (_, plant, finding) => {
  const findings = [];
  for (let seed = 1; seed <= SEEDS_TO_FIND_A_BUG && !findings.join().includes(finding); seed++) {
    await simulate(seed, plant).catch((error) => findings.push(`${error.message} ${error.actual}`));
  }
  expect(findings.join()).toContain(finding);
});
