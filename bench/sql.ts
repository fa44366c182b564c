import type { Browser, Page } from "playwright-core";
import { launchBrowser } from "../test/support/browser.ts";
import { startHost } from "./host.ts";
import { median, type Row, timed } from "./measure.ts";
import { REFERENCE, recordScenario } from "./session.ts";

const ROUNDS = 5;
const FIELDS = ["x", "y", "vx", "vy", "speed", "int1", "flag0", "label"];

/** The scripts and styles that the viewer of 0.1.0 (commit afaaf2c) fetched. It had no SQL, probes or netcode. */
const FIRST_RELEASE_BYTES = 377_270;

async function openViewer(page: Page, url: string): Promise<void> {
  page.setDefaultTimeout(0);
  await page.goto(url);
  await page.getByRole("button", { name: "Checksums match" }).waitFor();
}

/** The bytes of the app that Chromium fetches to show the viewer, and then a chart, as a perf track has. */
async function firstLoad(browser: Browser, url: string): Promise<{ shown: number; charted: number }> {
  const page = await browser.newPage();
  const fetched = (): Promise<number> =>
    page.evaluate(() =>
      (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
        .filter(({ name }) => /\/app\/.*\.(js|css|gz)$/.test(name))
        .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0),
    );
  await openViewer(page, url);
  await page.locator(".inspector").waitFor();
  const shown = await fetched();
  await page
    .getByRole("button", { name: /^Plot / })
    .first()
    .click();
  await page.locator(".chart canvas").waitFor();
  const charted = await fetched();
  await page.close();
  return { shown, charted };
}

/** From the press on Run to the result on the page. */
async function timeQuery(page: Page, query: string): Promise<number> {
  await page.getByRole("textbox", { name: "Query" }).fill(query);
  return page.getByRole("button", { name: "Run", exact: true }).evaluate(
    (run: HTMLElement) =>
      new Promise<number>((resolve, reject) => {
        const [start, earlier] = [performance.now(), document.querySelector(".sql-rows")];
        new MutationObserver((_changes, observer) => {
          const answer = document.querySelector(".sql-rows, .error-text");
          if (!answer || answer === earlier) return;
          observer.disconnect();
          if (answer.matches(".error-text")) reject(new Error(answer.textContent));
          else resolve(performance.now() - start);
        }).observe(document.body, { childList: true, subtree: true });
        run.click();
      }),
  );
}

export async function* measure(): AsyncGenerator<Row> {
  const host = await startHost();
  const browser = await launchBrowser();
  try {
    const id = await host.store(await recordScenario(REFERENCE));
    const url = `${host.url}/play/reference?replay=${id}&tick=0`;
    const query = `SELECT ${FIELDS.map((field) => `max(kind2_${field})`)} FROM state`;
    const [starts, firsts, repeats]: [number[], number[], number[]] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      const page = await browser.newPage();
      await openViewer(page, url);
      const start = async (): Promise<void> => {
        await page.getByRole("tab", { name: "SQL" }).click();
        await timeQuery(page, "SELECT 1");
      };
      starts.push(await timed(start));
      firsts.push(await timeQuery(page, query));
      repeats.push(await timeQuery(page, query));
      await page.close();
    }
    const second = { against: "A second", baseline: 1000, unit: "ms" } as const;
    const what = "SQL in the viewer, eight columns of the reference session";
    yield { what: `${what}, with the replay`, ours: median(firsts), ...second, target: { atMost: 1 } };
    yield { what: `${what}, again`, ours: median(repeats), ...second };
    yield { what: "Opening the SQL tab, until DuckDB answers", ours: median(starts), ...second };
    const { shown, charted } = await firstLoad(browser, url);
    const release = { against: "Version 0.1.0", baseline: FIRST_RELEASE_BYTES, unit: "bytes" } as const;
    yield { what: "The viewer's first load", ours: shown, ...release, target: { atMost: 1.1 } };
    yield { what: "The same, once it has drawn a chart", ours: charted, ...release };
  } finally {
    await browser.close();
    await host.close();
  }
}
