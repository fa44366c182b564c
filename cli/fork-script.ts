import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { PACKAGE_ROOT } from "./package-root.ts";

/** Starts one of the package's scripts as a child. Its messages keep maps and typed arrays, and it shares only stderr. */
export function forkScript(file: string, args: string[] = []): ChildProcess {
  return fork(join(PACKAGE_ROOT, "dist", "node", file), args, {
    serialization: "advanced",
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
}
