import type { Page } from "playwright-core";
import { launchBrowser } from "../test/support/browser.ts";
import { startHost } from "./host.ts";
import { median, type Row } from "./measure.ts";
import { recordScenario } from "./session.ts";

const SEEKS = 41;
const INSTANT_MS = 100;
/** Its multiples leap about the timeline, and never land on the same place. */
const GOLDEN_RATIO = 0.618034;

/** From the press on the timeline to the first frame after the new tick is on the page. */
async function timeSeek(page: Page, share: number): Promise<number> {
  const timeline = page.getByRole("slider");
  const watch = await timeline.evaluateHandle((slider) => ({
    ms: new Promise<number>((resolve) => {
      slider.addEventListener(
        "pointerdown",
        ({ timeStamp }) => {
          const shown = new MutationObserver(() => {
            shown.disconnect();
            requestAnimationFrame(() => resolve(performance.now() - timeStamp));
          });
          shown.observe(slider, { attributeFilter: ["aria-valuenow"] });
        },
        { once: true },
      );
    }),
  }));
  const { x = 0, y = 0, width = 0, height = 0 } = (await timeline.boundingBox()) ?? {};
  await page.mouse.click(x + share * width, y + height / 2);
  return watch.evaluate(({ ms }) => ms);
}

export async function* measure(): AsyncGenerator<Row> {
  const host = await startHost();
  const browser = await launchBrowser();
  try {
    for (const game of ["sumo", "kickoff"]) {
      const id = await host.store(await recordScenario({ folder: `games/${game}`, seconds: 600, bots: 4 }));
      const page = await browser.newPage();
      await page.goto(`${host.url}/play/${game}?replay=${id}&tick=0`);
      await page.getByRole("button", { name: "Checksums match" }).waitFor({ timeout: 0 });
      const times: number[] = [];
      for (let seek = 1; seek <= SEEKS; seek++) times.push(await timeSeek(page, (seek * GOLDEN_RATIO) % 1));
      await page.close();
      const what = `Seek in Chromium, ten minutes of ${game}`;
      const limit = { against: "Feels instant", baseline: INSTANT_MS, unit: "ms" } as const;
      yield { what: `${what}: median`, ours: median(times), ...limit, target: { atMost: 1 } };
      yield { what: `${what}: slowest of ${SEEKS}`, ours: Math.max(...times), ...limit };
    }
  } finally {
    await browser.close();
    await host.close();
  }
}
