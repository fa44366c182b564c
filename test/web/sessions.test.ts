import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { openRecording } from "../../room/recording/file.ts";
import { query } from "../support/duckdb.ts";
import { input, join } from "../support/engine.ts";
import { button, drawn, newPage, record, upload, visit, visitAsOwner } from "../support/pages.ts";
import { startTestPlatform } from "../support/platform.ts";

const platform = await startTestPlatform({ access: "deployed" });
const MARKUP = `<img src=x onerror="alert(1)">`;
const build = await platform.publish("showcase");

beforeAll(async () => {
  const sessions = {
    calm: [{ ...join(1, "ann"), name: MARKUP }, input(5, "ann", { type: "step" })],
    faulty: [{ ...join(1, "bob"), name: "Émile Zola" }, input(9, "bob", { type: "trip" })],
    doomed: [],
    headless: [],
  };
  for (const [session, cues] of Object.entries(sessions)) {
    const { segments } = await record(build, { session, ticks: 90, cues });
    const lateOnly = segments
      .slice(-1)
      .map(({ header, keyframe, ...rest }) => ({ ...rest, header: { ...header, keyframe: false } }));
    await upload(platform, "showcase", session === "headless" ? lateOnly : segments);
  }
});

const rowOf = (page, session: string) => page.locator(`[data-session=${session}]`);
const listed = (page) =>
  page.locator("[data-session]").evaluateAll((rows) => rows.map((row) => row.dataset.session));

test("the panel describes each session and its game's caps, and filters the list", async () => {
  const page = await visitAsOwner(platform, "/");
  // The fourth is kept as its bug's example.
  await page.getByRole("article", { name: "showcase" }).getByText("3 of 10,000 sessions").waitFor();
  expect(page.url()).toBe(`${platform.url}/`);
  const [length, players, inputs, size, built] = await rowOf(page, "calm")
    .waitFor()
    .then(() => rowOf(page, "calm").getByRole("cell").allInnerTexts());
  expect([length, players, inputs]).toEqual(["0:03", `1 ${MARKUP}`, "1"]);
  expect(size).toMatch(/^[\d.]+ K?B$/);
  expect(built).toContain(build.info.hash.slice(0, 7));
  await rowOf(page, "headless").getByText("Not watchable yet").waitFor();

  await page.getByRole("searchbox", { name: "Player" }).fill("bob");
  await page.keyboard.press("Enter");
  await expect.poll(() => listed(page)).toEqual(["faulty"]);
  await page.getByRole("searchbox", { name: "Player" }).fill("ann");
  await expect.poll(() => listed(page)).toEqual(["calm"]);
  await page.getByRole("searchbox", { name: "Player" }).fill("éMILE");
  await expect.poll(() => listed(page)).toEqual(["faulty"]);
  await rowOf(page, "faulty")
    .getByText(/fault at tick 9: .*tripped/)
    .waitFor();
  await page.getByRole("searchbox", { name: "Player" }).fill("ann");
  await expect.poll(() => listed(page)).toEqual(["calm"]);
  await button(page, "Flagged").click();
  await button(page, "Clear the filters").click();
  await button(page, "Flagged").click();
  await page.reload();
  await expect.poll(() => listed(page)).toEqual(["faulty"]);
  await rowOf(page, "faulty").getByRole("link", { name: "Flagged" }).click();
  expect((await drawn(page)).tick).toBe(9);
});

test("the owner keeps, downloads and deletes", async () => {
  const page = await visitAsOwner(platform, "/");
  const saved = async (label: string) => {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(rowOf(page, "calm"), label).click(),
    ]);
    return readFileSync(await download.path());
  };
  await button(rowOf(page, "calm"), "Keep").dblclick({ delay: 150 });
  await rowOf(page, "calm").getByText("Kept").waitFor();
  expect(await platform.client.json("GET", "/sessions/calm")).toMatchObject({ kept: true });
  await button(rowOf(page, "calm"), "Unkeep").click();
  await rowOf(page, "calm").getByText("Kept").waitFor({ state: "detached" });

  expect((await openRecording(await saved("Download the recording"))).manifest.session).toBe("calm");
  const state = await saved("Export as Parquet");
  expect(await query("SELECT max(steps) AS steps FROM state", { state })).toEqual([{ steps: 1 }]);

  await button(rowOf(page, "doomed"), "Delete").click();
  await page.keyboard.press("Escape");
  expect((await platform.fetch("/sessions/doomed")).ok).toBe(true);
  await button(rowOf(page, "doomed"), "Delete").dblclick({ delay: 150 });
  expect(await page.evaluate(() => String(getSelection()))).toBe("");
  await button(page.getByRole("dialog"), "Delete").click();
  await rowOf(page, "doomed").waitFor({ state: "detached" });
  expect((await platform.fetch("/sessions/doomed")).ok).toBe(false);
  expect(await page.locator("[data-session] :focus").getAttribute("aria-label")).toBe("Delete");
});

async function enterToken(page, text: string) {
  await page.getByLabel("Token", { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

test("a stranger is offered the games and asked for the token, which may come in curly quotes", async () => {
  const page = await visit(platform, "/");
  await page.getByRole("link", { name: "Play showcase" }).waitFor();
  await button(page, "Enter the token").click();
  await enterToken(page, "wr’ong");
  await page.getByText("That is not this platform’s token.").waitFor();
  await enterToken(page, ` “${platform.token}” `);
  await rowOf(page, "calm").waitFor();
});

test("a wrong #token= leaves the good one, and forgetting locks every tab and the Back button", async () => {
  const page = await visitAsOwner(platform, "/");
  await rowOf(page, "calm").getByRole("link", { name: "Watch" }).click();
  await button(page, "Checksums match").waitFor();
  const other = await page.context().newPage();
  await other.goto(`${platform.url}/#token=wrong`);
  await other.getByText(/The link’s token was not used/).waitFor();
  await rowOf(other, "calm").waitFor();
  expect(other.url()).toBe(`${platform.url}/`);

  await button(other, "Forget the token").click();
  for (const tab of [other, page]) await tab.getByText("This needs the owner’s token").waitFor();
  expect(await listed(other)).toEqual([]);
  await page.goBack();
  await button(page, "Unlock").waitFor();
  await page.getByText("This needs the owner’s token").waitFor();
});

test("a #token= outlasts a reload that comes before the platform has checked it", async () => {
  const page = await newPage();
  await page.route("**/owner", (route) => route.abort(), { times: 1 });
  await page.goto(`${platform.url}/#token=${platform.token}`);
  await button(page, "Unlock").waitFor();
  await page.reload();
  await rowOf(page, "calm").waitFor();
});

test("an action that needed the token runs once it is given, and says so if it is not", async () => {
  const page = await visit(platform, "/health");
  // As under `dev`, reading is open.
  await page.route(/\/sessions\?/, (route) =>
    route.continue({ headers: { authorization: `Bearer ${platform.token}` } }),
  );
  await page.goto(platform.url);
  await button(rowOf(page, "faulty"), "Keep").click();
  await button(page, "Cancel").click();
  await page.getByText(/Nothing was done/).waitFor();
  await button(rowOf(page, "faulty"), "Keep").click();
  await enterToken(page, platform.token);
  await rowOf(page, "faulty").getByText("Kept").waitFor();
});

test("the list stays put under the pointer and through a failed refresh, and slow work shows until it ends", async () => {
  const page = await newPage();
  await page.clock.install();
  await page.goto(`${platform.url}/#token=${platform.token}`);
  const refreshesUntil = (text: string | RegExp) =>
    expect.poll(() => page.clock.fastForward(3000).then(() => page.getByText(text).count())).toBe(1);
  await rowOf(page, "calm").hover();
  const before = await listed(page);
  await upload(platform, "showcase", (await record(build, { session: "newcomer", ticks: 1 })).segments);
  await refreshesUntil("Show 1 new session");
  expect(await listed(page)).toEqual(before);
  await button(page, "Show 1 new session").click();
  await expect.poll(() => listed(page)).toEqual(["newcomer", ...before]);

  await page.route(/\/sessions\?/, (route) => route.abort());
  await refreshesUntil(/The list may be out of date/);
  expect(await listed(page)).toEqual(["newcomer", ...before]);

  const asked = new Promise((resolve) => page.route("**/export.parquet", resolve));
  await button(rowOf(page, "calm"), "Export as Parquet").click();
  const route = await asked;
  await page.clock.fastForward(60_000);
  await page.getByText("Building the table…").waitFor();
  await route.fulfill({ body: "" });
  await page.getByText("Building the table…").waitFor({ state: "detached" });
});

test("the hash that a row shows, and a day picked in the reader's zone, find the session", async () => {
  const { segments } = await record(build, { ticks: 1 });
  // 23:30 on 1 June in Los Angeles.
  const header = { session: "evening", startedAt: Date.UTC(2010, 5, 2, 6, 30) };
  await upload(
    platform,
    "showcase",
    segments.map((part) => ({ ...part, header: { ...part.header, ...header } })),
  );
  const page = await visit(platform, `/#token=${platform.token}`, { timezoneId: "America/Los_Angeles" });
  await button(page, "More").click();
  await page.getByLabel("Build hash").fill(build.info.hash.slice(0, 7));
  for (const label of ["From", "Until"]) await page.getByLabel(label).fill("2010-06-01");
  await page.waitForURL(/build=/);
  await expect.poll(() => listed(page)).toEqual(["evening"]);
});

test("a read link opens its one replay, also after a reload", async () => {
  const { replayUrl } = await platform.client.json("POST", "/sessions/calm/link");
  const page = await visit(platform, replayUrl.replace(platform.url, ""));
  await button(page, "Checksums match").waitFor();
  await page.reload();
  await button(page, "Checksums match").waitFor();
  await page.goto(`${platform.url}/?replay=faulty`);
  await page.getByText("This needs the owner’s token").waitFor();
});

test("no page is wider than a phone", async () => {
  const phone = { viewport: { width: 360, height: 700 }, hasTouch: true };
  const page = await visit(platform, `/#token=${platform.token}`, phone);
  const pages = { "/": "Flagged", "/?replay=calm": "Checksums match", "/play/showcase": "Pause" };
  for (const [path, landmark] of Object.entries(pages)) {
    await page.goto(platform.url + path);
    await button(page, landmark).waitFor();
    await page.locator("[data-session], .stage iframe").first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360);
  }
});

test("the pager turns both ways from the top, and steps back when its last page is emptied", async () => {
  const ids = Array.from({ length: 26 }, (_, index) => `paged${index}`);
  const { segments } = await record(build, { ticks: 1 });
  for (const [index, session] of ids.entries()) {
    const renamed = segments.map((part) => ({
      ...part,
      header: { ...part.header, session, startedAt: 1e12 - index },
    }));
    await upload(platform, "showcase", renamed);
  }
  const page = await visitAsOwner(platform, "/?until=2002-01-01");
  const lists = (shown: string[]) => expect.poll(() => listed(page)).toEqual(shown);
  await lists(ids.slice(0, 25));
  await button(page, "Older").click();
  await lists(["paged25"]);
  await page.reload();
  await lists(["paged25"]);
  expect(await button(page, "Older").isDisabled()).toBe(true);
  await button(page, "Newer").click();
  await lists(ids.slice(0, 25));
  expect((await rowOf(page, "paged0").boundingBox()).y).toBeGreaterThan(0);

  await button(page, "Older").click();
  await button(rowOf(page, "paged25"), "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await lists(ids.slice(0, 25));
  expect(await button(page, "Older").count()).toBe(0);
});

test("the bug list stays put under the pointer too, and keeps the focus when a bug is dismissed", async () => {
  const { segments } = await record(build, { ticks: 1, cues: [join(1, "ann")] });
  const report = (text: string) => {
    const entry = { tick: 1, kind: "report", severity: "warning", by: "room", source: "room", entity: null };
    const log = [{ ...entry, facts: JSON.stringify({ player: "ann", text }) }];
    const parts = segments.map((part) => ({ ...part, log, header: { ...part.header, session: text } }));
    return upload(platform, "reported", parts);
  };
  await report("first");
  const page = await newPage();
  await page.clock.install();
  await page.goto(`${platform.url}/?bugs&game=reported#token=${platform.token}`);
  const titles = page.locator(".bug-title");
  await titles.hover();
  await report("second");
  const catchUp = button(page, "Show 1 new bug");
  await expect.poll(() => page.clock.fastForward(3000).then(() => catchUp.count())).toBe(1);
  expect(await titles.allInnerTexts()).toEqual(["first"]);
  await catchUp.click();

  for (const [title, focused] of [
    ["first", "Dismiss"],
    ["second", "Bugs"],
  ]) {
    await button(page.getByRole("row", { name: title }), "Dismiss").click();
    await button(page.getByRole("dialog"), "Dismiss").click();
    await titles.getByText(title).waitFor({ state: "detached" });
    expect(await page.locator(":focus").innerText()).toBe(focused);
  }
});
