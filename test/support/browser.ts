import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = [
  // The same engine with no windows around it, for half the CPU.
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "chrome",
  "chrome.exe",
];
const USUAL_PLACES = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];

/** Without these, Chromium calls home as it starts. */
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function onPath(name: string): string[] {
  return (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
}

function installed(): string | undefined {
  return [...NAMES.flatMap(onPath), ...USUAL_PLACES, chromium.executablePath()].find(existsSync);
}

function install(): void {
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, {
      stdio: "inherit",
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
  if (process.getuid?.() === 0 && onPath("apt-get").some(existsSync)) {
    run("apt-get", "update", "-qq");
    const hasShell = spawnSync("apt-cache", ["show", "chromium-headless-shell"]).status === 0;
    run(
      "apt-get",
      "install",
      "-qqy",
      "--no-install-recommends",
      hasShell ? "chromium-headless-shell" : "chromium",
    );
  } else {
    const playwright = dirname(createRequire(import.meta.url).resolve("playwright-core/package.json"));
    run(process.execPath, join(playwright, "cli.js"), "install", "--no-shell", "chromium");
  }
}

/** The path of `$CHROME_PATH`, or of a Chromium or Chrome on this machine. Where there is none, it installs one. */
export function findBrowser(): string {
  const named = process.env.CHROME_PATH;
  if (named && !existsSync(named)) throw new Error(`CHROME_PATH is ${named}, but there is no such file`);
  if (!named && !installed()) install();
  const path = named || installed();
  if (!path) throw new Error("no browser could be found or installed; set CHROME_PATH to Chromium or Chrome");
  return path;
}

/** A headless browser. The caller closes it. */
export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: findBrowser(), args: FLAGS });
}
