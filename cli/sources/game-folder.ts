import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { TickreelError } from "../../room/errors.ts";
import type { BuildInfo } from "../../room/sandbox/build.ts";

/** Enough to reach `packages/server/games/hopper`, and few enough that a home folder is not walked. */
const MAX_FOLDERS = 2000;

function noteOf({ hash }: BuildInfo): string {
  return join(".tickreel", "folders", hash);
}

/** Notes where a build came from. A recording does not hold that, since a build is the same from any folder. */
export async function rememberFolder(info: BuildInfo, folder: string): Promise<void> {
  try {
    await mkdir(dirname(noteOf(info)), { recursive: true });
    await writeFile(noteOf(info), resolve(folder));
  } catch {
    // A read-only working folder only means that the game must be looked for.
  }
}

/** The folders nearest to `root` whose game has this name. */
async function foldersUnder(root: string, name: string): Promise<string[]> {
  const declaration = new RegExp(`\\bname:\\s*["'\`]${name}["'\`]`);
  let level = [resolve(root)];
  for (let seen = 0; level.length > 0 && seen < MAX_FOLDERS; ) {
    const found: string[] = [];
    const next: string[] = [];
    for (const folder of level.slice(0, MAX_FOLDERS - seen)) {
      for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
        const path = join(folder, entry.name);
        if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name)) next.push(path);
        if (/^game\.[jt]s$/.test(entry.name) && declaration.test(await readFile(path, "utf8")))
          found.push(folder);
      }
    }
    if (found.length > 0) return found;
    seen += level.length;
    level = next;
  }
  return [];
}

/** The folder of a build's game: where it was recorded from, else the only one of its name under one of `roots`. */
export async function findFolder(info: BuildInfo, roots: string[]): Promise<string> {
  const noted = await readFile(noteOf(info), "utf8").catch(() => undefined);
  if (noted && existsSync(noted)) return noted;
  const { name } = info.description;
  for (const root of roots) {
    const [folder, ...others] = await foldersUnder(root, name);
    if (folder && others.length === 0) return folder;
    if (folder) {
      const list = [folder, ...others].join(", ");
      throw new TickreelError(
        "invalid-request",
        `${name} is in several folders (${list}); choose with --with`,
      );
    }
  }
  throw new TickreelError("not-found", `the test needs the folder of the game ${name}; name it with --with`);
}
