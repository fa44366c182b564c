import { readFileSync, writeFileSync } from "node:fs";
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
  const manual = readFileSync(join(PACKAGE_ROOT, "docs", "debugging.md"), "utf8");
  expect(manual).toContain(cause.message.replace(cause.player, "ann"));
  expect(manual).toContain(hunt.json.failures[0].message);
  expect(cause).toMatchObject({
    tick,
    system: "onInput",
    input: { type: "collect" },
    before: 10 - 6,
    after: 10 - 6 - 8,
    file: "game.ts",
    line: lineOf(game, "me.gold -= SWORD"),
  });

  const { json: history } = await tickreel(
    `why ${shrunk.file} --entity 1 --field gold --tick ${tick} --all --from 2`,
  );
  expect(history.writes.map(({ after, line }) => [after, line])).toEqual([
    [10 - 6, lineOf(game, "me.gold -= FEAST")],
    [10 - 6 - 8, cause.line],
  ]);
  const { json: probed } = await tickreel(
    `probe ${shrunk.file} --at game.ts:${cause.line} --print me.gold-SWORD`,
  );
  expect(probed).toMatchObject({ hits: [{ tick, value: 10 - 6 - 8 }], faithful: true });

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

test("a bug that no invariant caught is stated as one, shrunk, tested and fixed, with a field added on the way", {
  timeout: 180_000,
}, async () => {
  const game = copyGame("market", ["gold < 0", "gold < -99"]);
  const cwd = dirname(game);
  const tickreel = (command) => runCli([...command.split(" "), "--json"], { cwd });
  const types = { 10: "walk", 20: "order", 30: "feast", 40: "walk", 50: "collect", 400: "work" };
  const script = Object.entries(types).map(([tick, type]) => ({
    tick: Number(tick),
    player: "ann",
    input: { type },
  }));
  writeFileSync(join(cwd, "ann.jsonl"), script.map((line) => JSON.stringify(line)).join("\n"));
  const { json: played } = await tickreel(
    "record market --ticks 450 --inputs ann.jsonl --out report.tickreel",
  );
  expect(played.ok).toBe(true);
  await tickreel(
    "extract report.tickreel --from 5 --to 45 --out test/same.tickreel --test test/same.test.ts",
  );

  editGame(game, ["gold < -99", "gold < 0"]);
  const { json: shrunk } = await tickreel("shrink report.tickreel --with market --out small.tickreel");
  expect(shrunk).toMatchObject({ inputsBefore: 5, inputs: 3, failure: { system: "noDebt", tick: 50 } });
  await tickreel(
    "extract report.tickreel --from 15 --to 60 --with market --out test/debt.tickreel --test test/debt.test.ts",
  );
  expect(runVitest(cwd)).toMatchObject({ status: 1, stdout: expect.stringContaining("1 failed | 1 passed") });

  editGame(
    game,
    ["&& me.ordered", "&& me.ordered && me.gold >= SWORD"],
    ["trader: {", "trader: { hat: field.int(),"],
  );
  expect(runVitest(cwd)).toMatchObject({ status: 0 });
  const { json: again } = await tickreel("rerun report.tickreel --with market --out fixed.tickreel");
  expect(again).toMatchObject({ ok: true, original: played.session, inputs: 6, toTick: 450 });
  expect(again.session).not.toBe(played.session);
  for (const source of ["fixed.tickreel", "report.tickreel --with market"]) {
    const { json } = await tickreel(`why ${source} --entity 1 --field gold --tick 450`);
    expect(json).toMatchObject({ tick: 400, before: 10 - 6, after: 10 - 6 + 2 });
  }
});
