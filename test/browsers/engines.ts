import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { firefox } from "playwright-core";
import { freePort } from "../support/free-port.ts";

/** A browser with one tab. */
export interface Tab {
  version: string;
  goto(url: string): Promise<unknown>;
  text(): Promise<string>;
  close(): Promise<unknown>;
}

/** An unpatched Firefox, over WebDriver BiDi. */
async function openFirefox(env): Promise<Tab> {
  const executablePath = process.env.FIREFOX_PATH ?? "/usr/bin/firefox-esr";
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath, env });
  const page = await browser.newPage();
  return {
    version: `Firefox ${browser.version()}`,
    goto: (url) => page.goto(url),
    text: () => page.evaluate("document.body.innerText"),
    close: () => browser.close(),
  };
}

/** WebKitGTK, over classic WebDriver. It has no headless mode, so it gets a display of its own. */
async function openWebKit(env): Promise<Tab> {
  const port = await freePort();
  const driver = spawn("xvfb-run", ["--auto-servernum", "WebKitWebDriver", `--port=${port}`], {
    env,
    detached: true,
    stdio: "ignore",
  });
  await once(driver, "spawn");
  const closed = once(driver, "close");
  const close = () => {
    process.kill(-driver.pid, "SIGTERM");
    return closed;
  };
  const call = async (path, body) => {
    const answer = await fetch(`http://127.0.0.1:${port}${path}`, {
      method: "POST",
      body: JSON.stringify(body),
    });
    const { value } = await answer.json();
    if (!answer.ok) throw new Error(`WebKitWebDriver answered ${path} with: ${value.message}`);
    return value;
  };
  try {
    while (!(await fetch(`http://127.0.0.1:${port}/status`).catch(() => false))) {
      if (driver.exitCode !== null) throw new Error("WebKitWebDriver did not start; is it installed?");
      await sleep(200);
    }
    const alwaysMatch = { "webkitgtk:browserOptions": { args: ["--automation"] } };
    const { sessionId, capabilities } = await call("/session", { capabilities: { alwaysMatch } });
    return {
      version: `WebKitGTK ${capabilities.browserVersion}`,
      goto: (url) => call(`/session/${sessionId}/url`, { url }),
      text: () =>
        call(`/session/${sessionId}/execute/sync`, { script: "return document.body.innerText", args: [] }),
      close,
    };
  } catch (error) {
    if (driver.exitCode === null) await close();
    throw error;
  }
}

/** Each opens a browser with these environment variables. */
export const ENGINES = { firefox: openFirefox, webkit: openWebKit };
