import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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
