import { execFileSync } from "node:child_process";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { findBrowser } from "./browser.ts";

/** Vitest's global set-up: tests run the CLI and the Worker from `dist/`. */
export function setup() {
  execFileSync(process.execPath, ["--import", "tsx", "scripts/build.ts"], {
    cwd: PACKAGE_ROOT,
    stdio: "inherit",
  });
  try {
    // Here, so that two test files never install one at once.
    findBrowser();
  } catch (error) {
    console.error(`The browser's tests will fail: ${error}`);
  }
}
