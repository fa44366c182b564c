import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as modern from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { field, httpSink, observe } from "tickreel/recorder";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../../cli/package-root.ts";
import { CLI, fixtureGame, runCli, scratchFolder, startCli } from "../../support/cli.ts";
import { query } from "../../support/duckdb.ts";
import { startTestPlatform, type TestPlatform } from "../../support/platform.ts";

const GAME = fixtureGame("derby");
const SCRIPT = [
  { tick: 1, player: "ann", input: { type: "jump", power: 1 } },
  { tick: 10, player: "bob", input: { type: "jump", power: 2 } },
  { tick: 170, player: "ann", input: { type: "spin", towards: { x: 1, y: 4 } } },
  { tick: 250, player: "ann", input: { type: "spin", towards: { x: 0, y: 0 } } },
  { tick: 280, player: "ann", input: { type: "spin", towards: { x: 3, y: 1 } } },
  { tick: 330, player: "bob", input: { type: "jump", power: 9.1 } },
];

const folder = scratchFolder();
const file = join(folder, "derby.tickreel");
const tables = {};
let platform: TestPlatform;
let session: string;

/** DuckDB's rows, spelled as answers are. */
async function sql(text) {
  const spell = (_key, value) => {
    if (typeof value === "bigint") return value < 2n ** 53n ? Number(value) : String(value);
    return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  };
  return JSON.parse(JSON.stringify(await query(text, tables), spell));
}

function stdio(files = [], { url, token } = platform) {
  const env = { TICKREEL_URL: url, TICKREEL_TOKEN: token };
  return new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", ...files],
    env,
    cwd: folder,
  });
}

function http(token = platform.token, { url } = platform) {
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  return new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit });
}

beforeAll(async () => {
  writeFileSync(join(folder, "inputs.jsonl"), SCRIPT.map((line) => JSON.stringify(line)).join("\n"));
  const recording = runCli(["record", GAME, "--ticks", 450, "--inputs", "inputs.jsonl", "--out", file], {
    cwd: folder,
  });
  platform = await startTestPlatform({ access: "deployed" });
  expect((await recording).code).toBe(0);
  expect((await platform.cli(["import", file])).code).toBe(0);
  session = (await platform.client.json("GET", "/sessions/last")).id;
  for (const [name, route] of Object.entries({ state: "export", inputs: "inputs", events: "events" })) {
    tables[name] = await platform.client.bytes(`/sessions/last/${route}.parquet`);
  }
}, 120_000);

describe.each([
  ["over HTTP", () => http(), ["list_bugs"]],
  ["over stdio, for a platform", () => stdio(), ["list_bugs", "link", "sql", "probe", "explore"]],
  ["over stdio, for a file", () => stdio([file]), ["sql", "probe", "explore"]],
])("the official client %s", (_name, transport, extras) => {
  const client = new Client({ name: "test", version: "1" });
  beforeAll(() => client.connect(transport()));
  afterAll(() => client.close());

  async function ask(name, args = {}) {
    const result = await client.callTool({ name, arguments: args });
    expect(result.isError, result.content[0].text).toBeFalsy();
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    expect(result.structuredContent.warnings).toBeUndefined();
    return result.structuredContent;
  }

  async function refusal(name, args) {
    const result = await client.callTool({ name, arguments: args });
    expect(result.isError).toBe(true);
    return result.content[0].text;
  }

  test("finds the tools that it can be served, of which only explore writes", async () => {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).sort()).toEqual(
      [
        ...["describe_session", "find_events", "find_state", "get_series", "get_state", "get_world"],
        ...["list_inputs", "list_segments", "list_sessions", "summarize_change", "verify_session", "why"],
        ...extras,
      ].sort(),
    );
    expect(
      tools.filter(({ name, annotations }) => annotations.readOnlyHint === (name === "explore")),
    ).toEqual([]);
  });

  if (extras.includes("sql"))
    test("runs SQL, and is refused anything else", async () => {
      const query = "SELECT tick, player FROM inputs ORDER BY tick";
      expect((await ask("sql", { query, game: "derby" })).rows).toEqual(
        SCRIPT.map(({ tick, player }) => ({ tick, player })),
      );
      expect(await refusal("sql", { query: "DROP VIEW state" })).toContain("exactly one SELECT");
    });

  if (extras.includes("link"))
    test("makes a link that reads the session without the token", async () => {
      const { structuredContent: link } = await client.callTool({
        name: "link",
        arguments: { tick: 30, expires: "1h" },
      });
      const { search, hash } = new URL(link.url);
      expect([search, link.reveals]).toEqual([
        `?replay=${session}&tick=30`,
        expect.stringContaining("hidden state"),
      ]);
      expect((await fetch(`${platform.url}/sessions/${session}?${hash.slice(1)}`)).status).toBe(200);
    });

  test("lists the session, and filters it out", async () => {
    const [counts] = await sql(
      "SELECT count(*) AS inputs, (SELECT max(tick) FROM state) AS endTick FROM inputs",
    );
    const filters = { game: "derby", player: "bob", event: "lap", flagged: false, since: "1h" };
    expect((await ask("list_sessions", filters)).sessions).toMatchObject([{ id: session, ...counts }]);
    for (const filter of [{ game: "other" }, { player: "cy" }, { event: "crash" }, { until: "2020-01-01" }]) {
      expect((await ask("list_sessions", filter)).sessions).toEqual([]);
    }
  });

  test("describes the entities and events that the tables have", async () => {
    const answer = await ask("describe_session", { session });
    expect(answer.objects).toEqual(
      await sql(`SELECT def || '_' || id AS key, def, id, min(tick) AS fromTick, max(tick) AS toTick
                 FROM state GROUP BY ALL ORDER BY id`),
    );
    expect(await sql("SELECT count(*) AS n FROM events")).toEqual([{ n: answer.eventCount }]);
    expect(answer.variables).toContainEqual({ def: "car", tag: "pos", type: "vec2" });
  });

  test("finds the events that the table has", async () => {
    const rows = await sql(`SELECT t, tick, kind AS name, severity, source, entity, facts,
      (SELECT any_value(def) || '_' || entity FROM state WHERE id = entity) AS key
      FROM (SELECT *, row_number() OVER () AS place FROM events) ORDER BY place`);
    const events = rows.map(({ facts, ...row }) => ({ ...row, props: JSON.parse(facts) }));
    expect((await ask("find_events")).events).toEqual(events);
    const laps = await ask("find_events", { severityMin: "WARNING", key: "car_1", from: 7 });
    expect(laps.events).toEqual(events.filter(({ key, tick }) => key === "car_1" && tick === 400));
    expect(laps.events).toHaveLength(1);
  });

  test("lists the phases whose edges the table has", async () => {
    const expected = await sql(`SELECT 'heat' AS type, row_number() OVER (ORDER BY t) AS index, t AS tMin,
      lead(t, 1, 15) OVER (ORDER BY t) AS tMax FROM events WHERE kind = 'phase-begin'`);
    const { segments } = await ask("list_segments");
    expect(segments).toMatchObject(expected);
    expect(segments.map(({ unfinished }) => unfinished)).toEqual([false, false, true]);
  });

  test("gets the state and the world that the table has", async () => {
    const [{ cargo, ...car }] =
      await sql(`SELECT [pos_x, pos_y] AS pos, fall, grip, laps, serial, airborne, mood, cargo
      FROM state WHERE id = 1 AND tick = 255`);
    const values = { ...car, cargo: JSON.parse(cargo) };
    expect(values).toMatchObject({ grip: "NaN", serial: "76561198000000003" });
    expect((await ask("get_state", { key: "car_1", t: 8.52 })).values).toEqual(values);
    const some = await ask("get_state", { key: "car_1", tick: 255, tags: ["pos_x", "owner"] });
    expect(some.values).toEqual({ pos_x: values.pos[0], owner: "ann" });
    const { objects } = await ask("get_world", { t: 8.5 });
    expect(objects).toMatchObject(
      await sql("SELECT def || '_' || id AS key, owner FROM state WHERE tick = 255 ORDER BY id"),
    );
    expect(objects[1].values).toEqual(values);
  });

  test("lists the inputs that the table has", async () => {
    const { inputs } = await ask("list_inputs", { player: "ann", from: 1 });
    const rows = await sql(`SELECT tick, player, type, bot, { towards: [towards_x, towards_y] } AS values
      FROM inputs WHERE player = 'ann' AND tick >= 30`);
    expect(rows).toHaveLength(3);
    expect(inputs).toMatchObject(rows);
  });

  test("sums up a value as SQL does", async () => {
    const [{ mean, ...exact }] = await sql(`SELECT arg_min(v, tick) AS start, arg_max(v, tick) AS end,
        arg_max(v, tick) - arg_min(v, tick) AS delta, min(v) AS min, max(v) AS max, avg(v) AS mean,
        count(*) FILTER (v != before) AS changes, first(tick ORDER BY v, tick) AS tickOfMin,
        first(tick ORDER BY v DESC, tick) AS tickOfMax
      FROM (SELECT tick, pos_y AS v, lag(pos_y) OVER (ORDER BY tick) AS before FROM state WHERE id = 3 AND tick <= 420)`);
    const summary = await ask("summarize_change", { key: "car_3", tag: "pos_y", from: 0, to: 14 });
    expect(summary).toMatchObject({ ...exact, mean: expect.closeTo(mean, 10), fromTick: 10 });
  });

  test("gets the change points that the table has", async () => {
    const points = await sql(`SELECT tick / 30 AS t, tick, grip AS value FROM state WHERE id = 1
      QUALIFY grip IS DISTINCT FROM lag(grip) OVER (ORDER BY tick) ORDER BY tick`);
    expect(points).toHaveLength(4);
    expect((await ask("get_series", { key: "car_1", tag: "grip" })).points).toEqual(points);
  });

  test("goes from a car that fell through the floor to the tick and the line", async () => {
    const spans = await sql(`SELECT 'car_' || id AS key, min(tick) AS fromTick, max(tick) AS toTick
      FROM (SELECT id, tick, tick - row_number() OVER (PARTITION BY id ORDER BY tick) AS run FROM state
            WHERE def = 'car' AND pos_y < 0) GROUP BY id, run ORDER BY fromTick`);
    expect(spans).toHaveLength(1);
    expect((await ask("find_state", { def: "car", tag: "pos_y", op: "<", value: 0 })).spans).toEqual(spans);

    const [{ key, fromTick: tick }] = spans;
    const [before, after] = await sql(
      `SELECT pos_y FROM state WHERE id = 3 AND tick IN (${tick - 1}, ${tick}) ORDER BY tick`,
    );
    const line =
      readFileSync(join(GAME, "game.ts"), "utf8")
        .split("\n")
        .findIndex((text) => text.includes("pos.y -=")) + 1;
    const cause = { tick, system: "move", before: before.pos_y, after: after.pos_y, file: "game.ts", line };
    expect(await ask("why", { key, tag: "pos_y", tick })).toMatchObject(cause);
    expect(await ask("why", { entity: 3, field: "pos_y", tick })).toMatchObject(cause);
    const manual = readFileSync(join(PACKAGE_ROOT, "docs/agents.md"), "utf8");
    expect(manual).toMatch(new RegExp(`"key": "${key}", "fromTick": ${tick},.*"line": ${line} `, "s"));
    expect(await ask("verify_session")).toMatchObject({ ok: true, cause: null });
  });

  test("lists the writes to a value, a page at a time, as the table has them", async () => {
    const writes = [];
    let pages = 0;
    for (let page = { cut: true, fromTick: 451 }; page.cut; pages++) {
      page = await ask("why", {
        key: "car_1",
        tag: "pos",
        tick: page.fromTick - 1,
        all: true,
        fromTick: 2,
      });
      writes.unshift(...page.writes);
    }
    expect(pages).toBeGreaterThan(1);
    const lastOfTick = new Map(writes.map(({ tick, after: [x, y] }) => [tick, { tick, x, y }]));
    expect([...lastOfTick.values()]).toEqual(
      await sql("SELECT tick, pos_x AS x, pos_y AS y FROM state WHERE id = 1 AND tick >= 2 ORDER BY tick"),
    );
  });

  if (extras.includes("probe"))
    test("probes a line", async () => {
      const question = {
        at: "game.ts:41",
        print: "[car.id, car.pos.x, typeof process]",
        fromTick: 300,
        toTick: 301,
      };
      const expected = await sql(
        "SELECT tick, id, pos_x FROM state WHERE def = 'car' AND tick IN (300, 301) ORDER BY tick, id",
      );
      expect(await ask("probe", question)).toMatchObject({
        hits: expected.map(({ tick, id, pos_x }) => ({ tick, value: [id, pos_x, "undefined"] })),
        faithful: true,
      });
      expect(await refusal("probe", { ...question, print: "car.pos +* 1" })).toContain("column 10");
    });

  test("is told why a search by a wrong name is empty", async () => {
    expect((await ask("find_events", { name: "lapp" })).hint).toMatch(/no event "lapp"; it has lap, /);
    expect((await ask("list_inputs", { player: "bobby" })).hint).toMatch(/it has bob, ann/);
    expect(await ask("list_inputs", { player: "bob", fromTick: 400 })).toEqual({
      session,
      inputs: [],
      cursor: null,
    });
  });

  test("is told the real names for a wrong tag, key or session", async () => {
    expect(await refusal("get_state", { key: "car_1", t: 1, tags: ["fall", "gripp"] })).toMatch(
      /gripp.*it has grip, /,
    );
    expect(await refusal("get_state", { key: "cra_1", t: 1 })).toMatch(/nearest are car_1, car_3/);
    expect(await refusal("get_state", { key: "car_1", time: 1 })).toMatch(/time/);
    expect(await refusal("describe_session", { session: "nosuch" })).toMatch(/not-found.*nosuch/);
  });
});

test.each([
  [
    "HTTP",
    () =>
      new modern.StreamableHTTPClientTransport(new URL("/mcp", platform.url), {
        authProvider: { token: async () => platform.token },
      }),
  ],
  ["stdio", () => stdio([file])],
])("a client of the 2026-07-28 protocol alone is served over %s", async (_name, transport) => {
  const versionNegotiation = { mode: { pin: "2026-07-28" } };
  const client = new modern.Client({ name: "test", version: "1" }, { versionNegotiation });
  await client.connect(transport());
  onTestFinished(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("get_world");
  const { structuredContent } = await client.callTool({ name: "get_world", arguments: { tick: "12" } });
  expect(structuredContent).toMatchObject({ session, tick: 12 });
});

test("an older client over HTTP is answered in plain JSON", async () => {
  const response = await platform.fetch("/mcp", {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  expect(await response.json()).toEqual({ jsonrpc: "2.0", id: 1, result: {} });
});

test("a deployed platform serves no tool without the owner's token", async () => {
  await expect(new Client({ name: "test", version: "1" }).connect(http("a-guess"))).rejects.toThrow(
    /owner's token/,
  );
});

test("under --lan, a live session needs the token, and its answers say that it is not over", async () => {
  const lan = await startTestPlatform({ access: "lan" });
  const sink = httpSink({ url: lan.url, token: lan.token });
  const recorder = observe({ name: "rally", tickRate: 30, entities: { car: { x: field.number() } }, sink });
  async function worldAs(transport) {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(transport);
    onTestFinished(() => client.close());
    return async () => (await client.callTool({ name: "get_world", arguments: {} })).structuredContent;
  }
  const [stranger, owner] = await Promise.all([worldAs(http("a-guess", lan)), worldAs(stdio([], lan))]);
  for (const x of [1, 2]) {
    recorder.frame([{ def: "car", id: 1, x }]);
    await recorder.save("so far");
    expect(await owner()).toMatchObject({
      objects: [{ values: { x } }],
      warnings: [expect.stringMatching(/incomplete/)],
    });
  }
  expect(await stranger()).toMatchObject({ error: { code: "unauthorized" } });
  await recorder.close();
  expect(await stranger()).toMatchObject({ tick: 2 });
});

test("piped requests are answered before the command ends, and a game's own printing stays off stdout", async () => {
  const changed = join(scratchFolder(), "derby");
  cpSync(GAME, changed, { recursive: true });
  const source = readFileSync(join(GAME, "game.ts"), "utf8");
  writeFileSync(
    join(changed, "game.ts"),
    source.replace("car.laps += 1;", 'console.log("hello"); car.laps += 2;'),
  );
  const run = startCli(["mcp", file]);
  const params = { name: "verify_session", arguments: { with: changed } };
  const why = { name: "why", arguments: { with: changed, key: "car_1", tag: "laps", tick: 200 } };
  const requests = [params, why].map((params, id) => ({ jsonrpc: "2.0", id, method: "tools/call", params }));
  run.child.stdin.end(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  await run.exited;
  expect(run.code).toBe(0);
  const answers = run.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .sort((a, b) => a.id - b.id)
    .map(({ result }) => result.structuredContent);
  expect(answers).toMatchObject([
    { cause: "code-changed", first: { tick: 200, field: "laps" } },
    { tick: 200, before: 0, after: 2 },
  ]);
});

test("a file that is not a recording stops the command at once", async () => {
  const run = await runCli(["mcp", join(folder, "inputs.jsonl")]);
  expect(run.code).toBe(1);
  expect(run.stderr).toMatch(/inputs\.jsonl: this is not a recording/);
});
