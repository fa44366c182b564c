import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sqlText } from "../../../analysis/sql/text.ts";
import { runLocally } from "../../../cli/sql/run.ts";
import { fixtureGame, runCli, scratchFolder } from "../../support/cli.ts";

const cwd = scratchFolder();
const run = (...args) => runCli(args, { cwd });
const set = { type: "set", value: 1.5, serial: "9007199254740993", label: "two\nlines" };
writeFileSync(join(cwd, "script.jsonl"), JSON.stringify({ tick: 5, player: "ann", input: set }));
await run(
  "record",
  fixtureGame("gauges"),
  "--ticks",
  20,
  "--inputs",
  "script.jsonl",
  "--seeds",
  2,
  "--out",
  "runs/",
);
const [file] = readdirSync(join(cwd, "runs")).map((name) => join("runs", name));

/** The same engine as the command's, over no tables. */
const ask = (query, limits = {}) =>
  runLocally(query, async () => ({ tables: { folder: cwd, files: {} } }), {
    maxRows: 10,
    maxBytes: 1000,
    ...limits,
  });

test("answers over a folder of recordings, exactly, and leaves nothing behind", async () => {
  const temporary = scratchFolder();
  const query = `-- the input, and when it shows
    SELECT count(*) AS n, i.tick, s.serial, s.label, game FROM inputs i JOIN state s USING (session, tick)
    JOIN sessions USING (session) WHERE owner = player GROUP BY ALL`;
  const { json, code } = await runCli(["sql", query, join(cwd, "runs"), "--json"], {
    cwd: temporary,
    env: { TMPDIR: temporary },
  });
  expect([code, json]).toEqual([
    0,
    {
      columns: ["n", "tick", "serial", "label", "game"],
      rows: [{ n: 2, tick: 5, serial: set.serial, label: set.label, game: "gauges" }],
    },
  ]);
  expect(readdirSync(temporary)).toEqual([]);
});

test("a dataset of some tables can be listed, and says how to get one that it lacks", async () => {
  await run("export", "runs", "--tables", "inputs", "--out", "dataset");
  const listing = "SELECT data_type FROM information_schema.columns WHERE column_name = 'serial'";
  expect((await run("sql", listing, "dataset", "--json")).json.rows).toEqual([{ data_type: "BIGINT" }]);
  expect((await run("sql", "FROM state", "dataset")).stderr).toContain("export it with --tables state");
});

test("a result that is cut says so, and exits with 1", async () => {
  const { stdout, stderr, code } = await run(
    "sql",
    "SELECT label FROM state WHERE label != ''",
    file,
    "--max-rows",
    2,
  );
  expect([code, stdout.trim().split("\n")]).toEqual([1, ["label", "two\\nlines", "two\\nlines"]]);
  expect(stderr).toContain("limit of 2 rows");
});

test("a mistake is shown where it is", async () => {
  const { stderr, code } = await run("sql", "SELECT 'é',\n  'é', valeu FROM state", file);
  expect(code).toBe(1);
  expect(stderr).toMatch(/line 2, column 8 of the query: .*"value".*\n {4}'é', valeu FROM state\n {9}\^/);
  await expect(ask("SELECT 'é' a b")).rejects.toThrow(/line 1, column 14 .*syntax error/);
});

test("no query reads or writes a file", async () => {
  const secret = join(cwd, "script.jsonl");
  const before = readFileSync(secret, "utf8");
  const path = sqlText(secret);
  for (const query of [`FROM ${path}`, `SELECT (FROM read_text(${path}))`])
    await expect(ask(query), query).rejects.toMatchObject({ code: "forbidden" });
  for (const query of [`EXPLAIN ANALYZE COPY (SELECT 1) TO ${path}`, `SELECT 1; COPY (SELECT 1) TO ${path}`])
    await expect(ask(query), query).rejects.toThrow("exactly one SELECT");
  expect(readFileSync(secret, "utf8")).toBe(before);
});

test("a query is stopped at its limits of time and size", async () => {
  await expect(ask("SELECT sum(range) FROM range(1000000000000000)", { seconds: 0.2 })).rejects.toThrow(
    "time limit",
  );
  expect((await ask("SELECT repeat('x', 600) AS x FROM range(5)")).result).toMatchObject({
    rows: { length: 1 },
    cut: expect.stringMatching(/^1,?000/),
  });
});
