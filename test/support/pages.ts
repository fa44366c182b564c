import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { loadInNode } from "../../cli/sandbox/node.ts";
import { pack } from "../../room/exact-json.ts";
import { localSandbox } from "../../room/sandbox/local.ts";
import { launchBrowser } from "./browser.ts";
import { recordSession } from "./engine.ts";
import type { TestPlatform } from "./platform.ts";

const browser = await launchBrowser();
const uncaught: string[] = [];

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  // Fixture views fail on purpose. The pages themselves never may.
  expect(uncaught.splice(0).filter((message) => !message.includes("the view is broken"))).toEqual([]);
});
afterAll(() => browser.close());

/** A page in a browser profile of its own. It closes after the test, which fails if the page ever threw. */
export async function newPage(options: BrowserContextOptions = {}): Promise<Page> {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await (await browser.newContext({ permissions, ...options })).newPage();
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => uncaught.push(error.stack ?? error.message));
  return page;
}

/** Opens a path as a player would. */
export async function visit(
  platform: TestPlatform,
  path: string,
  options?: BrowserContextOptions,
): Promise<Page> {
  const page = await newPage(options);
  await page.goto(platform.url + path);
  return page;
}

/** Opens a path by the link that `dev` prints. */
export function visitAsOwner(platform: TestPlatform, path: string): Promise<Page> {
  return visit(platform, `${path}#token=${platform.token}`);
}

export const viewOf = (page: Page) => page.frameLocator(".stage iframe");

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

/** What the view of the `showcase` fixture has last drawn. */
export async function drawn(page: Page) {
  return JSON.parse(await viewOf(page).locator("#world:not(:empty)").innerText());
}

/** Plays a session of a build in Node. */
export function record(build, options) {
  return recordSession(localSandbox(loadInNode(build), build.info), options);
}

/** Sends segments or track segments to a platform, as an import does. */
export async function upload(platform: TestPlatform, game: string, segments: unknown[]): Promise<void> {
  for (const segment of segments) {
    await platform.client.json("POST", "/sessions/ingest?import=true", {
      json: { game, room: "main", segment: pack(segment) },
    });
  }
}
