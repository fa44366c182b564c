import type { Plugin } from "esbuild";
import type { Browser, Page } from "playwright-core";
import { buildWeb } from "../scripts/build-web.ts";
import { launchBrowser } from "../test/support/browser.ts";
import { startHost } from "./host.ts";
import { median, type Row, timed } from "./measure.ts";
import { REFERENCE, recordScenario } from "./session.ts";

const ROUNDS = 5;
const FIELDS = ["x", "y", "vx", "vy", "speed", "int1", "flag0", "label"];

/** Empties the SQL tool and its styles. */
const withoutSql: Plugin = {
  name: "without-sql",
  setup(build) {
    build.onLoad({ filter: /sql-tool\.tsx$/ }, () => ({ contents: "export const SqlTool = null" }));
    build.onLoad({ filter: /sql\.css$/ }, () => ({ contents: "", loader: "css" }));
  },
};

async function openViewer(page: Page, url: string): Promise<void> {
  page.setDefaultTimeout(0);
  await page.goto(url);
  await page.getByRole("button", { name: "Checksums match" }).waitFor();
}

/** The bytes of this build of the app that Chromium fetches to show the viewer. */
async function firstLoad(browser: Browser, url: string, files: Map<string, Uint8Array>): Promise<number> {
  const page = await browser.newPage();
  let bytes = 0;
  await page.route(/\/app\/.*\.(js|css|gz)$/, (route) => {
    const path = new URL(route.request().url()).pathname.slice(1);
    const body = Buffer.from(files.get(path) ?? []);
    bytes += body.length;
    return route.fulfill({ body, contentType: path.endsWith(".css") ? "text/css" : "text/javascript" });
  });
  await openViewer(page, url);
  await page.locator(".inspector").waitFor();
  await page.close();
  return bytes;
}

/** From the press on Run to the result on the page. */
async function timeQuery(page: Page, query: string): Promise<number> {
  await page.getByRole("textbox", { name: "Query" }).fill(query);
  return page.getByRole("button", { name: "Run", exact: true }).evaluate(
    (run: HTMLElement) =>
      new Promise<number>((resolve, reject) => {
        const [start, earlier] = [performance.now(), document.querySelector(".sql-rows")];
        new MutationObserver((_changes, observer) => {
          const answer = document.querySelector(".sql-rows, .sql-error");
          if (!answer || answer === earlier) return;
          observer.disconnect();
          if (answer.matches(".sql-error")) reject(new Error(answer.textContent));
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
    yield {
      what: "The viewer's first load",
      ours: await firstLoad(browser, url, await buildWeb()),
      against: "Built without SQL",
      baseline: await firstLoad(browser, url, await buildWeb([withoutSql])),
      unit: "bytes",
      target: { atMost: 1.1 },
    };
  } finally {
    await browser.close();
    await host.close();
  }
}
