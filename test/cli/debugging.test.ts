import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { runCli } from "../support/cli.ts";
import { copyGame, editGame, lineOf, runVitest } from "../support/game-copy.ts";

test("bots find a bug, shrink and why explain it, and a test and check prove the fix", {
  timeout: 180_000,
}, async () => {
  const game = copyGame("market");
  const cwd = dirname(game);
  const tickreel = (command) => runCli([...command.split(" "), "--json"], { cwd });

  const hunt = await tickreel("record market --ticks 3000 --bots 4 --seeds 20 --out bug.tickreel");
  expect(hunt.code).toBe(1);
  expect(hunt.json.failures[0]).toMatchObject({ kind: "invariant", system: "noDebt" });
  expect(hunt.json.inputs).toBeGreaterThan(5000);
  expect(hunt.json.seedsTried).toBeGreaterThan(1);

  const { json: shrunk } = await tickreel(hunt.json.shrink.replace("tickreel ", ""));
  expect(shrunk.cues.map((cue) => cue.input?.type ?? cue.type)).toEqual([
    "join",
    "order",
    "feast",
    "collect",
  ]);
  const { tick } = shrunk.failure;

  const { json: cause } = await tickreel(`why ${shrunk.file} --entity 1 --field gold --tick ${tick}`);
  expect(readFileSync(join(PACKAGE_ROOT, "docs", "debugging.md"), "utf8")).toContain(cause.message);
  expect(cause).toMatchObject({
    tick,
    system: "onInput",
    input: { type: "collect" },
    before: 10 - 6,
    after: 10 - 6 - 8,
    file: "game.ts",
    line: lineOf(game, "me.gold -= SWORD"),
  });

  await tickreel(
    `extract ${shrunk.file} --from 0 --to ${tick} --out test/debt.tickreel --test test/debt.test.ts`,
  );
  expect(runVitest(cwd)).toMatchObject({ status: 1, stderr: expect.stringContaining("noDebt") });
  expect((await tickreel("check market bug.tickreel --invariants")).code).toBe(1);

  editGame(game, ["&& me.ordered", "&& me.ordered && me.gold >= SWORD"]);
  expect(runVitest(cwd)).toMatchObject({ status: 0 });
  const proof = await tickreel("check market bug.tickreel test --invariants");
  expect([proof.code, proof.json.sessions.length]).toEqual([0, 2]);
});
