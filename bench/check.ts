import { execFile } from "node:child_process";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../cli/package-root.ts";
import type { Row } from "./measure.ts";

const SESSIONS = 1000;
const LIMIT_MS = 20_000;

/** Runs a command that must succeed, and gives the CPU time of all its processes, as the shell counts it. */
async function cpuMsOf(...args: string[]): Promise<number> {
  const command = [process.execPath, join(PACKAGE_ROOT, "bin", "tickreel.js"), ...args];
  const { stdout } = await promisify(execFile)("sh", ["-c", '"$@" >/dev/null && times', "sh", ...command]);
  const seconds = Array.from(stdout.matchAll(/(\d+)m([\d.]+)s/g), ([, m, s]) => 60 * Number(m) + Number(s));
  return 1000 * seconds.reduce((sum, part) => sum + part, 0);
}

export async function* measure(): AsyncGenerator<Row> {
  const folder = await mkdtemp(join(tmpdir(), "tickreel-bench-"));
  const [game, sessions] = [join(folder, "sumo"), join(folder, "sessions/")];
  const row = (what: string, ours: number): Row => ({
    what: `CPU of ${what}, 1,000 two-second sessions of sumo`,
    ...{ ours, against: "the limit", baseline: LIMIT_MS, unit: "ms", target: { atMost: 1 } },
  });
  try {
    await cp(join(PACKAGE_ROOT, "games", "sumo"), game, { recursive: true });
    await cpuMsOf(
      "record",
      game,
      "--ticks",
      "60",
      "--bots",
      "4",
      "--seeds",
      `${SESSIONS}`,
      "--out",
      sessions,
    );
    yield row("check on the same code", await cpuMsOf("check", game, sessions));
    const source = await readFile(join(game, "game.ts"), "utf8");
    await writeFile(join(game, "game.ts"), source.replace("globals: {", "globals: { unused: field.int(),"));
    yield row("check with a field added", await cpuMsOf("check", game, sessions));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
