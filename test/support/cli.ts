import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";

export interface CliSettings {
  /** In a process group of its own. */
  detached?: boolean;
  /** By default an empty folder, so that no test meets the checkout's own sessions. */
  cwd?: string;
  env?: Record<string, string | undefined>;
}

export interface CliRun {
  child: ChildProcess;
  stdout: string;
  stderr: string;
  /** Null while it runs, or when a signal ended it. */
  code: number | null;
  /** Stdout, parsed. */
  readonly json: ReturnType<typeof JSON.parse>;
  exited: Promise<unknown>;
}

export const CLI = join(PACKAGE_ROOT, "bin", "tickreel.js");

const folders: string[] = [];
const runs: CliRun[] = [];

afterAll(async () => {
  for (const { child } of runs) child.kill();
  await Promise.all(runs.map(({ exited }) => exited));
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** An empty folder with a space in its name. It is removed after the file's last test. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "tickreel test-"));
  folders.push(folder);
  return folder;
}

/** The folder of a game under `test/fixtures/games/`, or of the manual's game with a bug. */
export function fixtureGame(name: string): string {
  return join(PACKAGE_ROOT, name === "market" ? "examples" : "test/fixtures/games", name);
}

/** Starts the built CLI. Its output gathers in the result as it comes. */
export function startCli(
  args: (string | number)[],
  { cwd = scratchFolder(), env, detached }: CliSettings = {},
): CliRun {
  const unset = { TICKREEL_URL: undefined, TICKREEL_TOKEN: undefined, TICKREEL_STATE: undefined };
  const child = spawn(process.execPath, [CLI, ...args.map(String)], {
    cwd,
    detached,
    env: { ...process.env, ...unset, ...env },
  });
  const run: CliRun = {
    child,
    stdout: "",
    stderr: "",
    code: null,
    get json() {
      return JSON.parse(run.stdout);
    },
    exited: once(child, "close").then(([code]) => {
      run.code = code;
    }),
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      run[name] += text;
    });
  }
  runs.push(run);
  return run;
}

/** Runs the built CLI to its end. */
export async function runCli(args: (string | number)[], settings?: CliSettings): Promise<CliRun> {
  const run = startCli(args, settings);
  await run.exited;
  return run;
}
