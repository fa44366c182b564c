import { describe, expect, test } from "vitest";
import { query } from "../../support/duckdb.ts";
import { input, join } from "../../support/engine.ts";
import { button, newPage, record, upload, visitAsOwner } from "../../support/pages.ts";
import { startTestPlatform } from "../../support/platform.ts";
import { answerOn, askViewer } from "../../support/viewer-sql.ts";

/* DuckDB takes seconds to start in a page, so each test asks one page many things. */

const platform = await startTestPlatform({ access: "deployed" });
const build = await platform.publish("gauges");
const MARKUP = `<img src=x onerror="alert(1)">`;
const cues = [
  join(1, "ann"),
  join(3, "bob"),
  input(10, "ann", { type: "set", value: Number.NaN, serial: 2n ** 63n - 1n, label: MARKUP }),
  input(25, "bob", { type: "set", value: -0, serial: -7n, label: "é😀" }),
];
const { segments, states } = await record(build, { session: "dials", ticks: 40, cues, keepStates: true });
await upload(platform, "gauges", segments);

const tickOn = async (page) => Number(await page.getByRole("slider", { name: "Timeline" }).inputValue());
const TIMEOUT = 240_000;

describe("the SQL tab", { timeout: TIMEOUT }, () => {
  test("is fetched when it is opened, has the live values, and refuses what is not a question", async () => {
    const page = await newPage();
    const fetched = [];
    page.context().on("request", (request) => fetched.push(request.url()));
    await page.goto(`${platform.url}/play/gauges?replay=dials&tick=0#token=${platform.token}`);
    await button(page, "Checksums match").waitFor();
    expect(fetched.filter((url) => /duckdb|sql/.test(url))).toEqual([]);
    await page.getByRole("tab", { name: "SQL" }).click();

    const text = (value) => (Object.is(value, -0) ? "-0" : String(value));
    const gauges = states[30].entities.filter(({ def }) => def === "gauge");
    const named =
      "SELECT owner, value, serial, label, pos_x FROM state WHERE def = 'gauge' AND tick = 30 ORDER BY id";
    expect((await askViewer(page, named)).rows).toEqual(
      gauges.map(({ owner, value, serial, label, pos }) => ({
        ...{ owner, label },
        ...{ value: text(value), serial: text(serial), pos_x: text(pos.x) },
      })),
    );
    expect(gauges.map(({ label }) => label)).toEqual([MARKUP, "é😀"]);

    // These read fields that they do not name.
    const state = await platform.client.bytes("/sessions/dials/export.parquet");
    for (const whole of [
      "SELECT count(COLUMNS('^(a|li|o)'))::TEXT FROM state",
      "SELECT md5(string_agg(s::TEXT, '' ORDER BY tick, id)) AS digest FROM state s",
    ])
      expect((await askViewer(page, whole)).rows.map(Object.values)).toEqual(
        (await query(whole, { state })).map(Object.values),
      );

    expect((await askViewer(page, "SELECT 'é',\n  valeu FROM state")).error).toMatch(
      /^Line 2, column 3 .*"value"/,
    );
    expect((await askViewer(page, "SELECT 'é' a b")).error).toMatch(/^Line 1, column 14 .*syntax error/);
    expect((await askViewer(page, "SELECT facts->'a' FROM events")).error).toContain("json_extract");
    for (const change of ["DROP VIEW state", "SELECT 1; SELECT 2", "SET enable_external_access = true"])
      expect((await askViewer(page, change)).error).toContain("exactly one SELECT");
    const icon = `${platform.url}/app/icon.svg?from=sql`;
    expect((await askViewer(page, `FROM read_text('${icon}')`)).error).toContain("no file or address");
    await askViewer(page, "FROM range(100001)");
    await page.getByText("stopped at its limit of 100,000 rows").waitFor();

    for (const title of (await page.getByLabel("Ready queries").locator("option").allInnerTexts()).slice(1)) {
      await page.getByLabel("Ready queries").selectOption(title);
      expect((await answerOn(page)).error, title).toBeUndefined();
    }

    await page.clock.install();
    await page.getByRole("textbox", { name: "Query" }).fill("SELECT sum(range) FROM range(1000000000000000)");
    await button(page, "Run").click();
    await page.getByText("Running…").waitFor({ state: "attached" });
    await page.clock.fastForward(15_000);
    expect((await answerOn(page)).error).toContain("time limit of 15 s");
    const elsewhere = (url) => url === icon || !(url.startsWith(platform.url) || url.startsWith("blob:"));
    expect(fetched.filter(elsewhere)).toEqual([]);
  });

  test("is in a shared link, whose holder has no token and seeks by rows, marks, plots and cells", async () => {
    const sql = "SELECT tick, tick // 20 AS x, 0 AS y FROM inputs ORDER BY tick";
    const asked = new URLSearchParams({ sql, probe: "game.ts:9", print: "world.tick", tool: "compare" });
    const owner = await visitAsOwner(platform, `/play/gauges?replay=dials&tick=5&${asked}`);
    await button(owner, "Share").click();
    await owner.getByText("all hidden state").waitFor();
    await owner.getByText("only on this computer").waitFor();
    await owner.getByText("leaves out comparisons and probes").waitFor();
    await owner.getByLabel("It works for").selectOption("An hour");
    await button(owner, "Copy the link").click();
    await owner.getByText("Copied a link that works until").waitFor();
    const link = await owner.evaluate(() => navigator.clipboard.readText());
    expect(link).not.toContain(platform.token);
    expect([...new URL(link).searchParams.keys()].sort()).toEqual(["replay", "sql", "tick"]);

    const page = await newPage({ viewport: { width: 360, height: 700 } });
    await page.goto(link.replace("#", "&sqlMarks=on#"));
    await page.locator(".marks .lines").waitFor({ state: "attached", timeout: TIMEOUT });
    await button(page, "Panel").click();
    await page.getByRole("tab", { name: "SQL" }).click();
    expect((await answerOn(page)).rows.map(({ tick }) => tick)).toEqual(["10", "25"]);
    expect([await tickOn(page), await button(page, "Share").count()]).toEqual([5, 0]);
    await button(page, "Go to tick 25").click();
    await expect.poll(() => tickOn(page)).toBe(25);

    await page.keyboard.press("[");
    await page.getByText("Query result at tick 10: x 0, y 0").waitFor();
    await page.getByRole("switch", { name: "On the timeline" }).click();
    await page.locator(".marks .lines").waitFor({ state: "detached" });

    await button(page, "Heat map").click();
    await page.locator(".sql-heat .seeks").last().click();
    await expect.poll(() => tickOn(page)).toBe(25);
    await button(page, "Plot").click();
    await page.locator(".sql-plot .u-over").click({ position: { x: 1, y: 20 } });
    await expect.poll(() => tickOn(page)).toBe(10);
    await expect.poll(() => page.url()).toMatch(/sqlAs=plot/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

    // The answer, and the place of a mistake, are on the small screen without a scroll.
    await askViewer(page, "SELECT tick, 1 AS x, 2 AS y FROM inputs");
    const bottomOf = ({ y, height }) => Math.floor(y + height);
    await expect
      .poll(async () => bottomOf(await page.locator(".sql-figure").boundingBox()))
      .toBeLessThanOrEqual(700);
    await askViewer(page, "SELECT tick, player, type, bot, session, tick + 1, valeu FROM inputs");
    expect(await page.locator(".error-text pre").evaluate((pre) => pre.scrollLeft)).toBeGreaterThan(0);
  });
});

test("`tickreel link` opens a tick for as long as was asked, and says what it shows", async () => {
  const before = Date.now();
  const { json } = await platform.cli(["link", "last", "--tick", 12, "--expires", "7d", "--json"]);
  const week = 7 * 86_400_000;
  expect([json.expiresAt >= before + week, json.expiresAt <= Date.now() + week]).toEqual([true, true]);
  expect(json.reveals).toMatch(/compiled code.*hidden state.*random draws/);
  const page = await newPage();
  await page.goto(json.url);
  await expect.poll(() => tickOn(page)).toBe(12);

  const link = (search) => platform.client.json("POST", `/sessions/dials/link?${search}`);
  await expect(link("tick=41")).rejects.toThrow("has ticks 0 to 40");
  await expect(link("expires=366d")).rejects.toThrow("from 1s to 365d");
  const { url } = await link("expires=1s");
  const recording = url.replace("export.parquet", "recording");
  await expect.poll(async () => (await fetch(recording, { method: "HEAD" })).status).toBe(401);
});
