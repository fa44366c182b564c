import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { freePort } from "../support/free-port.ts";

/** A browser with one tab. */
export interface Tab {
  version: string;
  goto(url: string): Promise<unknown>;
  text(): Promise<string>;
  close(): Promise<unknown>;
}

/** Firefox, over WebDriver BiDi. Playwright asks for commands that the ESR does not have. */
async function openFirefox(env): Promise<Tab> {
  const profile = mkdtempSync(join(tmpdir(), "tickreel-firefox-"));
  // The pages are on 127.0.0.1, and Firefox has no business anywhere else.
  writeFileSync(join(profile, "user.js"), 'user_pref("network.dns.disabled", true);');
  const flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"];
  const browser = spawn(process.env.FIREFOX_PATH ?? "firefox-esr", flags, {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(browser, "close").finally(() => rmSync(profile, { recursive: true, force: true }));
  const close = () => {
    browser.kill();
    return closed;
  };
  try {
    let address: string | undefined;
    for await (const line of createInterface(browser.stderr)) {
      address = /BiDi listening on (\S+)/.exec(line)?.[1];
      if (address) break;
    }
    if (!address) throw new Error("Firefox did not start");
    browser.stderr.resume();
    const socket = new WebSocket(`${address}/session`);
    await once(socket, "open");
    // Calls go one at a time, and no event is subscribed to, so the next message is the answer.
    const call = async (method, params) => {
      socket.send(JSON.stringify({ id: 1, method, params }));
      const { type, result, message } = JSON.parse((await once(socket, "message"))[0]);
      if (type === "error") throw new Error(`Firefox answered ${method} with: ${message}`);
      return result;
    };
    const { capabilities } = await call("session.new", { capabilities: {} });
    const { context } = await call("browsingContext.create", { type: "tab" });
    const readText = { expression: "document.body.innerText", target: { context }, awaitPromise: false };
    return {
      version: `Firefox ${capabilities.browserVersion}`,
      goto: (url) => call("browsingContext.navigate", { context, url, wait: "complete" }),
      text: async () => (await call("script.evaluate", readText)).result.value,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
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
