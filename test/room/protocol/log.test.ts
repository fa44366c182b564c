import fc from "fast-check";
import { expect, test } from "vitest";
import { filterLog } from "../../../room/protocol/log.ts";

const RANKS = { debug: 0, info: 1, warning: 2, error: 3 };
const kind = fc.constantFrom("a", "b", "");
const severity = fc.constantFrom(...Object.keys(RANKS));
const entry = fc.record({ tick: fc.nat(40), kind, severity });
const query = fc.record(
  { since: fc.nat(4), kind, severity, tail: fc.nat(4), after: fc.nat(12) },
  { requiredKeys: [] },
);

test("a log read in parts is filtered as the whole list would be", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.array(entry)),
    fc.nat(5),
    query,
    async (parts, dropped, asked) => {
      const all = parts.flat();
      const matching = all
        .slice(Math.max(0, (asked.after ?? 0) - dropped))
        .filter(({ tick }) => tick >= (asked.since ?? 0) * 10)
        .filter(({ kind }) => asked.kind === undefined || kind === asked.kind)
        .filter(({ severity }) => RANKS[severity] >= RANKS[asked.severity ?? "debug"])
        .map((each) => ({ ...each, t: each.tick / 10 }));
      expect(await filterLog({ parts, tickRate: 10, dropped }, asked)).toEqual({
        entries: matching.toReversed().slice(0, asked.tail).toReversed(),
        total: all.length,
        dropped,
        kinds: ["", "a", "b"].filter((name) => all.some(({ kind }) => kind === name)),
      });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
