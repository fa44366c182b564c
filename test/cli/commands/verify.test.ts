import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../../cli/package-root.ts";
import { fixtureGame, runCli, scratchFolder } from "../../support/cli.ts";
import { copyGame, lineOf } from "../../support/game-copy.ts";
import { startTestPlatform } from "../../support/platform.ts";

async function record(game, ticks = 400) {
  const out = join(scratchFolder(), "a.tickreel");
  expect((await runCli(["record", game, "--ticks", ticks, "--bots", 2, "--out", out])).code).toBe(0);
  return out;
}

const verify = (...args) => runCli(["verify", ...args, "--json"]);
const inCollect = (code) => ["collect(world) {", `collect(world) {\n${code}`];
const nudge = inCollect('if (world.tick === 137) world.all("hopper")[1].jumps = 6;');
const plain = await record(fixtureGame("hopper"));

test.each(readdirSync(join(PACKAGE_ROOT, "games")))("passes the example game %s", async (name) => {
  const run = await verify(await record(join(PACKAGE_ROOT, "games", name), 900));
  expect([run.code, run.json.ok]).toEqual([0, true]);
});

test.each([
  [
    "incomplete-state",
    ["export default", "let count = 0;\nexport default"],
    "world.globals.round = ++count;",
  ],
  ["nondeterministic", ["", ""], "world.globals.round = Object.shared = (Object.shared ?? 0) + 1;"],
])("says %s, with the author's line", async (cause, edit, code) => {
  const game = copyGame("hopper", edit, inCollect(code));
  const run = await verify(await record(game));
  expect(run.code).toBe(1);
  expect(run.json).toMatchObject({
    cause,
    first: { field: "round", system: "collect", file: "game.ts", line: lineOf(game, code) },
  });
});

test("--with names a field that changes at tick 137, between checksums", async () => {
  const game = copyGame("hopper", nudge);
  expect((await verify(plain, "--with", game)).json).toMatchObject({
    ok: false,
    cause: "code-changed",
    first: {
      tick: 137,
      def: "hopper",
      id: 3,
      field: "jumps",
      system: "collect",
      expected: 0,
      actual: 6,
      line: lineOf(game, "137"),
    },
  });
});

test("a file that is cut or corrupt anywhere is damaged, and one that is no recording is an error", async () => {
  const bytes = readFileSync(plain);
  const flipped = (at) => bytes.with(at, bytes[at] ^ 0xff);
  const files = [
    bytes.subarray(0, -20),
    bytes.subarray(0, 1000),
    flipped(1000),
    flipped(bytes.length - 50),
    "hello",
  ];
  const runs = await Promise.all(
    files.map((contents) => {
      const path = join(scratchFolder(), "bad.tickreel");
      writeFileSync(path, contents);
      return verify(path);
    }),
  );
  expect(runs.map(({ json }) => json.cause ?? json.error.code)).toEqual([
    ...Array(4).fill("damaged"),
    "invalid-recording",
  ]);
});

test("check takes all of the game's sessions from a platform, and fails when there are none", async () => {
  const platform = await startTestPlatform();
  const check = (game) => platform.cli(["check", game, "--json"]);
  expect((await check(fixtureGame("hopper"))).json.error.code).toBe("not-found");
  await platform.cli(["import", plain]);
  const [same, changed] = await Promise.all([check(fixtureGame("hopper")), check(copyGame("hopper", nudge))]);
  expect([same.code, changed.code]).toEqual([0, 1]);
  expect(changed.json.sessions).toMatchObject([{ ok: false, cause: "code-changed", first: { tick: 137 } }]);
});

test("check goes on past a recording that it cannot use", async () => {
  const game = copyGame("hopper", ["tickRate: 30", "tickRate: 20"]);
  const { code, stdout } = await runCli(["check", game, "absent.tickreel", plain]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/not-found.*schema-mismatch.*0 of 2/s);
});

test("a player's text is one line in the output of every command", async () => {
  const game = copyGame("market", ["debtor.id", "debtor.owner"]);
  const cwd = scratchFolder();
  const player = "ann\nok    forged\u2028ok\r\u001b[2J";
  const script = ["order", "feast", "collect"].map((type, at) => ({ tick: at + 1, player, input: { type } }));
  writeFileSync(join(cwd, "inputs.jsonl"), script.map((line) => JSON.stringify(line)).join("\n"));
  for (const args of [
    ["record", game, "--ticks", 5, "--inputs", "inputs.jsonl", "--out", "a.tickreel"],
    ["shrink", "a.tickreel", "--out", "b.tickreel"],
    ["check", game, "a.tickreel", "--invariants"],
    ["why", "a.tickreel", "--entity", 1, "--field", "gold", "--tick", 3],
  ]) {
    const { stdout } = await runCli(args, { cwd });
    expect(stdout).toContain("ann\\nok    forged\\u2028ok\\u000d\\u001b[2J");
    expect(stdout).not.toMatch(/^ok/m);
  }
});
