import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import { fixtureGame, scratchFolder } from "./cli.ts";

/** Replaces text in a folder's game.ts. Text that is not there is an error, so that no edit is silently lost. */
export function editGame(folder, ...edits) {
  const path = join(folder, "game.ts");
  let source = readFileSync(path, "utf8");
  for (const [before, after] of edits) {
    if (!source.includes(before)) throw new Error(`${path} does not contain ${before}`);
    source = source.replace(before, after);
  }
  writeFileSync(path, source);
  return folder;
}

/** A copy of a fixture game in a scratch folder, with edits. */
export function copyGame(name, ...edits) {
  const folder = join(scratchFolder(), name);
  cpSync(fixtureGame(name), folder, { recursive: true });
  return editGame(folder, ...edits);
}

/** The number of the line of a folder's game.ts that holds this text. */
export function lineOf(folder, text) {
  const lines = readFileSync(join(folder, "game.ts"), "utf8").split("\n");
  return lines.findIndex((line) => line.includes(text)) + 1;
}

/** Runs the tests of a scratch folder, as a project that has installed the built package would. */
export function runVitest(cwd) {
  const modules = join(cwd, "node_modules");
  const vitest = join(PACKAGE_ROOT, "node_modules", "vitest");
  if (!existsSync(modules)) {
    mkdirSync(modules);
    symlinkSync(PACKAGE_ROOT, join(modules, "tickreel"));
    symlinkSync(vitest, join(modules, "vitest"));
  }
  const args = [join(vitest, "vitest.mjs"), "run", "--testTimeout=60000"];
  return spawnSync(process.execPath, args, { cwd, encoding: "utf8", env: { ...process.env, NO_COLOR: "1" } });
}
