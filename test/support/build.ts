import { execFileSync } from "node:child_process";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";

/** Vitest's global set-up: tests run the CLI and the Worker from `dist/`. */
export function setup() {
  execFileSync(process.execPath, ["--import", "tsx", "scripts/build.ts"], {
    cwd: PACKAGE_ROOT,
    stdio: "inherit",
  });
}
