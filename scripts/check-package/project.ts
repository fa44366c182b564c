import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const TIMEOUT_MS = 20 * 60_000;

// What `npm run` set for this script would steer the npm commands in it.
export const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(TICKREEL_|npm_package_|npm_config_local_prefix)/.test(name),
  ),
);

/** Runs a command, and gives what it printed. It throws if the command fails. */
export function run(cwd: string, command: string, ...args: string[]): string {
  console.log(`  ${command} ${args.join(" ")}`);
  return execFileSync(command, args, { cwd, env, encoding: "utf8", timeout: TIMEOUT_MS });
}

/** Makes a project in a new folder, and installs one package there. */
export function install(project: string, spec: string, flags: string[]): void {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  run(project, "npm", "install", "--no-audit", "--no-fund", ...flags, spec);
}
